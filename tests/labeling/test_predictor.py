import numpy as np

from grayzone.project.mapping import MapCalls
from grayzone.project.predictions import Predictions


def prediction(project):
    return Predictions.of(project).row_labels().prediction


def test_the_model_is_refitted_only_when_the_answers_change(project):
    project.label(0, "yes")
    project.label(2, "no")
    first = prediction(project)
    project.set_note(0, "Notes are no evidence")
    assert prediction(project) is first
    project.label(2, "yes")
    project.label(0, "no")
    assert (first.best[7], prediction(project).best[7]) == (1, 0)


def test_a_question_never_gets_the_predictions_of_another(project):
    project.label(0, "yes")
    project.label(2, "no")
    assert (prediction(project).best >= 0).any()
    project.add_question("honesty")
    assert (prediction(project).best == -1).all()


def test_embeddings_join_the_evidence_when_they_arrive(project):
    project.label(0, "yes")
    project.label(2, "no")
    before, maps = prediction(project), MapCalls.of(project).maps
    vectors = np.eye(4, dtype=np.float32)[np.arange(60) % 4]
    maps.store_embeddings(maps.embedding_model, vectors)
    assert not np.allclose(prediction(project).probabilities, before.probabilities)
