"""Graders' columns and a reference, from a project to `simulate`, the saved model and `apply`."""

import json

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project, load_model, simulate
from grayzone.cli import main
from grayzone.project.predictions import Predictions


def quiz(size, seed):
    """Whether an answer is correct shows only beside its reference, or in the graders' columns."""
    random = np.random.default_rng(seed)
    cities = np.array(["Oslo", "Lima", "Cairo", "Perth", "Quito", "Hanoi"])
    wanted, right = random.integers(6, size=size), random.random(size) < 0.5
    given = np.where(right, wanted, (wanted + random.integers(1, 6, size)) % 6)
    return pd.DataFrame(
        {
            "response": [f"It is {cities[city]}, says page {random.integers(99)}." for city in given],
            "gold": [f"{cities[city]} | City of {cities[city]}" for city in wanted],
            "truth": np.where(right, "correct", "incorrect"),
            "judge": np.where(right ^ (random.random(size) < 0.1), "correct", "incorrect"),
            "score": (right + random.normal(0, 0.4, size)).round(2),
        }
    )


OWN, LOG = quiz(200, 0), quiz(200, 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aided")
    with Project.create(folder / "p.grayzone", OWN, graders=["judge", "score"], reference="gold") as project:
        for row in [*range(30), *project.audit(60, seed=0)]:
            project.label(row, OWN.truth[row])
        project.model.save(folder / "m.gzmodel")
    with (
        Project.create(folder / "plain.grayzone", OWN) as plain,
        Project.open(folder / "p.grayzone") as aided,
    ):
        for row in np.flatnonzero(aided.to_frame().gz_source == "hand"):
            plain.label(row, OWN.truth[row])
        plain.model.save(folder / "plain.gzmodel")
    return folder


def test_a_grader_informs_the_model_from_when_it_is_added(tmp_path):
    with Project.create(tmp_path / "p.grayzone", OWN) as project:
        for row in range(30):
            project.label(row, OWN.truth[row])
        before = Predictions.of(project).row_labels()
        project.graders.add_column("judge")
        assert (project.to_frame().gz_label == OWN.truth).mean() > 0.85
        assert before.prediction is not Predictions.of(project).row_labels().prediction
        assert (
            Predictions.of(project).row_labels().prediction is Predictions.of(project).row_labels().prediction
        )


def test_the_project_the_file_and_predict_agree(folder, tmp_path):
    LOG.to_parquet(tmp_path / "log.parquet")
    model = load_model(folder / "m.gzmodel")
    predicted = model.predict(LOG)
    assert (predicted.gz_label == LOG.truth).mean() > 0.95
    assert predicted.attrs["remarks"] == []
    with Project.open(folder / "p.grayzone") as project:
        for source in (project.model, model):
            applied = source.apply(tmp_path / "log.parquet", tmp_path / "out.parquet")
            assert (applied.accuracy, applied.remarks) == (model.accuracy, [])
            out = pd.read_parquet(tmp_path / "out.parquet")
            np.testing.assert_allclose(out.gz_p_correct, predicted.gz_p_correct, atol=1e-5)


def test_a_log_without_the_columns_is_labeled_by_the_text_with_its_accuracy(folder):
    model, bare = load_model(folder / "m.gzmodel"), LOG[["response"]]
    predicted = model.predict(bare)
    pd.testing.assert_frame_equal(predicted, load_model(folder / "plain.gzmodel").predict(bare), atol=1e-5)
    assert [each.split("'")[-2] for each in predicted.attrs["remarks"]] == ["judge", "score", "gold"]
    assert predicted.attrs["accuracy"]["high"] < model.accuracy.low


def test_with_some_of_the_columns_no_accuracy_is_claimed(folder, tmp_path):
    LOG[["response"]].assign(judge=LOG.judge.str.upper()).to_parquet(tmp_path / "log.parquet")
    applied = load_model(folder / "m.gzmodel").apply(tmp_path / "log.parquet", tmp_path / "out.parquet")
    assert (pd.read_parquet(tmp_path / "out.parquet").gz_label == LOG.truth).mean() > 0.85
    assert applied.accuracy is None
    assert "does not apply" in str(applied)


def test_a_rows_score_is_read_whatever_the_rows_beside_it_hold(folder):
    model, log = load_model(folder / "m.gzmodel"), LOG[["response", "score"]][:5].astype(str)
    log.loc[1:, "score"] = "error"
    pd.testing.assert_frame_equal(model.predict(log)[:1], model.predict(log[:1]), atol=1e-5)


def test_apply_keeps_what_graders_said(folder, tmp_path):
    log = LOG.assign(gz_score_a="0.5", gz_verdict_b="correct", gz_label="old")
    log.to_parquet(tmp_path / "log.parquet")
    model = load_model(folder / "m.gzmodel")
    model.apply(tmp_path / "log.parquet", tmp_path / "out.parquet")
    out = pd.read_parquet(tmp_path / "out.parquet")
    assert (out.gz_score_a[0], out.gz_verdict_b[0]) == ("0.5", "correct")
    assert "old" not in set(out.gz_label)
    assert "gz_score_a" not in model.predict(log)


@pytest.mark.parametrize(
    "aids", [["--grader", "judge"], ["--reference", "gold"], ["--grader", "judge", "--positive", "incorrect"]]
)
def test_simulate_uses_them(tmp_path, capsys, aids):
    OWN.to_csv(path := tmp_path / "quiz.csv", index=False)
    common = ["--truth", "truth", "--budget", "20", "--seeds", "1", "--no-plain", "--json"]
    assert main(["simulate", str(path), *common, *aids]) == 0
    accuracies = {run["method"]: run["accuracy"] for run in json.loads(capsys.readouterr().out)}
    assert accuracies["Linear model"] < 0.7 < 0.85 < accuracies["Blend"]


@pytest.mark.parametrize(
    ("aids", "cause"),
    [
        ({"graders": ["Truth"]}, "both the truth"),
        ({"reference": "truth"}, "both the truth"),
        ({"graders": ["nobody"]}, "no column"),
        ({"graders": ["response"]}, "free text"),
    ],
)
def test_simulate_refuses_the_truth_and_what_is_no_grader(tmp_path, aids, cause):
    OWN.to_csv(path := tmp_path / "quiz.csv", index=False)
    with pytest.raises(GrayzoneError, match=cause):
        simulate(path, "truth", plain=False, **aids)
