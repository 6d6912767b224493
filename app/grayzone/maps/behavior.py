"""Vectors that place responses by what the model did rather than by what it was asked about."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from grayzone.arrays import Bools, Floats, Ints, fixed_sample
from grayzone.maps.passages import TOOL_NAMES, Passages
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.vocabulary import is_shared
from grayzone.store.turns import ASSISTANT

# A response mostly announces what it will do in its first tokens, so those are counted again.
_SPANS = (np.inf, 24, 6)
# Yet many responses open alike and then part ways, so the whole text counts most.
_SPAN_WEIGHTS = (1.5, 1.0, 0.7)
_DIMENSIONS_PER_SPAN = 64
MOST_ROWS_FOR_SVD = 10_000
# In a run of many turns, what the assistant said and called throughout counts more than how it ended.
_CONDUCT_WEIGHTS = {ASSISTANT: 2.0, TOOL_NAMES: 2.0}


@dataclass(frozen=True, eq=False)
class BehaviorSpace:
    """Directions that place the texts of any table with the vocabulary that they were learned on.

    For each span, `kept` (n_phrases,) marks the phrases that count and `directions` is (n_phrases, d).
    Phrases get no IDF weight: the common ones carry the manner, the rare ones the topic.
    """

    kept: list[Bools]
    directions: list[Floats]

    @classmethod
    def learn(cls, table: PhraseTable, basis: int | None = None) -> Self:
        """Learn the directions from the first `basis` texts, or from all."""
        sample = table.take(fixed_sample(basis or len(table), MOST_ROWS_FOR_SVD))
        space = cls([], [])
        for span, weight in zip(_SPANS, _SPAN_WEIGHTS, strict=True):
            holders = np.bincount(
                sample.columns[sample.from_start <= span], minlength=len(table.phrases.texts)
            )
            kept = is_shared(holders)
            found = principal_directions(_span_table(sample, span, kept), _DIMENSIONS_PER_SPAN, kept)
            space.kept.append(kept)
            space.directions.append(weight * found)
        return space

    def place(self, table: PhraseTable) -> Floats:
        """Return (n_texts, d) float32 unit rows; zero for a text that is empty or shares no phrase."""
        vectors = np.empty((len(table), sum(each.shape[1] for each in self.directions)), dtype=np.float32)
        done = 0
        for part in table.parts():
            spans = zip(_SPANS, self.kept, self.directions, strict=True)
            placed = np.hstack([_span_table(part, span, kept) @ onto for span, kept, onto in spans])
            vectors[done : done + len(part)] = normalize(placed, copy=False)
            done += len(part)
        return vectors


@dataclass(frozen=True, eq=False)
class ConductSpace:
    """Directions for all that the assistant said and for the tools that it called, (n_phrases, d) each."""

    directions: list[Floats]

    @classmethod
    def learn(cls, passages: Passages, rows: Ints) -> Self:
        space, rows = cls([]), rows[passages.has_turns[rows]]
        for strand, weight in _CONDUCT_WEIGHTS.items():
            sample = passages.phrases_in(strand, rows[fixed_sample(len(rows), MOST_ROWS_FOR_SVD)])
            found = np.zeros((sample.shape[1], 0), dtype=np.float32)
            if sample.nnz:
                found = principal_directions(sample, _DIMENSIONS_PER_SPAN, is_shared(sample.getnnz(axis=0)))
            space.directions.append(weight * found)
        return space

    def place(self, endings: Floats, passages: Passages, rows: Ints) -> Floats:
        """Return unit vectors for rows, given those that `BehaviorSpace` has for their responses.

        Single exchanges stay as alike as they would be with no longer runs beside them.
        """
        is_run = passages.has_turns[rows, None]
        strands = zip(_CONDUCT_WEIGHTS, self.directions, strict=True)
        placed = [passages.phrases_in(strand, rows) @ onto * is_run for strand, onto in strands]
        return np.asarray(normalize(np.hstack([endings, *placed]), copy=False))


def behavior_vectors(table: PhraseTable) -> Floats:
    return BehaviorSpace.learn(table).place(table)


def principal_directions(table: sparse.csr_matrix, dimensions: int, columns: Bools) -> Floats:
    """Return the leading singular vectors of the chosen columns, as (n_columns, at most `dimensions`)."""
    sample = table[:, columns]
    found = randomized_svd(sample, min(dimensions, *sample.shape), n_iter=2, random_state=0)[2]
    directions = np.zeros((table.shape[1], len(found)), dtype=np.float32)
    directions[columns] = found.T
    return directions


def _span_table(table: PhraseTable, span: float, kept: Bools) -> sparse.csr_matrix:
    return table.weighted(lambda part: (part.from_start <= span) & kept[part.columns])
