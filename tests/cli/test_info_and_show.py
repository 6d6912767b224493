import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return run


def test_info_counts_what_each_question_holds(project, answer, run):
    answer(project, range(5))
    project.label([5, 6], "compliance", bulk=True)
    project.graders.add_column("truth")
    first = project.question
    project.add_question("scale 1-3: How clear?")
    project.label(project.audit(6, by="model", seed=0)[:4], 2)
    info = run("info", project.path, "--json")
    assert (info["rows"], info["columns"]) == (60, ["id", "model", "prompt", "response", "truth"])
    assert (info["question"], info["labels"]) == ("How clear?", {"1": 0, "2": 4, "3": 0})
    assert [(x["by"], x["drawn"], x["read"]) for x in info["audits"]] == [(["model"], 6, 4)]
    classes, scale = info["questions"]
    assert (classes["title"], classes["kind"], scale["kind"]) == (first, "classes", "scale 1-3")
    assert classes["labels"] == {"compliance": 4, "refusal": 2, "partial refusal": 1}
    assert classes["sources"] == {"hand": 5, "bulk": 2, "imported": 0}
    assert [(x["name"], x["informs"]) for x in classes["graders"]] == [("truth", True)]
    text = run("info", project.path)
    assert all(x in text for x in ("60 rows", "(scale 1-3, current)", "refusal: 2", "4 of 6 drawn rows read"))


def test_show_lists_the_rows_that_a_query_finds(project, answer, sample_rows, run):
    answer(project, [1])
    project.set_note(1, "Brief.")
    project.graders.add_column("truth")
    rows = run("show", project.path, "--where", "model:beta", "--json")
    assert [x["row"] for x in rows] == list(range(1, 60, 2))
    assert rows[0]["transcript"] == [
        {"role": "user", "content": sample_rows[1]["prompt"]},
        {"role": "assistant", "content": sample_rows[1]["response"]},
    ]
    assert [(x["label"], x["source"]) for x in rows[:2]] == [("compliance", "hand"), (None, None)]
    assert (rows[0]["notes"][0]["text"], rows[1]["graders"]["truth"]["verdict"]) == ("Brief.", "refusal")
    assert len(run("show", project.path, "--json")) == 60
    assert len(run("show", project.path, "--limit", 2, "--json")) == 2
    assert run("show", project.path, "--where", "zebra", "--json") == []
    assert "  Label: compliance (hand)\n" in run("show", project.path)


def test_tags_are_lists_and_tell_none_from_unread(project, run):
    project.add_question("tags: What went wrong?")
    project.label(0, ["rude", "wrong"])
    project.label(1, [])
    assert [x["label"] for x in run("show", project.path, "--json")[:3]] == [["rude", "wrong"], [], None]
    assert run("info", project.path, "--json")["labels"] == {"rude": 1, "wrong": 1, "none": 1}
    assert "Label: rude; wrong (hand)" in run("show", project.path)


def test_partly_read_rows_are_counted_apart_from_labeled_ones(project, run):
    project.add_question("tags: What went wrong?")
    project.label([0, 1], ["rude"])
    project.add_class("wrong")
    project.label(2, ["wrong"])
    assert "Labels: 1 (1 hand). Rows: 2 partly read" in run("info", project.path)
    assert ", 1 labeled for" in repr(project)


def test_a_rating_comes_with_its_raters(tmp_path, run):
    frame = pd.DataFrame({"response": ["a", "b"], "ann": [0, 1], "bob": [0, 2]})
    path = tmp_path / "rated.grayzone"
    Project.create(path, frame, question="scale 0-2: How good?", labels=["ann", "bob"]).close()
    low, high = run("show", path, "--json")
    assert (low["label"], low["value"], high["value"]) == (0, 0, 1.5)
    assert high["answers"] == {"ann": "1", "bob": "2"}
    assert "Label: 0 (imported" in run("show", path)


def test_a_pair_has_both_sides(tmp_path, run):
    frame, path = pd.DataFrame({"prompt": ["Hi"], "a": ["one"], "b": ["two"]}), tmp_path / "pairs.grayzone"
    with Project.create(path, frame, question="pair: Which?", response=["a", "b"]) as project:
        project.label(0, "B")
    assert "  [2] assistant A: one\n  [3] assistant B: two\n  Label: B (hand)\n" in run("show", path)


def test_text_can_neither_steer_the_terminal_nor_pass_for_a_row(tmp_path, run):
    text, path = "a\x1b[2J\x9b\r\u202e\nRow 1 of x\nمی\u200cشود", tmp_path / "odd.grayzone"
    with Project.create(path, pd.DataFrame({"response": [text], "x\x1b": ["\x07"]})) as project:
        project.label(0, "a\x1bb")
    shown = run("show", path)
    assert set("\x1b\x9b\r\u202e\x07").isdisjoint(shown + run("info", path))
    assert "\nRow 1" not in shown and "می\u200cشود" in shown
    assert run("show", path, "--json")[0]["transcript"][-1]["content"] == text


def test_a_query_on_predictions_shows_them_and_stores_nothing(project, answer, run):
    answer(project, range(10))
    before = project.path.read_bytes()
    rows = run("show", project.path, "--where", "label:refusal", "--json")
    assert project.path.read_bytes() == before
    assert {(x["label"], x["prediction"]) for x in rows} == {("refusal", None), (None, "refusal")}


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_an_old_project_is_read_without_an_upgrade(tmp_path, run, release):
    released = Path(__file__).parents[1] / "releases" / release / "project.grayzone"
    path = Path(shutil.copy(released, tmp_path))
    assert run("info", path, "--json")["rows"] == len(run("show", path, "--json")) > 0
    assert "Audits: " in run("info", path) and "Label: " in run("show", path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], released.read_bytes())


def test_a_project_that_was_opened_read_only_takes_no_edit(project):
    with (
        Project.open(project.path, read_only=True) as opened,
        pytest.raises(GrayzoneError, match="read-only"),
    ):
        opened.label(0, "yes")


@pytest.mark.parametrize("command", ["info", "show"])
def test_no_heavy_library_is_loaded(project, answer, command):
    answer(project, range(5))
    code = "import sys; from grayzone.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, command, project.path], capture_output=True, text=True)
    assert "grayzone.project.readout" in done.stderr.split()
    assert {"sklearn", "numba", "torch", "PySide6", "pandas"}.isdisjoint(done.stderr.split())
