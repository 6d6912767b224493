"""Features that are worked out when asked for, since a million rows' would take gigabytes for each view."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from grayzone.arrays import Bools, Floats, Ints
from grayzone.maps.half_vectors import Vectors, sums_by_group
from grayzone.maps.parallel import FEWEST_TO_COMPILE
from grayzone.maps.phrase_table import PhraseTable

_ANY_REACH = np.ones(256, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class WeightedPhrases:
    """A table's texts as unit rows. An entry weighs the product of those factors that are given."""

    table: PhraseTable
    by_start: Floats | None = None
    """(256,), for the entry's `from_start`."""
    by_phrase: Floats | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.table), len(self.table.phrases.texts)

    @property
    def is_large(self) -> bool:
        return len(self.table) >= FEWEST_TO_COMPILE

    def __getitem__(self, texts: Ints) -> sparse.csr_matrix:
        return self._matrix_of(self.table.take(texts)) if self.is_large else self.matrix[texts]

    @cached_property
    def matrix(self) -> sparse.csr_matrix:
        return self._matrix_of(self.table)

    @staticmethod
    def products(each: "Sequence[WeightedPhrases]", vectors: Sequence[Floats]) -> list[Floats]:
        """Return `vectors @ matrix.T` for each, without the matrices. All are of one table."""
        from grayzone.labeling.model.entry_sums import sum_entries

        factors = (own._factors(lanes) for own, lanes in zip(each, vectors, strict=True))
        sums = sum_entries(each[0].table, *map(np.vstack, zip(*factors, strict=True)))
        found = np.split(sums, np.cumsum([len(lanes) for lanes in vectors[:-1]], dtype=int))
        return [np.multiply(part, own._scales, out=part) for part, own in zip(found, each, strict=True)]

    @cached_property
    def _scales(self) -> Floats:
        """Return what makes each row's length 1, as (n_texts,)."""
        from grayzone.labeling.model.entry_sums import sum_entries

        squares = self.table.counts.astype(np.float32)
        if not self._is_even:
            factors = self._factors(np.ones((1, self.shape[1]), dtype=np.float32))
            (squares,) = sum_entries(self.table, *map(np.square, factors))
        return np.asarray(np.where(squares > 0, squares, 1) ** -0.5)

    @property
    def _is_even(self) -> bool:
        return self.by_start is None and self.by_phrase is None

    def _factors(self, vectors: Floats) -> tuple[Floats, ...]:
        by_start = _ANY_REACH if self.by_start is None else self.by_start
        by_phrase = vectors if self.by_phrase is None else vectors * self.by_phrase
        return by_phrase, np.tile(by_start, (len(vectors), 1))

    def _matrix_of(self, table: PhraseTable) -> sparse.csr_matrix:
        def weigh(part: PhraseTable) -> Floats:
            pairs = (self.by_start, part.from_start), (self.by_phrase, part.columns)
            return np.asarray(np.prod([each[at] for each, at in pairs if each is not None], axis=0))

        return table.evenly_weighted if self._is_even else table.weighted(weigh)


class Siblings:
    """How the mean behavior of the other responses to each row's prompt differs from the usual."""

    def __init__(self, behavior: Vectors, point_of_row: Ints, prompt_of_row: Ints, shared: Bools) -> None:
        """Sum up each prompt's responses. Rows that are not `shared` have no siblings."""
        self.behavior, self._point_of_row = behavior, point_of_row
        self.shape = len(point_of_row), behavior.shape[1]
        families = np.where(shared, prompt_of_row + 1, 0)
        self._family_of_row = (np.cumsum(np.bincount(families) > 0) - 1)[families]
        others = np.bincount(self._family_of_row) - 1
        self._totals = sums_by_group(behavior, point_of_row, self._family_of_row)
        mean = self._totals.sum(axis=0, dtype=np.float64) / len(point_of_row)
        self._totals -= others.astype(np.float32)[:, None] * mean.astype(np.float32)
        self._scales = (shared / np.maximum(others, 1)[self._family_of_row]).astype(np.float32)

    def __getitem__(self, rows: Ints) -> Floats:
        others = self._totals[self._family_of_row[rows]] - self.behavior[self._point_of_row[rows]]
        return np.asarray(others * self._scales[rows, None])

    def product(self, vectors: Floats, by_point: Floats) -> Floats:
        """Return `vectors @ self[all].T`, given `vectors @ behavior.T`."""
        product: Floats = (vectors @ self._totals.T).take(self._family_of_row, axis=1)
        product -= by_point.take(self._point_of_row, axis=1)
        product *= self._scales
        return product


ViewFeatures: TypeAlias = "Vectors | sparse.csr_matrix | WeightedPhrases | Siblings"
