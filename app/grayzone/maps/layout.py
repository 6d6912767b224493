"""From vectors to two dimensions."""

import warnings

import numpy as np
from sklearn.decomposition import PCA

from grayzone.arrays import Floats, Ints, fixed_sample
from grayzone.maps.graph import cells, nearest_among, nearest_neighbors
from grayzone.maps.half_vectors import Vectors

_NEIGHBORS = 15
# UMAP fails on a handful of points, and has no neighborhoods to preserve among them.
_FEWEST_FOR_UMAP = 8
# UMAP lays out this many, which is enough to find the shape. The others are placed among them.
_MOST_LAID_OUT = 20_000
_ANCHORS = 4
_ANCHOR_REACH = 1.0


def principal_layout(vectors: Vectors) -> Floats:
    """Lay the points out quickly, (n, 2), along the two directions of most variance, at a UMAP's scale."""
    xy = np.zeros((len(vectors), 2), dtype=np.float32)
    dimensions = min(2, len(vectors) - 1, vectors.shape[1])
    sample = vectors[fixed_sample(len(vectors), _MOST_LAID_OUT)]
    if dimensions > 0 and np.ptp(sample, axis=0).any():
        fitted = PCA(dimensions, random_state=0).fit(sample)
        xy[:, :dimensions] = vectors @ fitted.components_.T - fitted.mean_[None] @ fitted.components_.T
        xy *= 10 / np.ptp(xy)
    # Different texts can have one vector, and each still needs a spot of its own to be clicked.
    return xy + np.random.default_rng(0).normal(0, 0.05, xy.shape).astype(np.float32)


def umap_layout(vectors: Vectors) -> Floats:
    """Lay the points out, (n, 2), by UMAP on cosine distance. The first call ever compiles for a minute."""
    if len(vectors) > _MOST_LAID_OUT:
        landmarks = fixed_sample(len(vectors), _MOST_LAID_OUT)
        return extend_layout(vectors, landmarks, umap_layout(vectors[landmarks]))
    start = principal_layout(vectors)
    if len(vectors) < _FEWEST_FOR_UMAP:
        return start
    import umap

    # UMAP wants fewer neighbors than points, and counts a point as its own first neighbor.
    indices, distances = nearest_neighbors(vectors, min(_NEIGHBORS, len(vectors) - 1) - 1)
    indices = np.column_stack([np.arange(len(vectors)), indices])
    distances = np.column_stack([np.zeros(len(vectors)), distances]).astype(np.float32)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "precomputed_knn|n_jobs value")
        reducer = umap.UMAP(
            n_neighbors=indices.shape[1],
            # Many points need more room within a cluster, or they hide each other.
            min_dist=0.15 if len(vectors) < 1000 else 0.3,
            # Among many points, UMAP's usual 500 rounds take seconds more and group them little better.
            n_epochs=500 if len(vectors) < 1000 else 200,
            metric="cosine",
            precomputed_knn=(indices, distances),
            # Starting from the provisional layout keeps things roughly where the analyst saw them.
            init=start,
            compatibility_layout=True,
            random_state=0,
        )
        return np.asarray(reducer.fit_transform(vectors), dtype=np.float32)


def extend_layout(vectors: Vectors, placed: Ints, placed_xy: Floats) -> Floats:
    """Lay all points out, (n, 2). The `placed` ones stay, and each other goes among its nearest of them."""
    xy, is_placed = np.zeros((len(vectors), 2), dtype=np.float32), np.zeros(len(vectors), dtype=bool)
    xy[placed], is_placed[placed] = placed_xy, True
    random = np.random.default_rng(0)
    for cell in cells(vectors):
        new, anchors = cell[~is_placed[cell]], cell[is_placed[cell]]
        if len(anchors) < _ANCHORS:
            anchors = placed[fixed_sample(len(placed), _MOST_LAID_OUT)]
        nearest = xy[anchors[nearest_among(vectors[new], vectors[anchors], min(_ANCHORS, len(anchors)))[0]]]
        # An anchor in another cluster would drag the point into the emptiness between the two.
        is_near = np.linalg.norm(nearest - nearest[:, :1], axis=2, keepdims=True) < _ANCHOR_REACH
        weights = is_near * random.exponential(size=is_near.shape)
        xy[new] = (nearest * weights).sum(axis=1) / weights.sum(axis=1) + random.normal(
            0, 0.06, (len(new), 2)
        )
    return xy
