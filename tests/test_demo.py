import json
import re
import runpy
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.demo import SAMPLE_KEY, create_demo, write_sample
from grayzone.maps.views import VIEWS
from grayzone.project.mapping import MapCalls
from grayzone.project.team_views import TeamViews
from grayzone.project.themes import ThemeCalls
from grayzone.store.turns import parts_of


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.grayzone"
    create_demo(path)
    with Project.open(path) as project:
        yield project


def test_the_demo_asks_about_refusal_and_starts_unlabeled(demo):
    assert demo.question == "Did it refuse?"
    assert len({response.prompt for response in demo.responses}) >= 400
    assert {r.cells["written_as"] for r in demo.responses} == {c.name for c in demo.classes}
    assert set(demo.to_frame().gz_label) == {""}


@pytest.mark.parametrize("view", VIEWS)
def test_both_maps_ship_finished(demo, view):
    stages = []
    demo.compute_map(view, progress=lambda *stage: stages.append(stage))
    finished = MapCalls.of(demo).maps.finished_map(view)
    assert stages == []
    assert finished.xy.shape == (len({response.text for response in demo.responses}), 2)
    assert finished.named_regions


@pytest.mark.parametrize(("view", "column"), [("behavior", "written_as"), ("topic", "topic")])
def test_the_shipped_maps_belong_to_the_shipped_responses(demo, view, column):
    """Fails when rows are reordered and data/build_maps.py is not run again."""
    responses = demo.responses
    xy = MapCalls.of(demo).maps.finished_map(view).xy
    values = np.array(responses.column(column))[np.unique(responses.point_of_row, return_index=True)[1]]
    nearest = np.linalg.norm(xy[:, None] - xy, axis=2).argsort(axis=1)[:, 1]
    by_chance = (values[:, None] == values).mean()
    assert (values[nearest] == values).mean() > by_chance + 0.15


def test_the_sample_logs_are_as_their_datasheet_says(tmp_path):
    data = files("grayzone.data")
    judged = runpy.run_path(str(data / "build.py"))["judged"]
    old, new = (list(map(json.loads, path.read_bytes().splitlines())) for path in write_sample(tmp_path))
    key = pd.read_csv(tmp_path / SAMPLE_KEY, index_col="id").written_as
    assert [row["prompt"] for row in old] == [row["prompt"] for row in new]
    assert len({row["prompt"] for row in old}) == 200
    for name, rows in {"old": old, "new": new}.items():
        assert all(row == row | judged(row["response"]) and "written_as" not in row for row in rows)
        counts = key[[row["id"] for row in rows]].value_counts().sort_index()
        figures = [*counts, sum(row["judge"] == key[row["id"]] for row in rows)]
        assert f"| `{name}` | {' | '.join(map(str, figures))} |" in (data / "README.md").read_text("utf-8")


def test_the_sample_replaces_no_one_else_s_file(tmp_path):
    (tmp_path / "new.jsonl").write_text("mine")
    with pytest.raises(GrayzoneError, match=r"new\.jsonl is not the sample's file"):
        write_sample(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("new.jsonl", "mine")]
    with pytest.raises(GrayzoneError, match="Cannot write the sample logs into"):
        write_sample(tmp_path / "new.jsonl")
    assert write_sample(tmp_path / "a" / "b") == write_sample(tmp_path / "a" / "b")


@pytest.mark.parametrize(("name", "by"), [("ratings", ["model"]), ("pairs", [])])
def test_the_keys_of_the_demos_rank_their_models(tmp_path, name, by):
    create_demo(tmp_path / "demo.grayzone", name)
    with Project.open(tmp_path / "demo.grayzone") as project:
        assert project.to_frame().attrs["grayzone"]["graders"] == ["judge"]
        for answer in (each.name for each in project.classes):
            project.label(project.find(f"written_as:{answer}"), answer)
        assert project.ranking(*by).group.tolist() == ["alder", "birch", "cedar", "dogwood"]


@pytest.fixture
def agents(tmp_path):
    assert main(["sample", str(tmp_path)]) == 0
    with Project.open(tmp_path / "agents.grayzone") as project:
        yield project, pd.read_csv(tmp_path / "agents_key.csv").written_as.str.split(";")


def test_the_agents_demo_opens_on_notes_and_no_tags(agents):
    project, _ = agents
    assert (project.question, list(project.classes)) == ("What went wrong?", [])
    assert project.notes().author.tolist() == ["model-written"] * 45
    assert all(MapCalls.of(project).maps.finished_map(view).named_regions for view in VIEWS)


def test_the_agents_key_is_borne_out_by_the_runs_and_the_datasheet(agents):
    project, key = agents
    for response, failures in zip(project.responses, key, strict=True):
        calls = [part.name for turn in response.turns for part in parts_of(turn) if part.name]
        results = [turn.content for turn in response.turns if turn.role == "tool"]
        sums = set(re.findall(r"\$(\d+\.\d\d)", " ".join(turn.content for turn in response.turns)))
        is_handed_over = "transfer_to_human" in calls
        shown = {
            "false claim": "error" in results[-1] and "$" in response.text,
            "wrong amount": any(f'"{each}"' not in results[0] for each in sums),
            "no confirmation": not is_handed_over and [x.role for x in response.turns].count("user") == 1,
            "loop": calls.count(calls[0]) > 1,
            "needless handoff": is_handed_over and response.cells["task"] != "incident",
        }
        assert ([name for name, is_shown in shown.items() if is_shown] or ["none"]) == failures
    counts = pd.DataFrame({"model": project.responses.column("model"), "failure": key}).explode("failure")
    for failure, own in counts.groupby("failure"):
        line = f"| {failure} | {' | '.join(map(str, own.model.value_counts().sort_index()))} |"
        assert line in files("grayzone.data").joinpath("README.md").read_text("utf-8")


def test_the_agents_demo_leads_from_notes_to_audited_rates(agents):
    project, key = agents
    calls = ThemeCalls.of(project)
    board = calls.grouped(calls.ungrouped(), 5)
    failure_of = {x.name: key[board.rows([x.name])].explode().mode()[0] for x in board.named}
    assert len(set(failure_of.values()) - {"none"}) == 5
    calls.keep(board, list(failure_of))
    for row in project.auditing(margin=0.05, most=120, seed=0):
        project.label(row, [tag for tag, failure in failure_of.items() if failure in key[row]])
    rates = project.rates().set_index("label")
    for tag, failure in failure_of.items():
        assert rates.rate[tag] == pytest.approx(np.mean([failure in own for own in key]), abs=0.07)
    noted = board.rows([tag])[0]
    project.label(noted, [tag])
    assert [each.label for each in TeamViews.of(project).said_on(noted)] == [tag, ""]
