"""From vectors to two dimensions."""

import warnings

import numpy as np
from sklearn.decomposition import PCA

from grayzone.arrays import Floats
from grayzone.maps.graph import nearest_neighbors

_NEIGHBORS = 15
# UMAP fails on a handful of points, and has no neighborhoods to preserve among them.
_FEWEST_FOR_UMAP = 8


def principal_layout(vectors: Floats) -> Floats:
    """(n, 2) in a moment: the two directions of most variance, at about the scale of a UMAP."""
    xy = np.zeros((len(vectors), 2), dtype=np.float32)
    dimensions = min(2, len(vectors) - 1, vectors.shape[1])
    if dimensions > 0 and np.ptp(vectors, axis=0).any():
        xy[:, :dimensions] = PCA(dimensions, random_state=0).fit_transform(vectors)
        xy *= 10 / np.ptp(xy)
    # Different texts can have one vector, and each still needs a spot of its own to be clicked.
    return xy + np.random.default_rng(0).normal(0, 0.05, xy.shape).astype(np.float32)


def umap_layout(vectors: Floats) -> Floats:
    """(n, 2) by UMAP on cosine distance. The first call in a new installation compiles for a minute."""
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
            min_dist=0.15 if len(vectors) < 1000 else 0.45,
            metric="cosine",
            precomputed_knn=(indices, distances),
            # Starting from the provisional layout keeps things roughly where the analyst saw them.
            init=start,
            compatibility_layout=True,
            random_state=0,
        )
        return np.asarray(reducer.fit_transform(vectors), dtype=np.float32)
