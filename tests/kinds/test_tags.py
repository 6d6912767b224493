import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.rubrics import Rubrics

QUESTION = "tags: What went wrong?"
TAGGED = runpy.run_path(str(Path(__file__).with_name("tagged_runs.py")))
PHRASES, runs = TAGGED["PHRASES"], TAGGED["runs"]


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.grayzone", runs()[0], question=QUESTION, labeler="first") as project:
        yield project


def marks(project, row):
    answers = Labels.of(project).answers()
    assert answers.marks[row].tolist() == answers.marks_of(row)
    return answers.written(answers.marks_of(row))


def test_a_list_is_one_undo_step_and_an_empty_one_is_a_reading(project):
    project.label(0, ["rude", "late"])
    project.label(1, [])
    assert [each.name for each in project.classes] == ["rude", "late"]
    assert (marks(project, 0), marks(project, 1), marks(project, 2)) == ("rude;late", "none", "?rude;?late")
    assert Labels.of(project).answers().counts == [1, 1, 1]
    assert project.undo() and project.undo()
    assert not project.classes and not Labels.of(project).answers().read.any()


def test_rows_that_were_read_before_a_tag_are_unread_for_it(project):
    project.label(0, [])
    project.label(1, ["rude"])
    project.label(2, "late; RUDE")
    assert [marks(project, row) for row in range(3)] == ["?rude;?late", "rude;?late", "rude;late"]
    assert Labels.of(project).answers().read[:3].tolist() == [False, False, True]
    assert set(project.suggest(299)[-2:]) == {0, 1}


def test_kept_tags_say_yes_to_their_rows_and_nothing_else(project):
    project.label(0, ["rude"])
    Rubrics.of(project).keep_tags({"late": ("Ships late.", [0, 1]), "wrong price": ("", [1])})
    assert [marks(project, row) for row in (0, 1)] == ["rude;late;?wrong price", "late;wrong price;?rude"]
    project.undo()
    assert marks(project, 0) == "rude"


def test_a_merged_tag_is_lacking_only_where_both_were(project):
    project.label(0, ["rude"])
    project.label(1, [])
    project.label(2, ["curt"])
    project.label(3, [])
    project.merge_class("curt", "rude")
    project.label(4, [])
    assert [marks(project, row) for row in range(5)] == ["rude", "?rude", "rude", "none", "none"]
    project.delete_class("rude")
    assert marks(project, 0) == "none"


def test_tags_given_in_bulk_add_up_and_spare_rows_that_were_read(project):
    project.label(0, ["rude", "late"])
    labels = Labels.of(project)
    assert (labels.mark([0, 1, 2], "rude"), labels.mark([2, 3], "late")) == (2, 2)
    assert [marks(project, row) for row in range(1, 4)] == ["rude;?late", "rude;late", "late;?rude"]
    assert project.unlabel(range(4), overwrite=False) == 3


def test_each_tag_goes_by_its_own_majority(project):
    project.add_class("rude")
    project.add_class("late")
    for name, tags in ("first", ["rude"]), ("second", ["rude", "late"]):
        project.labeler = name
        project.label(0, tags)
    assert marks(project, 0) == "rude;?late" and Labels.of(project).answers().tied[0]
    project.label(5, ["late"])
    assert Labels.of(project).answers().tied[0]
    project.labeler = "third"
    project.label(0, ["late"])
    with Project.open(project.path) as reopened:
        assert marks(project, 0) == marks(reopened, 0) == "late"


@pytest.mark.parametrize("name", ["none", "a;b", "?a", '["a"]'])
def test_a_tag_has_a_name_that_a_list_can_hold(project, name):
    with pytest.raises(GrayzoneError, match="A tag cannot"):
        project.add_class(name)


@pytest.mark.parametrize("answer", [None, 3, "", [1], float("nan")])
def test_an_answer_is_a_list_of_names(project, answer):
    with pytest.raises(GrayzoneError, match="list of names"):
        project.label(0, answer)


def test_one_audit_gives_each_tag_a_rate_even_if_tags_come_on_the_way(project):
    truth = runs()[1]
    served = set()
    for row in project.auditing(most=100, seed=0):
        project.label(row, truth[row])
        served.add(row)
    rates = project.rates(together=["rude", "late"]).set_index("label")
    assert len(served) == 100 and rates.corrected.all() and (rates.high - rates.low).max() < 0.2
    for label, line in rates.iterrows():
        assert line.low <= np.mean([bool(set(label.split(" or ")) & set(own)) for own in truth]) <= line.high
    assert len(project.ranking("model", of="rude")) == 2
    assert len(project.difference("model", "a", "b", over="prompts")) == 3
    labels = Predictions.of(project).row_labels()
    right = [set(labels.name_of(row).split(";")) - {"none"} == set(own) for row, own in enumerate(truth)]
    assert np.mean(right) > 0.85

    project.add_class("new")
    later = project.rates().set_index("label")
    assert later.corrected.to_dict() == dict.fromkeys(PHRASES, True) | {"new": False}
    assert (later.low["new"], later.high["new"]) == (0, 1) and later.rate["rude"] == rates.rate["rude"]


def test_a_new_definition_outdates_only_its_own_tag(project):
    truth = runs()[1]
    for name in PHRASES:
        project.add_class(name, definition="As named.")
    for row in project.auditing(most=40, seed=0):
        project.label(row, truth[row])
    project.edit_class("late", definition="Later than promised.")
    assert len(project.outdated_labels()) == 40
    assert project.rates().corrected.tolist() == [True, False, True]


def test_refusals_name_their_cause(project, tmp_path):
    with pytest.raises(GrayzoneError, match="has no tags"):
        project.ranking("model", of="none")
    project.label(0, ["rude"])
    project.add_class("late")
    with pytest.raises(GrayzoneError, match="unread for some tags"):
        project.pin_example(0)
    frame = pd.DataFrame({"prompt": "Hi", "response": ["Yes", "No"], "model": ["a", "b"]})
    with Project.create(tmp_path / "two.grayzone", frame) as two, pytest.raises(GrayzoneError, match="Pairs"):
        two.pair_up(tmp_path / "pairs.grayzone", question=QUESTION)


def test_tags_that_have_only_yeses_do_not_spread_over_the_project(project):
    truth = runs()[1]
    rude, late = ([row for row, own in enumerate(truth) if own == [tag]] for tag in ("rude", "late"))
    Rubrics.of(project).keep_tags({"rude": ("", rude[:12]), "late": ("", late[:2])})
    assert 12 <= len(project.find("label:rude")) < 150
