"""Vectors that stay in half precision, as they are stored. A million then take half the memory and time."""

from typing import Any, TypeAlias

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.maps.parallel import FEWEST_TO_COMPILE, in_parts


class HalfVectors:
    """Stands in for a float32 array of (n, d), which can be indexed and multiplied."""

    def __init__(self, halves: Floats) -> None:
        self._halves, self.shape = halves, halves.shape

    def __len__(self) -> int:
        return len(self._halves)

    def __getitem__(self, rows: Ints | slice | int) -> Floats:
        return self._halves[rows].astype(np.float32)

    def __array__(self, *_: Any, **__: Any) -> Floats:
        return self[:]

    def __matmul__(self, columns: Floats) -> Floats:
        from grayzone.maps.half_loops import multiply

        others = np.ascontiguousarray(np.atleast_2d(columns.T), dtype=np.float32)
        products, bits = np.empty((len(others), len(self)), np.float32), self._halves.view(np.uint16)
        in_parts(lambda part: multiply(part.start, part.stop, bits, others, products), len(self))
        return np.asarray(products.T if columns.ndim > 1 else products[0])

    def sums(self, points: Ints, groups: Ints) -> Floats:
        from grayzone.maps.half_loops import add_up

        totals = np.zeros((groups.max() + 1, self.shape[1]), np.float32)
        add_up(self._halves.view(np.uint16), points, groups, totals)
        return totals


Vectors: TypeAlias = Floats | HalfVectors


def held(stored: Floats) -> Vectors:
    """Return stored vectors in the form in which they are worked with."""
    if stored.dtype == np.float16 and len(stored) >= FEWEST_TO_COMPILE:
        return HalfVectors(np.ascontiguousarray(stored))
    return stored.astype(np.float32, copy=False)


def taken(vectors: Vectors, rows: Ints) -> Vectors:
    """Return the vectors at ascending rows, with no copy if those are all."""
    if len(rows) == len(vectors):
        return vectors
    return held(vectors._halves[rows]) if isinstance(vectors, HalfVectors) else vectors[rows]


def sums_by_group(vectors: Vectors, points: Ints, groups: Ints) -> Floats:
    """Return (n_groups, d): the sum of these points' vectors in each of their groups."""
    if isinstance(vectors, HalfVectors):
        return vectors.sums(points, groups)
    from scipy import sparse  # A finished map shows without it.

    members = sparse.csr_matrix(
        (np.ones(len(points), np.float32), (groups, points)), (groups.max() + 1, len(vectors))
    )
    return np.asarray(members @ vectors)
