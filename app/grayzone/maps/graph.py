"""Nearest neighbors by cosine distance: exact among thousands of points, and approximate among more."""

from collections.abc import Iterator

import numpy as np

from grayzone.arrays import Floats, Ints, unit_rows
from grayzone.maps.half_vectors import Vectors

# How many neighbors a label spreads to.
NEIGHBORS = 10
_SIMILARITIES_PER_BLOCK = 500_000
_FEWEST_ROWS_PER_BLOCK = 64
# No edge joins two cells, so this must cover all that UMAP lays out, or clusters would fall apart.
_MOST_COMPARED_EXACTLY = 20_000
_LARGEST_CELL = 3000
_SPLIT_SAMPLE = 2000


def nearest_neighbors(vectors: Vectors, count: int, start: int = 0) -> tuple[Ints, Floats]:
    """Return the neighbors of the points from `start` on: indices and cosine distances, nearest first.

    A point is not its own neighbor. Each has min(count, n - 1) columns. A zero vector is at distance 1 from
    everything.
    """
    count = max(0, min(count, len(vectors) - 1))
    indices = np.zeros((len(vectors) - start, count), dtype=np.int64)
    distances = np.zeros((len(vectors) - start, count), dtype=np.float32)
    for cell in cells(vectors) if count else ():
        asking = np.flatnonzero(cell >= start)
        found, apart = nearest_among(vectors[cell[asking]], vectors[cell], count, own_places=asking)
        indices[cell[asking] - start], distances[cell[asking] - start] = cell[found], apart
    return indices, distances


def nearest_among(
    vectors: Floats, others: Floats, count: int, *, own_places: Ints | None = None
) -> tuple[Ints, Floats]:
    """Find each vector's nearest `others` exactly. `own_places` says where it is itself among them."""
    indices = np.zeros((len(vectors), count), dtype=np.int64)
    cosines = np.zeros((len(vectors), count), dtype=np.float32)
    step, targets = max(_FEWEST_ROWS_PER_BLOCK, _SIMILARITIES_PER_BLOCK // len(others)), unit_rows(others)
    for start in range(0, len(vectors), step):
        block = slice(start, start + step)
        alike = unit_rows(vectors[block]) @ targets.T
        rows = np.arange(len(alike))
        if own_places is not None:
            alike[rows, own_places[block]] = -np.inf
        # For a dozen neighbors, taking the best again and again is quicker than partitioning.
        for rank in range(count):
            best = alike.argmax(axis=1)
            indices[block, rank], cosines[block, rank] = best, alike[rows, best]
            alike[rows, best] = -np.inf
    return indices, (1 - cosines).clip(0, 2)


def cells(vectors: Vectors) -> Iterator[Ints]:
    """Yield groups of nearby points, by repeated halving. Comparing only within them keeps cost linear."""
    waiting = [np.arange(len(vectors))]
    random = np.random.default_rng(0)
    while waiting:
        cell = waiting.pop()
        if len(cell) <= _LARGEST_CELL or len(vectors) <= _MOST_COMPARED_EXACTLY:
            yield cell
            continue
        direction, threshold = _dividing_plane(unit_rows(vectors[random.choice(cell, _SPLIT_SAMPLE)]))
        sides = np.concatenate(
            [unit_rows(vectors[part]) @ direction for part in np.array_split(cell, len(cell) // 2000 + 1)]
        )
        # The cut follows the gap between two clusters, unless that would leave a sliver.
        cut = int(np.clip((sides < threshold).sum(), len(cell) // 10, len(cell) * 9 // 10))
        waiting += np.split(cell[np.argsort(sides, kind="stable")], [cut])


def _dividing_plane(sample: Floats) -> tuple[Floats, float]:
    """Return the direction and threshold of the plane between two means, after a few rounds of k-means."""
    direction = sample[0] - sample[1]
    threshold = float(np.median(sample @ direction))
    for _ in range(5):
        is_above = sample @ direction > threshold
        if is_above.any() and not is_above.all():
            above, below = sample[is_above].mean(axis=0), sample[~is_above].mean(axis=0)
            direction, threshold = above - below, float((above - below) @ (above + below) / 2)
    return direction, threshold
