"""Graders over several audits: which opinions the model may use, and when their errors have changed."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.grading.drift import FALSE_ALARMS, Drift
from grayzone.project.grader_views import GraderViews
from grayzone.project.predictions import Predictions
from grayzone.store.scores import IMPORTED, Score

SIZE = 100


def week(number, wrong=0.0, answers=("no", "yes")):
    random = np.random.default_rng(number)
    truth = random.integers(2, size=SIZE)
    judged = truth ^ (random.random(SIZE) < wrong)
    texts = [f"Reply {number} {at}" for at in range(SIZE)]
    names = np.array(answers)
    return pd.DataFrame({"response": texts, "truth": names[truth], "judge": names[judged], "week": number})


def read(project, rows):
    for row in rows:
        project.label(row, project.responses[row].cells["truth"])
    return rows


@pytest.fixture
def weeks(tmp_path):
    with Project.create(tmp_path / "p.grayzone", pd.concat([week(0), week(1)])) as project:
        yield project


def grading(project):
    """Return a call that has a new grader read some rows, and says on which the model may use it."""
    scores, question = project._contents.scores, project._question.id
    grader = scores.add_grader("late", IMPORTED, "", "", {}, question)
    scores.set_informs(grader, question, True)

    def grade(rows):
        scores.put(grader, [Score(row, 0.5) for row in rows])
        return {
            int(row) for x in Predictions.of(project).aids().opinions for row in np.flatnonzero(x.present)
        }

    return grade


@pytest.mark.parametrize("how", [{"rows": range(SIZE, 2 * SIZE)}, {"by": "week"}])
def test_a_later_grader_need_only_read_its_own_week(weeks, how):
    old = weeks.audit(10, rows=range(SIZE), seed=0)
    grade, new = grading(weeks), weeks.audit(10, seed=0, **how)
    assert grade(old + new) == set()
    assert grade(range(SIZE, 2 * SIZE)) == set(range(SIZE, 2 * SIZE))
    assert len(grade(range(SIZE))) == 2 * SIZE


def test_a_later_audit_does_not_let_in_opinions_on_an_earlier_ones_rows_alone(weeks):
    grade = grading(weeks)
    assert grade(weeks.audit(10, rows=range(SIZE), seed=0)) == set()
    weeks.audit(10, seed=0)
    assert grade(range(SIZE)) == set()


@pytest.mark.parametrize(
    ("question", "answers", "said"),
    [
        ("Is it?", ("no", "yes"), "judge have changed: it is wrong on"),
        ("scale 1-5: Good?", ("1", "4"), "judge have changed: it is off by"),
        ("tags: Faults", ("x", "y"), "judge about “x” have changed"),
    ],
)
def test_a_change_in_a_graders_errors_is_told(tmp_path, question, answers, said):
    first = week(0, 0.05, answers)
    with Project.create(tmp_path / "p.grayzone", first, question=question, graders=["judge"]) as project:
        for name in () if "scale" in question else answers:
            project.add_class(name)
        for number, wrong in enumerate([0.05, 0.5], 1):
            read(project, project.audit(50, seed=0))
            assert GraderViews.of(project).drifts() == []
            project.add_files(week(number, wrong, answers))
        read(project, project.audit(50, seed=0))
        sentence = GraderViews.of(project).drifts()[0]
        assert said in sentence and sentence in str(GraderViews.of(project).reports()[0])
        assert sentence in project.graders.table().attrs["remarks"] and sentence in project.report().caveat
        assert "changed" not in project.report(rows=project.find("week:0")).caveat


def alarms(before, now, earlier_rows, runs=1000):
    """Return how often a change is told, where doubtful rows are drawn more often and hold more errors."""
    random, told, count = np.random.default_rng(0), 0, earlier_rows + 60
    for _ in range(runs):
        is_doubtful = random.random(count) < 0.5
        chances = np.where(np.arange(count) < 60, now, before) * np.where(is_doubtful, 2, 0.75)
        errors = (random.random(count) < chances) * 1.0
        own = SimpleNamespace(comparable=np.ones(count, dtype=bool), errors=errors.__getitem__)
        told += bool(Drift.of(own, np.where(is_doubtful, 1.0, 4.0), np.arange(60), None, FALSE_ALARMS))
    return told / runs


@pytest.mark.parametrize("earlier_rows", [60, 600])
def test_false_alarms_are_few_and_a_large_change_is_found(earlier_rows):
    assert max(alarms(rate, rate, earlier_rows) for rate in (0.02, 0.1, 0.3)) <= FALSE_ALARMS
    assert alarms(0.1, 0.45, earlier_rows, 200) > 0.8
