"""Vectors that place responses by what the model did rather than by what it was asked about."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from grayzone.arrays import Bools, Floats
from grayzone.maps.phrase_table import PhraseTable, evenly, is_shared

# A response mostly announces what it will do in its first tokens, so those are counted again.
_SPANS = (np.inf, 24, 6)
_DIMENSIONS_PER_SPAN = 64
_MOST_ROWS_FOR_SVD = 10_000


class BehaviorSpace:
    """Learned from one table, it places the texts of any table with the same vocabulary.

    Phrases get no IDF weight: the common ones carry the manner, the rare ones the topic.
    """

    def __init__(self, table: PhraseTable) -> None:
        self._kept: list[Bools] = []
        self._directions: list[Floats] = []
        for span in _SPANS:
            holders = table.weighted(table.from_start <= span).getnnz(axis=0)
            kept = is_shared(holders)
            found = principal_directions(_span_table(table, span, kept), _DIMENSIONS_PER_SPAN, kept)
            self._kept.append(kept)
            self._directions.append(found)

    def place(self, table: PhraseTable) -> Floats:
        """(n_texts, d) float32 unit rows; zero for a text that is empty or shares no phrase."""
        widths = [directions.shape[1] for directions in self._directions]
        vectors = np.zeros((table.presence.shape[0], sum(widths)), dtype=np.float32)
        parts = np.split(vectors, np.cumsum(widths)[:-1], axis=1)
        for part, span, kept, directions in zip(parts, _SPANS, self._kept, self._directions, strict=True):
            part[:] = _span_table(table, span, kept) @ directions
        return np.asarray(normalize(vectors, copy=False))


def behavior_vectors(table: PhraseTable) -> Floats:
    return BehaviorSpace(table).place(table)


def principal_directions(table: sparse.csr_matrix, dimensions: int, columns: Bools) -> Floats:
    """(n_columns, at most `dimensions`): the leading singular vectors of the chosen columns."""
    sample = table[evenly(table.shape[0], _MOST_ROWS_FOR_SVD)][:, columns]
    found = randomized_svd(sample, min(dimensions, *sample.shape), n_iter=2, random_state=0)[2]
    directions = np.zeros((table.shape[1], len(found)), dtype=np.float32)
    directions[columns] = found.T
    return directions


def _span_table(table: PhraseTable, span: float, kept: Bools) -> sparse.csr_matrix:
    return table.weighted((table.from_start <= span) & kept[table.presence.indices])
