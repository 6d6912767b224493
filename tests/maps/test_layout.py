import numpy as np
import pytest

from grayzone.maps.layout import extend_layout, principal_layout, umap_layout


@pytest.mark.parametrize("layout", [principal_layout, umap_layout])
def test_groups_stay_apart(layout):
    groups = np.arange(90) % 3
    vectors = (np.eye(12)[groups] + np.random.default_rng(0).normal(0, 0.05, (90, 12))).astype(np.float32)
    xy = layout(vectors)
    nearest = np.linalg.norm(xy[:, None] - xy, axis=2).argsort(axis=1)[:, 1:6]
    assert (groups[nearest] == groups[:, None]).all()


@pytest.mark.parametrize(
    "vectors",
    [np.ones((1, 1)), np.eye(2), np.eye(3), np.zeros((5, 1)), np.ones((7, 4)), np.zeros((8, 1))],
    ids=lambda vectors: str(vectors.shape),
)
@pytest.mark.filterwarnings("error:n_neighbors")
def test_few_or_equal_vectors_each_get_a_spot(vectors):
    xy = umap_layout(vectors.astype(np.float32))
    assert np.isfinite(xy).all()
    assert np.unique(xy, axis=0).shape == (len(vectors), 2)


def test_added_points_join_their_cluster_and_the_others_stay():
    vectors = np.tile(np.eye(2), (20, 1)) + np.random.default_rng(0).normal(0, 0.05, (40, 2))
    placed = np.tile([[0.0, 0], [10, 10]], (10, 1))
    xy = extend_layout(vectors, np.arange(20), placed)
    assert (xy[:20] == placed).all()
    assert np.abs(xy[20:] - placed).max() < 0.5
