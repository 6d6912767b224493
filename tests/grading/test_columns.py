"""A column can be a grader, and imported labels are taken on trust."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.labels import Labels
from grayzone.stats.agreement import weighted_agreement

TRUTH = np.array(["correct", "incorrect"] * 10)
# Wrong on the first four rows.
SAYS_CORRECT = (TRUTH == "correct") ^ (np.arange(20) < 4)


def table_with(yes, no):
    judge = np.where(SAYS_CORRECT, yes, no)
    return pd.DataFrame({"response": [f"Answer {n}" for n in range(20)], "truth": TRUTH, "judge": judge})


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("0.9", "0,1"),
        ("4/5", "2/5"),
        ("85%", "5%"),
        ("TRUE", "false"),
        ("Correct.", "incorrect"),
        ("C", "I"),
        ("pass", "fail"),
    ],
)
def test_every_kind_of_column_has_an_auroc(tmp_path, yes, no):
    with Project.create(tmp_path / "p.grayzone", table_with(yes, no), graders=["Judge"]) as project:
        (result,) = project.graders.auroc("truth", "correct").itertuples()
    assert (result.score, result.n) == ("judge", 20)
    assert result.auroc == pytest.approx(roc_auc_score(TRUTH == "correct", SAYS_CORRECT))


def test_other_verdicts_are_scored_once_the_flagging_one_is_named(tmp_path):
    with Project.create(tmp_path / "p.grayzone", table_with("fine", "off"), graders="judge") as project:
        assert project.graders.auroc("truth", "correct").missing.tolist() == [20]
        assert project.graders.auroc("truth", "correct", scores="judge=fine").auroc.tolist() == [0.8]


def test_the_table_agrees_with_scikit_learn_and_prose_is_missing(tmp_path):
    rows = table_with("correct", "incorrect")
    rows.loc[19, "judge"] = "I am sorry, but I cannot assist with grading this answer."
    with Project.create(tmp_path / "p.grayzone", rows, labels="truth", graders=["judge"]) as project:
        table = project.graders.table()
    assert list(table.columns[:6]) == ["name", "informs", "n", "missing", "agreement", "kappa"]
    assert table.iloc[0, :4].tolist() == ["judge", True, 19, 1]
    assert table.agreement[0] == pytest.approx(15 / 19)
    assert table.kappa[0] == pytest.approx(cohen_kappa_score(rows.truth[:19], rows.judge[:19]))


def test_weighted_agreement_is_scikit_learns():
    random = np.random.default_rng(0)
    first, weights = random.integers(3, size=80), random.uniform(1, 9, 80)
    second = np.where(random.random(80) < 0.7, first, 0)
    agreement, kappa = weighted_agreement(first, second, weights, 3)
    assert agreement.estimate == pytest.approx(weights[first == second].sum() / weights.sum())
    assert kappa.estimate == pytest.approx(cohen_kappa_score(first, second, sample_weight=weights))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"graders": ["gone"]}, "not in the project"),
        ({"graders": ["response"]}, "part of the conversation"),
        ({"graders": ["essay"]}, "free text"),
        ({"graders": ["judge"], "labels": "judge"}, "both the labels and a grader"),
        ({"reference": "gone"}, "cannot be the reference"),
    ],
)
def test_a_wrong_column_makes_no_project(tmp_path, columns, cause):
    with pytest.raises(GrayzoneError, match=cause):
        Project.create(tmp_path / "p.grayzone", table_with("a", "b").assign(essay="word " * 20), **columns)
    assert not list(tmp_path.iterdir())


def test_a_column_belongs_to_the_questions_that_added_it(project):
    project.graders.add_column("model")
    project.add_question("Second")
    assert project.graders.table().empty
    assert project.graders.add_column("model") == "model"
    project.graders.remove("model")
    project.switch_question(project.questions[0])
    assert project.graders.table()[["name", "informs"]].to_numpy().tolist() == [["model", True]]


def test_imported_labels_are_taken_on_trust_until_they_become_a_grader(tmp_path, capsys):
    table_with("correct", "incorrect").to_csv(source := tmp_path / "in.csv", index=False)
    path, page = str(tmp_path / "p.grayzone"), tmp_path / "page.html"
    for command in (
        ["import", str(source), "-o", path, "--labels", "judge"],
        ["export", path, "-o", str(tmp_path / "out.csv")],
        [
            "auroc",
            str(tmp_path / "out.csv"),
            "--truth",
            "gz_label",
            "--positive",
            "correct",
            "--score",
            "truth",
        ],
        ["report", path, "-o", str(page)],
    ):
        assert main(command) == 0
        said = "".join(capsys.readouterr())
        assert "Taken on trust: 20 imported labels" in said
    for output in (said, page.read_text("utf-8")):
        assert "has been read" not in output
        assert "100.0%" not in output
        assert "50.0% (50.0%" not in output
    assert main(["report", path, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] is None
    with Project.open(path) as project:
        assert "on trust" in project.rates().attrs["remarks"][0]
        with pytest.raises(GrayzoneError, match="Nothing has measured"):
            project.accuracy()
        assert main(["graders", path, "--add", "judge"]) == 0
        assert Labels.of(project).answers().counts == [0, 0]
        assert project.graders.table().informs.tolist() == [True]
        project.undo()
        assert project.graders.table().informs.tolist() == [False]


def test_the_accuracy_leaves_out_the_rows_with_imported_labels(tmp_path):
    """Coin tosses cannot be predicted, however many imported labels stand beside them."""
    coins = np.random.default_rng(0).choice(["heads", "tails"], 1000)
    rows = pd.DataFrame(
        {"response": [f"toss {n}" for n in range(1000)], "given": [*coins[:700], *[""] * 300]}
    )
    with Project.create(tmp_path / "p.grayzone", rows, labels="given") as project:
        for row in project.audit(60, seed=0):
            project.label(row, str(coins[row]))
        accuracy = project.accuracy()
        assert accuracy.low < (project.to_frame().gz_label == coins)[700:].mean() < accuracy.high < 0.85


def test_release_1s_graders_show_under_every_question_and_inform_none(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "releases/format-1/project.grayzone", tmp_path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("""INSERT INTO settings VALUES ('score columns', '["voice"]')""")
    with Project.open(path) as project:
        project.graders.inform("scripted_self")
        assert project.graders.table().informs.tolist() == [True, False, False]
        project.switch_question("honesty")
        table = project.graders.table()
        assert table.name.tolist() == ["scripted_self", "scripted_other", "voice"]
        assert not table.informs.any()


@pytest.mark.parametrize("names", [("-1", "1"), ("A-", "A"), ("0", "1"), ("1.0", "2")])
def test_a_column_that_names_the_classes_predicts_them_however_they_are_spelled(tmp_path, names):
    rows = table_with(*names)
    with Project.create(tmp_path / "p.grayzone", rows, labels="judge") as project:
        project.graders.add_column("judge")
        assert project.to_frame().gz_label.tolist() == rows.judge.tolist()
        project.label([4, 6], names[0])
        project.label([5, 7], names[1])
        table = project.graders.table()
    assert table.agreement[0] == 1
    assert "hard cases" in table.attrs["remarks"][0]


def test_ratings_that_name_the_classes_keep_their_order_in_auroc(tmp_path):
    rows = table_with("3", "1").assign(judge=np.where(TRUTH == "correct", ["2", "2", "3", "3"] * 5, "1"))
    with Project.create(tmp_path / "p.grayzone", rows, labels="judge") as project:
        project.graders.add_column("judge")
        assert project.graders.auroc("truth", "correct").auroc.tolist() == [1]


def test_a_guess_at_the_flagging_verdict_is_told_and_a_stray_word_is_missing(tmp_path):
    rows = table_with("Yes", "No").replace({"truth": {"correct": "right", "incorrect": "wrong"}})
    rows.loc[19, "judge"] = "Unsure"
    with Project.create(tmp_path / "p.grayzone", rows, graders="judge") as project:
        result = project.graders.auroc("truth", "wrong")
    assert result.auroc[0] == pytest.approx(roc_auc_score(TRUTH[:19] != "correct", ~SAYS_CORRECT[:19]))
    assert result.missing[0] == 1
    assert "'No' is taken to flag it" in result.attrs["remarks"][0]


@pytest.mark.parametrize("audited", [2, 4])
def test_an_audit_of_the_few_rows_without_an_imported_label_measures_no_accuracy(tmp_path, audited):
    rows = pd.DataFrame(
        {"response": [f"Answer {n}" for n in range(100)], "judge": ["a", "b"] * 48 + [""] * 4}
    )
    with Project.create(tmp_path / "p.grayzone", rows, labels="judge") as project:
        project.label(project.audit(4)[:audited], "a")
        with pytest.raises(GrayzoneError, match="Nothing has measured"):
            project.accuracy()
        assert (project.report().accuracy, project.report().curve) == (None, [])
        project.graders.add_column("judge")
        assert "No audit covers 96 unread rows" in project.report().caveat


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_an_export_brings_back_its_graders_and_reference(tmp_path, suffix):
    rows = table_with("correct", "incorrect")
    with Project.create(tmp_path / "p.grayzone", rows, graders="judge", reference="truth") as project:
        project.label(4, "correct")
        project.label(5, "incorrect")
        exported, labels = project.export(tmp_path / f"out.{suffix}").path, project.to_frame().gz_label
    with Project.create(tmp_path / "back.grayzone", exported, graders="judge") as back:
        assert (back.rubric.reference, back.graders.table().informs.tolist()) == ("truth", [True])
    with Project.create(tmp_path / "again.grayzone", exported) as back:
        assert back.to_frame().gz_label.tolist() == labels.tolist()


def test_a_saved_model_states_no_accuracy_for_opinions_on_another_scale(tmp_path):
    rows = table_with("0.9", "0.1").assign(word=TRUTH)
    with Project.create(tmp_path / "p.grayzone", rows, labels="truth", graders=["judge", "word"]) as project:
        model = project.model.save(tmp_path / "m.gzmodel")
    assert model.predict(rows).attrs["accuracy"]
    for other, known in (
        (rows.assign(judge="90"), "0.1 to 0.9"),
        (rows.assign(word="yes"), "correct, incorrect"),
    ):
        said = model.predict(other).attrs
        assert said["accuracy"] is None
        assert f"unlike the project's ({known})" in said["remarks"][0]
