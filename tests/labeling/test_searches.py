"""The query is recorded with labels that are given to its hits, and keeps them from setting a base rate."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.queries import Queries
from grayzone.store.searches import rows_by_query

HITS = np.arange(400) % 10 == 9


@pytest.fixture(scope="module")
def frame(corpus):
    texts = [f"{text} Hotline" if hit else text for text, hit in zip(corpus.responses, HITS, strict=True)]
    return pd.DataFrame({"response": texts, "team": np.where(np.arange(400) % 10 == 8, "red", "blue")})


@pytest.fixture
def project(frame, tmp_path):
    with Project.create(tmp_path / "p.grayzone", frame) as project:
        yield project


def recorded(project):
    found = rows_by_query(project._database, Labels.of(project).question_id, Labels.of(project).answers())
    return {query: rows.tolist() for query, rows in found.items()}


def said_yes(project):
    return (project.to_frame().gz_label == "yes").to_numpy()


@pytest.mark.parametrize(
    "label",
    [
        lambda p, hits: p.label(hits, "yes", bulk=True),
        lambda p, hits: p.label(hits[:25], "yes"),
        lambda p, hits: p.label((row for row in hits if row > 100), "yes", bulk=True),
        lambda p, hits: [p.label(row, "yes") for row in hits[:25]],
    ],
    ids=["all in bulk", "a slice", "a generator", "one by one"],
)
def test_hits_do_not_make_their_class_common(project, label):
    label(project, project.find("hotline"))
    project.label(project.find("-hotline")[:6], "no")
    said = said_yes(project)
    assert said[HITS].mean() > 0.8
    assert said[~HITS].mean() < 0.03


def test_rows_that_were_not_searched_for_are_not_taken_for_hits(project):
    project.label(np.flatnonzero(HITS)[:25], "yes")
    project.label(range(6), "no")
    assert recorded(project) == {}
    assert said_yes(project)[~HITS].mean() > 0.1


def test_the_usual_class_among_the_hits_is_not_held_to_them(project):
    hits = project.find("hotline")
    project.label(hits[:25], "yes")
    project.label(hits[25:35], "no")
    project.label(range(6), "no")
    assert said_yes(project)[~HITS].mean() < 0.03


def test_the_record_follows_undo_redo_and_clearing(project):
    hits = project.find("hotline")
    project.label(hits[:3], "yes", bulk=True)
    project.label(hits[3], "yes")
    assert recorded(project) == {"hotline": [9, 19, 29, 39]}
    project.undo()
    assert recorded(project) == {"hotline": [9, 19, 29]}
    project.redo()
    project.label(9, "no")
    project.unlabel([19, 39])
    project.label(19, "yes")
    assert recorded(project) == {"hotline": [9, 29]}
    project.add_question("Another?")
    project.label(29, "yes")
    assert recorded(project) == {}


def test_a_call_that_labels_nothing_records_nothing(project):
    project.label(9, "yes")
    assert project.label(project.find("hotline")[:1], "no", bulk=True) == 0
    with pytest.raises(GrayzoneError):
        project.label(project.find("hotline"), " ")
    assert recorded(project) == {}


def test_a_search_outlives_the_names_in_it_and_covers_added_rows(project, frame):
    project.label(range(6), "other")
    Queries.of(project).save("crisis", "hotline")
    project.label(project.find("saved:crisis -label:other")[:25], "yes", bulk=True)
    Queries.of(project).delete("crisis")
    project.edit_class("other", name="no")
    project.add_files(pd.DataFrame({"response": frame.response[:100] + " Bye", "team": "blue"}))
    said = said_yes(project)[400:]
    assert said[HITS[:100]].mean() > 0.7
    assert said[~HITS[:100]].mean() < 0.05


def test_a_search_of_a_column_holds_in_the_project_and_in_its_saved_model(project, frame, tmp_path):
    project.label(project.find("team:red")[:25], "yes")
    project.label(range(6), "no")
    assert said_yes(project)[frame.team == "blue"].mean() < 0.03
    assert (project.model.save(tmp_path / "m.gzmodel").predict(frame).gz_label == "yes").mean() < 0.15


def test_a_kept_prediction_is_not_shown_for_the_same_labels_without_their_search(project):
    project.label(range(6), "no")
    project.label(project.find("hotline"), "yes")
    Predictions.of(project).row_labels()
    Predictions.of(project).keep_prediction()
    assert Predictions.of(project).kept_row_labels(Labels.of(project).answers()).prediction is not None
    project.undo()
    project.label(np.flatnonzero(HITS), "yes")
    assert Predictions.of(project).kept_row_labels(Labels.of(project).answers()).prediction is None


def test_a_search_survives_the_removal_of_a_file(project, frame, tmp_path):
    (frame[:20] + " Bye").to_csv(tmp_path / "late.csv", index=False)
    project.add_files(tmp_path / "late.csv")
    project.label(range(6), "no")
    project.label(project.find("hotline")[:25], "yes", bulk=True)
    project.label(project.find("bye hotline"), "yes", bulk=True)
    project.remove_file("late.csv")
    project.add_files(frame[20:60] + " Later")
    assert recorded(project) == {"hotline": np.flatnonzero(HITS)[:25].tolist()}
    assert said_yes(project)[:400][~HITS].mean() < 0.03


def test_a_hit_is_stored_and_sent_as_a_plain_number(project):
    hits = project.find("hotline")
    assert json.dumps(hits[:2]) == repr(hits[:2]) == "[9, 19]"
    assert pickle.loads(pickle.dumps(hits)) == hits
