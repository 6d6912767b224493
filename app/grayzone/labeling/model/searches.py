"""Which classes were found by searching, going by the queries that were recorded with the labels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.labeling.model.examples import TrainingSet
from grayzone.maps.phrase_table import PhraseTable

_FEWEST_FOUND = 8
# Fewer of a class's labels than this cannot inflate it much.
_LEAST_FOUND_SHARE = 0.5
_RARE_SHARE = 0.15
_MOST_STAND_INS = 8
_LEAST_PRECISION = 0.8


class Search(NamedTuple):
    """A recorded query. `rows` were labeled under it."""

    rows: Ints
    hits: Callable[[], Bools]
    """Gives (n_rows,) what it finds now. That reads every text, so it is called only where it matters."""
    seeks_text: bool = True
    """False for a mere filter, such as on one LLM, whose rows are as good a sample as the queue's."""

    def among(self, rows: Ints) -> "Search":
        """Return the search with only these rows, numbered by their places."""
        return Search(np.flatnonzero(np.isin(rows, self.rows)), lambda: self.hits()[rows], self.seeks_text)


def sought_hits(searches: Sequence[Search], examples: TrainingSet, row_count: int) -> tuple[Bools, Bools]:
    """Return the hits of the searches for each class, and which examples a search or a selection found.

    They are (n_rows, n_classes) and (n_examples,). A class that was not sought has no hits.
    """
    hits = np.zeros((row_count, len(examples.class_ids)), dtype=bool)
    labeled_under = [np.isin(examples.rows, search.rows) for search in searches]
    is_found = examples.weights < 1
    for search, own in zip(searches, labeled_under, strict=True):
        is_found |= own & search.seeks_text

    def are_enough(found: Bools, in_class: Bools) -> bool:
        distinct = len(np.unique(examples.points[found]))
        return distinct >= _FEWEST_FOUND and found.sum() >= _LEAST_FOUND_SHARE * in_class.sum()

    for index in range(hits.shape[1]):
        in_class = examples.classes == index
        if not are_enough(np.any(labeled_under, axis=0) & in_class, in_class):
            continue
        found = np.zeros_like(in_class)
        for search, own in zip(searches, labeled_under, strict=True):
            if (own & in_class).any() and search.hits().mean() <= _RARE_SHARE:
                found |= own & in_class & search.hits()[examples.rows]
                hits[:, index] |= search.hits()
        if are_enough(found, in_class):
            is_found |= found
        else:
            hits[:, index] = False
    # Reading a search's hits also turns up the usual class, which nobody was looking for.
    if not is_found.all():
        hits[:, np.bincount(examples.classes[~is_found]).argmax()] = False
    return hits, is_found


def stand_ins(hits: Bools, table: PhraseTable, point_of_row: Ints) -> Ints:
    """Return a few phrases that mark each class's hits: (n_classes, a few) columns, padded with -1.

    A saved model goes by these, since a query may hold a secret, or name a column that a log lacks.
    """
    phrases = np.full((hits.shape[1], _MOST_STAND_INS), -1)
    for own, chosen in zip(hits.T, phrases, strict=True):
        left = table.take(np.unique(point_of_row[own])).evenly_weighted
        is_precise = left.getnnz(axis=0) >= _LEAST_PRECISION * table.shares * len(table)
        for at in range(_MOST_STAND_INS):
            holders = left.getnnz(axis=0) * is_precise
            if not holders.any():
                break
            chosen[at] = holders.argmax()
            left = left[left[:, chosen[at]].getnnz(axis=1) == 0]
    return phrases
