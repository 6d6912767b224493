"""Exact nearest neighbors by cosine distance."""

import numpy as np

from grayzone.arrays import Floats, Ints

_SIMILARITIES_PER_BLOCK = 4_000_000


def nearest_neighbors(vectors: Floats, count: int) -> tuple[Ints, Floats]:
    """Indices and cosine distances, each (n, min(count, n - 1)), nearest first, self excluded.

    A zero vector is at distance 1 from everything. Memory is bounded by comparing a block at a time.
    """
    total = len(vectors)
    count = max(0, min(count, total - 1))
    indices = np.zeros((total, count), dtype=np.int64)
    distances = np.zeros((total, count), dtype=np.float32)
    if count == 0:
        return indices, distances
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    unit = (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
    step = max(1, _SIMILARITIES_PER_BLOCK // total)
    for start in range(0, total, step):
        block = slice(start, start + step)
        apart = 1 - unit[block] @ unit.T
        np.fill_diagonal(apart[:, block], np.inf)
        nearest = np.sort(np.argpartition(apart, count - 1, axis=1)[:, :count], axis=1)
        nearest_apart = np.take_along_axis(apart, nearest, axis=1)
        order = np.argsort(nearest_apart, axis=1, kind="stable")
        indices[block] = np.take_along_axis(nearest, order, axis=1)
        distances[block] = np.take_along_axis(nearest_apart, order, axis=1).clip(0, 2)
    return indices, distances
