import json
import random

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.labels import Labels
from grayzone.project.rubrics import Rubrics
from grayzone.project.team_views import TeamViews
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
        ("a.;b", "a", "None.", ""),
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


def test_the_commonest_tag_comes_first_and_two_labelers_agree_only_on_all_tags(tmp_path):
    rows = frame("a;b", "b", "b", "none").assign(other=["b;a", "b", "a;b", ""])
    with Project.create(
        tmp_path / "p.grayzone", rows, labels=["said", "other"], question=QUESTION
    ) as project:
        answers = Labels.of(project).answers()
        assert (answers.tags, answers.agreed.tolist()) == (["b", "a"], [True, True, False, False])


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


SUFFIXES = [".csv", ".xlsx", ".jsonl", ".parquet"]


@pytest.fixture
def project(tmp_path):
    rows = frame(*[""] * 12)
    with Project.create(tmp_path / "p.grayzone", rows, question=QUESTION, labeler="lead") as project:
        for name in "abc":
            project.add_class(name, definition=f"What {name} means")
        yield project


def state(project):
    answers = Labels.of(project).answers()
    said = [sorted(TeamViews.of(project).said_on(row)) for row in range(len(answers.labels))]
    labels = [answers.name_of(row) for row in range(len(answers.labels))]
    return answers.names, labels, said, project.team.disputes(), answers.in_bulk.tolist()


def labeled_by(project, folder, name, answers):
    path = project.team.hand_out(folder / f"{name}.grayzone", list(answers), to=name)
    with Project.open(path) as theirs:
        for row, answer in enumerate(answers.values()):
            theirs.label(row, answer)
    return path


def test_an_export_says_which_tags_were_given(project):
    project.label(0, ["a", "b"])
    project.label(1, [])
    project.add_class("d")
    project.label(2, ["d"])
    project.label(3, [])
    rows = project.to_frame()
    assert rows.gz_source[:5].tolist() == ["partly hand", "partly hand", "hand", "hand", "auto"]
    assert rows.gz_given[:5].tolist() == ["a;b;?d", "?d", "", "", ""]
    assert rows.gz_label[0] in ("a;b", "a;b;d") and rows.gz_label[2:4].tolist() == ["d", "none"]
    assert rows.gz_p_a[:4].tolist() == [1, 0, 0, 0] and 0 < rows.gz_p_d[0] < 1


@pytest.mark.parametrize("seed", range(8))
def test_an_export_of_a_team_comes_back_whole(project, tmp_path, seed):
    chance = random.Random(seed)

    def answers(count):
        tags = [each.name for each in project.classes]
        return {row: [x for x in tags if chance.random() < 0.3] for row in chance.sample(range(11), count)}

    for row, tags in answers(4).items():
        project.label(row, tags)
    files = [labeled_by(project, tmp_path, "ann", answers(7))]
    project.add_class("d")
    for path in (*files, *(labeled_by(project, tmp_path, name, answers(7)) for name in ("ben", "cy"))):
        project.import_colleague(path)
    project.label(project.team.disputes()[0], ["b"])
    project.import_colleague(labeled_by(project, tmp_path, "dee", answers(3)))
    Labels.of(project).mark([11], "a", True)
    path = project.export(tmp_path / f"out{SUFFIXES[seed % 4]}").path
    with Project.create(tmp_path / "q.grayzone", path) as copy:
        assert given(copy) == given(project)
        assert state(copy) == state(project)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_added_export_follows_the_tags_and_is_unread_for_new_ones(project, tmp_path, suffix):
    project.label(0, ["a", "c"])
    project.label(1, [])
    path = project.export(tmp_path / f"out{suffix}", rows=[0, 1]).path
    project.edit_class("a", name="first")
    project.merge_class("c", into="b")
    project.add_class("d")
    project.add_files(path, repeats="keep")
    assert given(project)[12:] == ["b d? first", "d?"]
    with pytest.raises(GrayzoneError, match="question of tags"):
        Project.create(tmp_path / "q.grayzone", path, question="What went wrong?")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_of_all_questions_comes_back_whole(project, tmp_path, suffix):
    project.label(0, ["a", "b"])
    project.set_note(0, "About tags")
    for question, answer in (("scale 1-5: Score it", 4), ("refusal", "refuse"), ("p value?", "none")):
        project.add_question(question)
        project.label(1, answer)
        project.set_note(2, f"On {question}")
    project.add_guidance("Be strict.")
    rows = project.to_frame(all_questions=True)
    assert (rows.gz_q1_what_went_wrong__label[0], rows.gz_q2_score_it__label[1]) == ("a;b", "4")
    path = tmp_path / f"out{suffix}"
    main(["export", str(project.path), "-o", str(path), "--all-questions"])
    with Project.create(tmp_path / "q.grayzone", path, labeler="lead") as copy:
        assert (copy.questions, copy.responses.columns) == (project.questions, project.responses.columns)
        for title in project.questions:
            copy.switch_question(title)
            project.switch_question(title)
            assert state(copy) == state(project)
            assert copy.rubric == project.rubric or suffix in (".csv", ".jsonl")
        copy.labeler = "ann"
        copy.label(5, "none")
        path = copy.export(tmp_path / f"back{suffix}", all_questions=True).path
    assert project.import_colleague(path).colleagues == ["ann"]


def test_an_export_of_classes_with_no_title_is_not_offered_as_tags(tmp_path):
    with Project.create(tmp_path / "q.grayzone", frame("a", "b"), labels="said") as project:
        assert Preview([project.export(tmp_path / "out.csv").path]).question == project.question


def test_a_hand_out_follows_what_became_of_its_tags(project, tmp_path):
    for name in ("old", "gone", "wide"):
        project.add_class(name)
    project.merge_class("old", into="a")
    project.label(11, ["a", "b"])
    project.pin_example(11)
    path = labeled_by(project, tmp_path, "ann", {0: ["a", "gone"], 1: ["c", "wide"], 2: []})
    with Project.open(path) as theirs:
        assert theirs.rubric.examples[0].label == "a;b"
    project.edit_class("a", name="first")
    project.merge_class("c", into="b")
    project.delete_class("gone")
    for name in ("a", "narrow"):
        project.add_class(name)
    project.merge_class("narrow", into="wide")
    said = str(project.import_colleague(path))
    assert given(project)[:3] == ["a? first wide?", "a? b wide", "a? wide?"]
    assert "did not ask about: wide, a." in said and "deleted: gone." in said
    assert project.import_colleague(path).known == 3


def test_each_tag_has_its_own_agreement_and_disputes(project, tmp_path, capsys):
    for row, tags in enumerate([["a", "b"], ["a"], ["b"], []]):
        project.label(row, tags)
    project.import_colleague(labeled_by(project, tmp_path, "ann", {0: ["a", "b"], 1: ["a"], 2: [], 3: []}))
    kappas = {tag: each.kappa and each.kappa.estimate for tag, each in project.agreement().items()}
    assert kappas == {"a": 1, "b": pytest.approx(0.5), "c": None}
    assert project.team.reliability(of="b").estimate == pytest.approx(8 / 15)
    assert list(project.team.reliability()) == ["a", "b"]
    assert project.team.table().set_index("tag").agreement.to_dict() == {"a": 1, "b": 0.75, "c": 1}
    assert (project.team.disputes(), project.team.disputes(of="a")) == ([2], [])
    main(["compare", str(project.path)])
    assert "to settle: 1 (b 1)" in capsys.readouterr().out
    project.label(2, [])
    assert project.agreement().disagreements == []
    assert project.agreement(of="b").kappa.estimate == pytest.approx(0.5)


def test_a_removed_file_takes_only_its_unused_tags(project, tmp_path):
    pd.DataFrame({"response": ["More"], "said": ["x;y"]}).to_csv(tmp_path / "more.csv", index=False)
    project.add_files(tmp_path / "more.csv", labels="said")
    project.label(0, ["x"])
    project.remove_file("more.csv")
    assert ([each.name for each in project.classes], given(project)[0]) == (["a", "b", "c", "x"], "x")


def test_tags_that_only_a_colleague_answered_are_theirs(tmp_path):
    path = tmp_path / "p.grayzone"
    with Project.create(path, frame(*[""] * 12), question=QUESTION, labeler="lead") as project:
        for row in range(3):
            project.label(row, [])
        project.set_note(1, "Mine")
        Rubrics.of(project).keep_tags({"a": ("", [1, 2]), "b": ("", [])})
        project.label(3, ["b"])
        theirs = {0: [], 1: ["a"], 2: ["b"], 3: ["b"]}
        project.import_colleague(labeled_by(project, tmp_path, "kim", theirs))
        rows = project.to_frame()[:4]
        assert rows.gz_label.tolist() == ["none", "a", "a;b", "b"]
        assert rows.gz_source.tolist() == ["imported", "imported", "partly hand", "hand"]
        assert rows.gz_labeler.tolist() == ["kim", "kim", "lead", "lead"]
        assert rows.gz_given.tolist() == ["", "", "a;?b", ""] and rows.gz_note_by_lead[1] == "Mine"
        exported = project.export(tmp_path / "out.csv")
        assert "Taken on trust: 3 imported labels" in str(exported)
        with Project.create(tmp_path / "q.grayzone", exported.path) as copy:
            assert state(copy) == state(project) and copy.notes().author.tolist() == ["lead"]
        project.import_colleague(labeled_by(project, tmp_path, "lee", theirs))
        assert project.export(tmp_path / "out.csv").agreed == 3
        project.add_class("c")
        assert project.to_frame().gz_source[0] == "partly imported"
