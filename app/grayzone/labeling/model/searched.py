"""Tells which labels were found by searching. A script records no search, so it is inferred from phrases."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from grayzone.arrays import Bools, Ints, fixed_sample
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import Examples
from grayzone.maps.phrase_table import PhraseTable

_FEWEST_HITS = 8
_MOST_HITS_READ = 300
# A search for "step" also finds "steps", and one may name several words.
_MOST_PHRASES = 4
_SHORTEST_STEM = 4
_LONGEST_ENDING = 3
_LEAST_EXPLAINED = 0.8
_MOST_CHANCE = 0.01
_RARE_SHARE = 0.15
# The queue's labels of a small class share phrases too, but are too few to inflate it.
_LEAST_HAND_SHARE = 1 / 3
# Points with this share of their links in the neighbor graph among themselves are a patch of the map.
_PATCH = 0.3
_DEFINING = 0.9


class Searched(NamedTuple):
    phrases: Ints
    """(n_classes, a few): the rare phrases that were sought, as the table's columns, padded with -1."""
    is_found: Bools
    """(n_examples,): the labels that a search or a selection found, be its phrases rare or common."""


def infer_searches(evidence: Evidence, examples: Examples) -> Searched:
    table, is_bulk = evidence.phrases, examples.weights < 1
    phrases, is_found = np.full((len(examples.class_ids), _MOST_PHRASES), -1), is_bulk.copy()
    for index, sought in enumerate(phrases):
        in_class = examples.classes == index
        swept = np.unique(examples.points[in_class & is_bulk])
        is_swept = len(swept) >= _FEWEST_HITS
        if not is_swept and in_class.mean() < _LEAST_HAND_SHARE:
            continue
        points = swept if is_swept else np.unique(examples.points[in_class])
        shared = _shared_phrases(table, points)
        if not shared or (is_swept and _is_lasso(evidence, points, shared)):
            continue
        if not is_swept:
            is_found[in_class] |= hold_any(table.take(examples.points[in_class]), shared)
        if table.shares[shared].sum() <= _RARE_SHARE:
            sought[: len(shared)] = shared
    return Searched(phrases, is_found)


def hold_any(table: PhraseTable, columns: list[int] | Ints) -> Bools:
    """(n_texts,): whether each holds one of these phrases."""
    return np.asarray(np.any([table.holds(int(column)) for column in columns], axis=0))


def _shared_phrases(table: PhraseTable, points: Ints) -> list[int]:
    """The few phrases that nearly all these points hold, each far beyond chance; or none."""
    if len(points) < _FEWEST_HITS:
        return []
    points = points[fixed_sample(len(points), _MOST_HITS_READ)]
    left = table.take(points).evenly_weighted
    shared: list[int] = []
    while len(shared) < _MOST_PHRASES and left.nnz:
        columns, holders = np.unique(left.indices, return_counts=True)
        # A phrase of one or two texts tells nothing, and such are most of the work.
        tried = np.flatnonzero(holders >= min(3, holders.max()))
        usual = table.shares[columns[tried]]
        chances = bdtrc(holders[tried] - 1, left.shape[0], usual)
        is_telling = chances * len(columns) <= _MOST_CHANCE
        if not is_telling.any():
            break
        # Chances may round to zero, and then the holders decide.
        order = np.lexsort((usual, -holders[tried], chances))
        # A phrase that all hold comes first, unless it is far commoner than the likeliest.
        is_whole = is_telling & (holders[tried] == left.shape[0]) & (usual <= 2 * usual[order[0]])
        best = order[is_whole[order].argmax()]
        shared.append(int(columns[tried[best]]))
        left = left[left[:, shared[-1]].getnnz(axis=1) == 0]
    if left.shape[0] > (1 - _LEAST_EXPLAINED) * len(points):
        return []
    return [*shared, *_variants(table, shared, np.unique(left.indices))][:_MOST_PHRASES]


def _variants(table: PhraseTable, shared: list[int], columns: Ints) -> list[int]:
    """Those of the columns that are another form of a shared word, and too few to stand out themselves."""
    texts = table.phrases.texts
    words = [word for column in shared for word in texts[column].split() if len(word) >= _SHORTEST_STEM]
    stems = tuple(word[: max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)] for word in words)
    rare = columns[table.shares[columns] <= table.shares[shared].sum()]
    return [int(at) for at in rare if " " not in texts[at] and texts[at].startswith(stems)]


def _is_lasso(evidence: Evidence, points: Ints, shared: list[int]) -> bool:
    """A patch of the map shares phrases too. It is a search if all hold one, or two all but define it."""
    links, table = evidence.graph[points], evidence.phrases
    if links[:, points].sum() < _PATCH * links.sum():
        return False
    if hold_any(table.take(points), shared[:1]).all():
        return False
    hits = hold_any(table, shared[:2])
    return bool(hits[points].sum() < _DEFINING * max(len(points), hits.sum()))
