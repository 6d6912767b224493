import numpy as np
import pytest

from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.labeling.row_labels import RowLabels
from grayzone.store.answers import Answers, LabelClass


def answers(class_ids, labels):
    classes = tuple(LabelClass(n, str(n), "", "#000000") for n in class_ids)
    return Answers(1, classes, np.array(labels), (np.array(labels) >= 0).astype(int))


@pytest.fixture
def row_labels():
    """Its rows are: labeled against the model, sure, torn, and unknown."""
    prediction = BarePrediction(np.array([[0.6, 0.4], [0.9, 0.1], [0.45, 0.55], [0, 0]]))
    return RowLabels(answers([1, 2], [1, -1, -1, -1]), prediction)


def test_a_given_label_beats_the_prediction(row_labels):
    assert row_labels.labels.tolist() == [1, 0, 1, -1]
    assert row_labels.confidence.tolist() == [1, 0.9, 0.55, 0]
    assert row_labels.uncertainty.tolist() == pytest.approx([0, 0.2, 0.9, 1])
    assert row_labels.in_between.tolist() == [False, False, True, False]


def test_a_prediction_outlives_a_new_class_but_not_a_removed_one(row_labels):
    added = row_labels.with_answers(answers([1, 2, 3], [1, 2, -1, -1]))
    assert added.probabilities[1:3].tolist() == [[0, 0, 1], [0.45, 0.55, 0]]
    assert row_labels.with_answers(answers([2], [0, -1, -1, -1])).labels.tolist() == [0, -1, -1, -1]


def test_with_no_classes_everything_is_unknown():
    row_labels = RowLabels(answers([], [-1, -1]))
    assert row_labels.confidence.tolist() == [0, 0]
    assert not row_labels.in_between.any()
