import numpy as np
import pytest

from grayzone.store.cache import ArrayCache


@pytest.fixture
def cache(project):
    return ArrayCache(project._database)


@pytest.mark.parametrize("rows", [0, 1, 2500])
def test_an_array_comes_back_under_its_recipe_only(cache, rows):
    array = np.arange(rows * 1000, dtype=np.float32).reshape(rows, 1000)
    cache.store("vectors", "v1", array)
    np.testing.assert_array_equal(cache.load("vectors", "v1"), array, strict=True)
    assert cache.load("vectors", "v2") is None


def test_an_array_grows_in_parts_and_is_whole_only_at_full_length(cache):
    cache.store("vectors", "v1", np.arange(3))
    assert cache.load_whole("vectors", "v1", 5) is None
    cache.store("vectors", "v1", np.arange(3, 5), start=3)
    assert cache.load_whole("vectors", "v1", 5).tolist() == [0, 1, 2, 3, 4]
    cache.store("vectors", "v1", np.array([7, 8, 9]))
    assert cache.load("vectors", "v1").tolist() == [7, 8, 9]


def test_storing_from_within_a_part_replaces_its_end(cache):
    cache.store("vectors", "v1", np.arange(4))
    cache.store("vectors", "v1", np.array([8, 9]), start=3)
    assert cache.load_whole("vectors", "v1", 5).tolist() == [0, 1, 2, 8, 9]


@pytest.mark.parametrize("misfit", [np.ones((2, 2), dtype=int), np.array([0.5])])
def test_an_array_ends_before_a_part_that_does_not_fit_it(cache, misfit):
    cache.store("vectors", "v1", np.arange(3))
    cache.store("vectors", "v1", misfit, start=3)
    assert cache.load("vectors", "v1").tolist() == [0, 1, 2]
