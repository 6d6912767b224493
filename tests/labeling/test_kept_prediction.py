import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.labeling import kept_prediction
from grayzone.project.labels import Labels
from grayzone.project.mapping import MapCalls
from grayzone.project.predictions import Predictions
from grayzone.store.cache import ArrayCache
from grayzone.store.scores import IMPORTED, Score


def kept(path):
    with Project.open(path) as project:
        return Predictions.of(project).kept_row_labels(Labels.of(project).answers()).prediction


def keep(project):
    fitted = Predictions.of(project).row_labels().prediction
    Predictions.of(project).keep_prediction()
    return fitted


@pytest.fixture
def fitted(project):
    project.label(0, "yes")
    project.label(2, "no")
    return keep(project)


def test_reopening_finds_the_very_prediction(project, fitted):
    project.set_note(0, "Notes are no evidence")
    project.label(4, "no")
    project.undo()
    np.testing.assert_array_equal(kept(project.path).probabilities, fitted.probabilities)


def embed(project, name):
    MapCalls.of(project).maps.embed(name, lambda _: lambda points: np.eye(60)[points], lambda *_: None)


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.label(4, "no"),
        lambda project: project.label(0, "no"),
        lambda project: project.label(0, "yes", bulk=True, overwrite=True),
        lambda project: project.undo(),
        lambda project: project.add_question("honesty"),
        lambda project: project.add_files(pd.DataFrame({"response": ["One more."]})),
        lambda project: project.set_reference("id"),
        lambda project: embed(project, "a model"),
    ],
)
def test_it_is_not_shown_once_its_grounds_have_changed(project, fitted, change):
    change(project)
    assert kept(project.path) is None
    Predictions.of(project).keep_prediction()
    assert kept(project.path) is None


def test_other_embeddings_or_opinions_outdate_it(project, fitted):
    scores = project._contents.scores
    grader = scores.add_grader("made up", IMPORTED, "", "", {})
    scores.put(grader, [Score(row, row % 7) for row in range(30)])
    project.graders.inform("made up")
    embed(project, "a model")
    for change in (lambda: scores.put(grader, [Score(31, 1)]), lambda: embed(project, "another")):
        keep(project)
        assert kept(project.path) is not None
        change()
        assert kept(project.path) is None


def test_another_release_does_not_show_it(project, fitted, monkeypatch):
    monkeypatch.setattr(kept_prediction, "_code_digest", lambda: "other code")
    assert kept(project.path) is None


@pytest.mark.parametrize("damage", [lambda p: p[:-1], lambda p: p * np.nan, lambda p: p.astype(str)])
def test_a_damaged_one_is_replaced(project, fitted, damage):
    cache = ArrayCache(project._database)
    cache.store("prediction", *cache.recipes("prediction"), damage(fitted.probabilities))
    assert kept(project.path) is None
    keep(project)
    assert kept(project.path) is not None
