import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels
from grayzone.sources.preview import Preview

QUESTION = "tags: What went wrong?"


def frame(*cells, start=0):
    return pd.DataFrame({"response": [f"Reply {start + n}" for n in range(len(cells))], "said": cells})


def given(project):
    """Return each row's tags in order of name, with a question mark behind those that it is unread for."""
    answers = Labels.of(project).answers()
    return [
        " ".join(
            sorted(x + "?" * (mark < 0) for x, mark in zip(answers.tags, marks, strict=True) if mark < 1)
        )
        for marks in answers.marks.tolist()
    ]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize(
    "cells",
    [
        ("a;b", "a", "none", ""),
        ("b; A;", " a", "None", "n/a"),
        ("a#b", "a", "none", None),
        ("a, b", "a", "none", None),
        ("a|b", "a", "none", None),
        (["a", "b"], ["a"], [], None),
        ("['a'\n 'b']", "['a']", "[]", "None"),
        ("('a', 'b')", "{'a'}", "set()", ""),
        ('{"choices": ["a", "b"]}', "a", '["None"]', ""),
    ],
)
def test_lists_are_tags_however_they_are_written(tmp_path, cells, suffix):
    rows, path = frame(*cells, cells[1]), tmp_path / f"in{suffix}"
    write = {".csv": rows.to_csv, ".parquet": rows.to_parquet}.get(suffix)
    write(path, index=False) if write else rows.to_json(path, orient="records", lines=True)
    with Project.create(tmp_path / "p.grayzone", path, labels="said", question=QUESTION) as project:
        assert given(project) == ["a b", "a", "", "a? b?", "a"]
    preview = Preview([path])
    preview.choose_column("labels", "said")
    assert (preview.question, preview.label_tags()) == (QUESTION, ["a", "b"])


def test_label_studio_tasks_with_no_box_ticked_were_read(tmp_path):
    def task(at, *annotations):
        results = [
            [{"from_name": "said", "type": "choices", "value": {"choices": x}}] * bool(x) for x in annotations
        ]
        return {
            "id": at,
            "project": 1,
            "data": {"response": f"Reply {at}"},
            "annotations": [{"result": x, "completed_by": 1} for x in results],
        }

    short = [{"response": f"Short {at}", "said": x} for at, x in enumerate(["a", {"choices": ["a", "b"]}])]
    (tmp_path / "a.json").write_text(json.dumps([task(0, ["a", "b"]), task(1, ["b"]), task(2, []), task(3)]))
    (tmp_path / "b.json").write_text(json.dumps(short))
    with Project.create(tmp_path / "p.grayzone", tmp_path / "a.json", labels="said", question=QUESTION) as p:
        p.add_files(tmp_path / "b.json", response="response")
        assert given(p) == ["a b", "b", "", "a? b?", "a", "a b"]


def test_added_lists_say_no_only_to_the_tags_that_their_labeler_knew(tmp_path):
    with Project.create(tmp_path / "p.grayzone", frame("a;b"), labels="said", question=QUESTION) as project:
        project.add_class("mine")
        project.edit_class("a", name="first")
        project.add_files(frame("a", "c", start=1))
        assert given(project) == ["b c? first mine?", "first mine?", "c mine?"]
        assert any("never name: mine." in remark for remark in project.remarks)


@pytest.mark.parametrize(
    "cells", [("a", '[{"label": "a"}]'), ("a", '["a", "b'), ("1", "0"), ("True", "false")]
)
def test_what_is_no_list_of_tags_is_refused(tmp_path, cells):
    with pytest.raises(GrayzoneError, match="a;b"):
        Project.create(tmp_path / "p.grayzone", frame(*cells), labels="said", question=QUESTION)


@pytest.mark.parametrize("cells", [("a;b", "a"), (["a", "b"], ["a"])])
def test_lists_under_other_kinds_point_to_tags(tmp_path, cells):
    with pytest.raises(GrayzoneError, match="question of tags"):
        Project.create(tmp_path / "p.grayzone", frame(*cells), labels="said", question="scale 1-5: Good?")
    with Project.create(tmp_path / "p.grayzone", frame(*cells), labels="said") as project:
        assert "question of tags" in project.remarks[0]
