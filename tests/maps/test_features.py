"""The cache that only large projects use, tried on a small one."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from grayzone import Project
from grayzone.maps import features
from grayzone.maps.vocabulary import Vocabulary
from grayzone.project.mapping import MapCalls
from grayzone.store.cache import ArrayCache


@pytest.fixture(autouse=True)
def read(monkeypatch):
    """How many texts each reading took."""
    counts, real = [], Vocabulary.read
    monkeypatch.setattr(features, "_FEWEST_KEPT", 0)
    monkeypatch.setattr(
        Vocabulary, "read", lambda self, texts: counts.append(len(texts)) or real(self, texts)
    )
    return counts


def arrays(path):
    with Project.open(path) as project:
        own = MapCalls.of(project).maps.features()
        return [own.phrases().evenly_weighted.toarray(), own.behavior(), *own.neighbors()]


def more(sample_rows, count):
    return [{"response": f"{row['response']} Again."} for row in sample_rows[:count]]


def test_reopening_reads_no_text_and_gives_the_same(project, read):
    np.testing.assert_equal(arrays(project.path), arrays(project.path))
    assert read == [60]


def test_added_rows_cost_only_themselves(project, read, write_csv, sample_rows):
    before = arrays(project.path)
    project.add_files(write_csv(more(sample_rows, 5), "more.csv"))
    after = arrays(project.path)
    assert read == [60, 5]
    np.testing.assert_equal([each[:60] for each in after], before)
    assert after[2][60:, 0].tolist() == [0, 1, 2, 3, 4]


def test_many_added_rows_are_learned_from(project, read, write_csv, sample_rows):
    arrays(project.path)
    project.add_files(write_csv(more(sample_rows, 40), "more.csv"))
    assert len(arrays(project.path)[1]) == 100
    assert read == [60, 100]
    assert len(ArrayCache(project._database).recipes("behavior")) == 1


@pytest.mark.parametrize("name", ["phrases", "phrase columns", "phrase counts", "behavior", "neighbors"])
def test_what_is_missing_is_computed_again(project, name):
    whole = arrays(project.path)
    with closing(sqlite3.connect(project.path)) as connection, connection:
        assert connection.execute("DELETE FROM cache WHERE name = ?", [name]).rowcount
    np.testing.assert_equal(arrays(project.path), whole)


def test_entries_of_another_type_are_read_again(project, read):
    arrays(project.path)
    cache = ArrayCache(project._database)
    (recipe,) = cache.recipes("phrase ends")
    cache.store("phrase ends", recipe, cache.load("phrase ends", recipe).astype(np.int32) + 1000)
    arrays(project.path)
    assert read == [60, 60]


@pytest.mark.parametrize("name", ["phrase columns", "phrase counts", "neighbors"])
@pytest.mark.parametrize("shift", [-(10**8), 10**8])
def test_positions_out_of_range_never_reach_scipy(project, name, shift):
    whole, cache = arrays(project.path), ArrayCache(project._database)
    (recipe,) = cache.recipes(name)
    cache.store(name, recipe, cache.load(name, recipe) + shift)
    np.testing.assert_equal(arrays(project.path), whole)
