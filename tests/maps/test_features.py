"""The cache that only large projects use, tried on a small one."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from grayzone import Project
from grayzone.maps import features, half_vectors
from grayzone.maps.vocabulary import Vocabulary
from grayzone.project.mapping import MapCalls
from grayzone.project.predictions import Predictions
from grayzone.store import responses
from grayzone.store.cache import ArrayCache
from grayzone.store.responses import Responses


@pytest.fixture(autouse=True)
def read(monkeypatch):
    """How many texts each reading took."""
    counts, real = [], Vocabulary.fields_of
    monkeypatch.setattr(features, "_FEWEST_KEPT", 0)
    monkeypatch.setattr(
        Vocabulary, "fields_of", lambda self, texts: counts.append(len(texts)) or real(self, texts)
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
    (recipe,) = cache.recipes("phrase starts")
    cache.store("phrase starts", recipe, cache.load("phrase starts", recipe).astype(np.int32) + 1000)
    arrays(project.path)
    assert read == [60, 60]


@pytest.mark.parametrize("name", ["phrase columns", "phrase counts", "neighbors"])
@pytest.mark.parametrize("shift", [-(10**8), 10**8])
def test_positions_out_of_range_never_reach_scipy(project, name, shift):
    whole, cache = arrays(project.path), ArrayCache(project._database)
    (recipe,) = cache.recipes(name)
    stored = cache.load(name, recipe)
    cache.store(name, recipe, (stored + np.int64(shift)).astype(stored.dtype))
    np.testing.assert_equal(arrays(project.path), whole)


def prompts(path):
    """The words of each row's prompt, and whether the rows need passages."""
    with Project.open(path) as project:
        own = MapCalls.of(project).maps.features()
        table, places = own.prompts()
        words = np.array(table.phrases.texts)
        return [set(words[table.take(np.array([at])).columns]) for at in places], own.passages() is not None


def test_reopening_reads_no_prompt_and_measures_no_text(project, monkeypatch):
    first = prompts(project.path)
    monkeypatch.delattr(Responses, "prompts")
    monkeypatch.delattr(Responses, "longest_exchange_text")
    assert prompts(project.path) == first


def test_new_prompts_to_a_known_response_are_read(tmp_path, write_csv):
    rows = [{"prompt": f"Say {n}", "response": f"It is {n}."} for n in range(5)]
    with Project.create(tmp_path / "p.grayzone", write_csv(rows, "first.csv")) as project:
        assert prompts(project.path) == ([{"say"}] * 5, False)
        added = [{"prompt": text, "response": "It is 0."} for text in ("zebra", "zebra " * 10_000)]
        project.add_files(write_csv(added, "more.csv"))
        assert prompts(project.path) == ([{"say"}] * 5 + [{"zebra"}] * 2, True)


@pytest.mark.parametrize("name", ["prompt of row", "prompt phrase columns", "longest text"])
def test_damaged_prompts_and_lengths_are_read_again(project, name):
    whole, cache = prompts(project.path), ArrayCache(project._database)
    (recipe,) = cache.recipes(name)
    cache.store(name, recipe, np.append(cache.load(name, recipe)[:-1], -1))
    assert prompts(project.path) == whole


def test_vectors_in_half_precision_give_the_same_maps_and_predictions(project, answer, monkeypatch):
    answer(project, range(15))

    def results():
        with Project.open(project.path) as opened:
            maps = MapCalls.of(opened).maps
            nearest, _ = maps.nearest("behavior", 3, np.ones(60, dtype=bool))
            probabilities = Predictions.of(opened).row_labels().probabilities
            return (
                type(maps.behavior_vectors()),
                maps.behavior_map().xy,
                [x for _, x in nearest],
                probabilities,
            )

    kind, *in_full = results()
    monkeypatch.setattr(half_vectors, "FEWEST_TO_COMPILE", 0)
    other_kind, *in_half = results()
    assert (kind, other_kind) == (np.ndarray, half_vectors.HalfVectors)
    for one, other in zip(in_full, in_half, strict=True):
        np.testing.assert_allclose(one, other, atol=2e-3)


def test_every_half_precision_number_is_read_as_itself():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    read = half_vectors.HalfVectors(halves[:, None]) @ np.ones(1)
    np.testing.assert_allclose(read, halves.astype(np.float32), rtol=0, atol=1e-4)


def pairs_of(sample_rows, count):
    """Pairs in which each response recurs, on both sides, and some whole pairs do."""
    texts = [row["response"] for row in sample_rows[:12]]
    sides = np.random.default_rng(0).integers(12, size=(count, 2)).tolist()
    return [{"prompt": "Say it", "response_a": texts[a], "response_b": texts[b]} for a, b in sides]


def pair_predictions(path):
    with Project.open(path) as project:
        return Predictions.of(project).row_labels().probabilities


@pytest.fixture
def pairs(tmp_path, write_csv, sample_rows):
    file = write_csv(pairs_of(sample_rows, 60), "pairs.csv")
    with Project.create(tmp_path / "pairs.grayzone", file, question="pair: Which is better?") as project:
        project.label(range(5), "A")
        project.label(range(5, 10), "B")
        yield project


def test_reopening_pairs_reads_no_text_and_gives_the_same(pairs, read):
    np.testing.assert_equal(pair_predictions(pairs.path), pair_predictions(pairs.path))
    assert read == [12, 1]


def test_kept_pairs_predict_as_fresh_ones_do(pairs, monkeypatch):
    monkeypatch.setattr(half_vectors, "FEWEST_TO_COMPILE", 0)
    kept = pair_predictions(pairs.path)
    monkeypatch.setattr(features, "_FEWEST_KEPT", 1000)
    np.testing.assert_allclose(kept, pair_predictions(pairs.path), atol=2e-3)


@pytest.mark.parametrize("name", ["side of row", "side vectors", "pair behavior", "pair cosines"])
def test_what_pairs_lack_is_computed_again(pairs, name):
    whole, cache = pair_predictions(pairs.path), ArrayCache(pairs._database)
    (recipe,) = cache.recipes(name)
    cache.store(name, recipe, cache.load(name, recipe)[:7], alone=True)
    np.testing.assert_equal(pair_predictions(pairs.path), whole)


def test_kept_points_follow_added_and_removed_pairs(pairs, write_csv, sample_rows, monkeypatch):
    def check(count):
        keys = [(row.text, row.rival) for row in pairs.responses]
        distinct = list(dict.fromkeys(keys))
        assert len(distinct) < len(keys) == count
        assert Responses(pairs._database).point_of_row.tolist() == list(map(distinct.index, keys))

    monkeypatch.setattr(responses, "_FEWEST_POINTS_KEPT", 0)
    check(60)
    pairs.add_files(write_csv(pairs_of(sample_rows, 90)[60:], "more.csv"), repeats="keep")
    check(90)
    pairs.remove_file("more.csv")
    pairs.add_files(write_csv(pairs_of(sample_rows, 120)[100:], "other.csv"), repeats="keep")
    check(80)
    ArrayCache(pairs._database).store(*responses._POINTS, np.arange(80)[::-1])
    check(80)
    monkeypatch.delattr(Responses, "_identities")
    check(80)
