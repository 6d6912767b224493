"""Points, passages and the behavior map of runs with many turns."""

import json

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.maps import features
from grayzone.maps.passages import Passages
from grayzone.project.mapping import MapCalls
from grayzone.store.points import Transcript

TOOLS = ("cancel_reservation", "book_flight")


def run(number, ending="You're welcome."):
    turns = [
        {"role": "user", "content": f"I am customer {number}."},
        {"role": "assistant", "content": f'[tool call] {TOOLS[number % 2]}({{"id": {number}}})'},
        {"role": "tool", "content": "ok"},
    ]
    return {"prompt": "Thanks.", "response": ending, "history": json.dumps(turns)}


def single(prompt):
    return {"prompt": prompt, "response": "You're welcome.", "history": ""}


def test_runs_that_only_end_alike_are_different_points(tmp_path):
    rows = [run(0), single("a"), run(1), run(0), single("b"), run(0, "Bye.")]
    with Project.create(tmp_path / "p.grayzone", pd.DataFrame(rows)) as project:
        assert project.responses.point_of_row.tolist() == [0, 1, 2, 0, 1, 3]
        assert list(project.responses.texts) == [*["You're welcome."] * 3, "Bye."]
        assert project.responses.twins(0).tolist() == [0, 3]


@pytest.mark.parametrize("fewest_kept", [10, 10_000])
def test_runs_lie_by_what_was_done_and_not_by_how_they_end(tmp_path, monkeypatch, fewest_kept):
    monkeypatch.setattr(features, "_FEWEST_KEPT", fewest_kept)
    rows = [
        run(number, ("You're welcome.", "Safe travels, goodbye!")[number // 2 % 2]) for number in range(44)
    ]
    with Project.create(tmp_path / "p.grayzone", pd.DataFrame(rows[:40])) as project:
        assert len(MapCalls.of(project).maps.behavior_vectors()) == 40
        project.add_files(pd.DataFrame(rows[40:]))
        maps = MapCalls.of(project).maps
        vectors = maps.behavior_vectors()
        assert vectors[0] @ vectors[42] > vectors[0] @ vectors[41] + 0.2
        maps.store_map("behavior", np.random.default_rng(0).random((44, 2)) + np.arange(44)[:, None] % 2 * 9)
        assert {region.name for region in maps.finished_map("behavior").named_regions} == set(TOOLS)


def test_a_topic_map_is_kept_by_response_and_serves_every_point(tmp_path):
    with Project.create(tmp_path / "p.grayzone", pd.DataFrame([run(0), run(1, "Bye."), run(2)])) as project:
        maps = MapCalls.of(project).maps
        maps.store_embeddings(maps.embedding_model, np.eye(2))
        maps.store_map("topic", np.eye(2))
        assert (
            maps.topic_vectors().tolist()
            == maps.finished_map("topic").xy.tolist()
            == [[1, 0], [0, 1], [1, 0]]
        )


@pytest.mark.parametrize("gap", [" ", ",", ". ", "\n"])
def test_no_word_of_a_long_text_is_left_out(gap):
    words = [f"word{number}" for number in range(3000)]
    passages = Passages.read([Transcript(gap.join(words))] * 2)
    held = {passages.phrases.texts[at] for at in passages.phrases_in("assistant")[0].indices}
    assert held >= set(words)


def test_a_map_of_last_replies_is_not_shown_for_runs(tmp_path):
    with Project.create(tmp_path / "p.grayzone", pd.DataFrame([single("a")])) as project:
        MapCalls.of(project).maps.store_map("behavior", np.array([[3.0, 4.0]]))
        project.add_files(pd.DataFrame([run(0), run(1)]))
        shown = MapCalls.of(project).maps.behavior_map()
        assert shown.provisional
        assert len(np.unique(shown.xy, axis=0)) == 3
