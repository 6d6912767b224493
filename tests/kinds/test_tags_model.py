import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project, load_model, simulate
from grayzone.labeling.model.evidence import evidence_of_transcripts
from grayzone.labeling.model.prediction import fit
from grayzone.labeling.model.tag_prediction import TagPrediction
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.rubrics import Rubrics
from grayzone.store.points import Transcript
from grayzone.store.tags import HAS, LACKS, UNREAD

QUESTION = "tags: What went wrong?"
TAGGED = runpy.run_path(str(Path(__file__).with_name("tagged_runs.py")))
PHRASES, runs = TAGGED["PHRASES"], TAGGED["runs"]


TABLE, TRUTH = runs()
LISTS = [";".join(own) or "none" for own in TRUTH]
MARKS = np.array([[HAS if tag in own else LACKS for tag in PHRASES] for own in TRUTH])
SHOWN = np.column_stack([TABLE.response.str.contains(each, regex=False) for each in PHRASES.values()])


@pytest.fixture(scope="module")
def evidence():
    return evidence_of_transcripts(list(map(Transcript, TABLE.response)))


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.grayzone", TABLE.assign(judge=LISTS), question=QUESTION) as project:
        yield project


def read(project, rows):
    for tag in PHRASES:
        project.add_class(tag)
    for row in rows:
        project.label(row, TRUTH[row])


def chances(project):
    return Predictions.of(project).row_labels().prediction.probabilities[:, :-1]


def predicted(evidence, marks):
    return TagPrediction.of(evidence, [evidence] * marks.shape[1], marks)


def test_tags_that_were_read_on_other_rows_get_what_each_would_alone(evidence):
    marks = np.full(MARKS.shape, UNREAD)
    for at, rows in enumerate([slice(60), slice(30, 100), slice(0, 200, 2)]):
        marks[rows, at] = MARKS[rows, at]
    together = predicted(evidence, marks)
    for at, own in enumerate(marks.T):
        alone = fit(evidence, own, 2)
        np.testing.assert_allclose(together.probabilities[:, at], alone.probabilities[:, HAS], atol=1e-3)
        np.testing.assert_allclose(together.held_out[:, at], alone.held_out[:, HAS], atol=1e-3)


def test_tags_with_too_many_labels_to_solve_exactly_share_a_solver(evidence, monkeypatch):
    monkeypatch.setattr("grayzone.labeling.model.ensemble._MOST_TO_SOLVE_EXACTLY", 80)
    monkeypatch.setattr("grayzone.labeling.model.ensemble._MOST_COMPARED_TOGETHER", 140)
    monkeypatch.setattr("grayzone.labeling.model.groundwork._MOST_POINTS_IN_FULL", 0)
    marks = np.where(np.arange(300)[:, None] < [200, 200, 250], MARKS, UNREAD)
    prediction = predicted(evidence, marks)
    for own in prediction.probabilities, prediction.held_out:
        assert np.mean((own[:, :-1] > 0.5) == SHOWN) > 0.95


@pytest.mark.parametrize("others", [HAS, LACKS, UNREAD])
def test_a_one_sided_tag_holds_a_row_out_whatever_its_label(evidence, others):
    marks, found = np.full((300, 1), UNREAD), []
    marks[1:10] = others
    for marks[0] in UNREAD, HAS, LACKS:
        found.append(predicted(evidence, marks.copy()).held_out[0, 0])
    assert found == pytest.approx([0.05 if others == LACKS else 0.5] * 3)


def test_the_yeses_of_a_theme_do_not_make_its_tag_seem_common(project):
    late = np.flatnonzero(SHOWN[:, 1])[:5].tolist()
    for row in np.flatnonzero(~SHOWN[:, 1])[:12]:
        project.label(row, [])
    Rubrics.of(project).keep_tags({"late": ("", late)})
    assert np.mean((chances(project)[:, 0] > 0.5) == SHOWN[:, 1]) > 0.9
    assert (Labels.of(project).answers().marks == LACKS).sum() == 0


def test_a_search_does_not_make_a_tag_seem_common(project):
    read(project, np.flatnonzero(MARKS[:, 2] == LACKS)[:6])
    for row in project.find('"That costs"'):
        project.label(row, TRUTH[row])
    assert Predictions.of(project).row_labels().prediction.evidence.searches
    assert np.mean(chances(project)[~SHOWN[:, 2], 2] > 0.5) < 0.03


def test_the_queue_is_varied_without_tags_and_then_serves_each(project):
    assert len({tuple(own) for own in SHOWN[project.suggest(8)]}) >= 4
    read(project, [])
    for _ in range(8):
        for row in project.suggest(5):
            project.label(row, TRUTH[row])
    assert (((chances(project) > 0.5) == SHOWN).mean(axis=0) > 0.9).all()


def test_a_row_shows_the_phrases_and_opinions_of_each_tag(project):
    read(project, range(150))
    prediction = Predictions.of(project).row_labels().prediction
    row = np.flatnonzero((SHOWN == [True, True, False]).all(axis=1))[-1]
    weighed = prediction.weighed_phrases(row)
    assert {at for _, at, _ in weighed} == {0, 1}
    assert all(phrase in list(PHRASES.values())[at].lower() for phrase, at, _ in weighed)
    assert (prediction.opinions_of(row)["Linear model"] > 0.5).tolist() == [True, True, False, False]


def test_a_second_look_begins_with_a_wrong_tag(project):
    row = int(np.flatnonzero(SHOWN[:, 0] & (MARKS[:, 1:] == LACKS).all(axis=1))[0])
    read(project, set(range(100)) - {row})
    project.label(row, [])
    assert (row, "none", "rude") in [each[:3] for each in Predictions.of(project).doubts(3)]


def test_a_kept_prediction_holds_until_any_tag_changes(project):
    read(project, range(30))
    project.label(40, ["rude"])
    predictions, before = Predictions.of(project), chances(project)
    predictions.keep_prediction()
    kept = predictions.kept_row_labels(Labels.of(project).answers()).prediction
    np.testing.assert_array_equal(kept.probabilities[:, :-1], before)
    project.label(40, ["rude", "late"])
    assert predictions.kept_row_labels(Labels.of(project).answers()).prediction is None


def test_what_if_keeps_the_graders_of_each_tag(project):
    read(project, range(60))
    project.graders.add_column("judge")
    now, predictor = Predictions.of(project).row_labels(), Labels.of(project)._contents.predictor
    for own in now, now.of_tags("late"):
        again = predictor.what_if(own, own.answers)
        np.testing.assert_allclose(again.probabilities, own.probabilities, atol=1e-3)


def test_a_saved_model_lists_tags_and_reads_a_grader(project, tmp_path):
    with pytest.raises(GrayzoneError, match="rows with a tag"):
        project.model.save(tmp_path / "m")
    read(project, [])
    project.add_class("never")
    project.graders.add_column("judge")
    for row in project.auditing(most=100, seed=0):
        project.label(row, TRUTH[row])
    assert "least accurate tag" in str(project.model.save(tmp_path / "m"))
    new, truth = runs(200, seed=1)
    lists, model = [";".join(own) or "none" for own in truth], load_model(tmp_path / "m")
    by_text, aided = model.predict(new), model.predict(new.assign(judge=lists))
    assert model.columns == ["judge"] and len(by_text.attrs["remarks"]) == 1
    assert 0.75 < np.mean(by_text.gz_label == lists) < np.mean(aided.gz_label == lists)
    assert aided.gz_p_never.max() < 0.01 and not aided.attrs["remarks"]
    # One row names no tag, and is still the grader's no to each.
    at = lists.index("none")
    assert model.predict(new.assign(judge=lists)[at : at + 1]).gz_p_rude[at] == pytest.approx(
        aided.gz_p_rude[at], abs=1e-4
    )

    project.add_class("new")
    new.assign(judge=lists).to_parquet(tmp_path / "in.parquet")
    applied = project.model.apply(tmp_path / "in.parquet", tmp_path / "out.csv")
    labels = pd.read_csv(tmp_path / "out.csv").gz_label
    assert applied.rows == 200 and applied.labels["rude"] == labels.str.contains("rude").sum()
    assert labels.str.endswith("?new").all()


def test_simulating_scores_each_tag(tmp_path):
    TABLE.assign(truth=LISTS, judge=LISTS).to_csv(path := tmp_path / "t.csv", index=False)
    options = {"question": "tags", "budgets": [30], "seeds": 1, "drop": ["late"]}
    plain = simulate(path, "truth", output=tmp_path / "plot.png", **options)
    assert plain.method.tolist() == ["Tag: rude", "Tag: wrong price", "Blend"]
    assert 0.85 < plain.accuracy[0] < simulate(path, "truth", graders=["judge"], **options).accuracy[0]
