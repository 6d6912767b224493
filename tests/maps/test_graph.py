import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from grayzone.maps import graph


def test_neighbors_match_scikit_learn_across_blocks(monkeypatch):
    monkeypatch.setattr(graph, "_SIMILARITIES_PER_BLOCK", 700)
    vectors = np.random.default_rng(0).normal(size=(100, 8))
    expected_distances, expected = NearestNeighbors(n_neighbors=5, metric="cosine").fit(vectors).kneighbors()
    indices, distances = graph.nearest_neighbors(vectors, 5)
    np.testing.assert_array_equal(indices, expected)
    np.testing.assert_allclose(distances, expected_distances, atol=1e-5)


@pytest.mark.parametrize("total", range(4))
def test_few_zero_vectors_are_far_from_each_other(total):
    indices, distances = graph.nearest_neighbors(np.zeros((total, 3)), 10)
    assert indices.shape == (total, max(total - 1, 0))
    assert (indices != np.arange(total)[:, None]).all()
    assert (distances == 1).all()


def test_approximate_neighbors_are_mostly_the_true_ones(monkeypatch):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(40, 16)).repeat(50, axis=0) + random.normal(0, 0.2, (2000, 16))
    exact, _ = graph.nearest_neighbors(vectors, 5)
    monkeypatch.setattr(graph, "_MOST_COMPARED_EXACTLY", 100)
    monkeypatch.setattr(graph, "_LARGEST_CELL", 300)
    assert max(map(len, graph.cells(vectors))) <= 300
    assert max(map(len, graph.cells(np.zeros((1000, 4))))) <= 300
    assert (graph.nearest_neighbors(vectors, 5)[0][:, :1] == exact[:, :1]).mean() > 0.9
