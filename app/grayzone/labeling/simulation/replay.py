"""Replaying the queue and the model against known answers, which they see only as labels."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.semi_supervised import LabelSpreading

from grayzone.arrays import Floats, Ints
from grayzone.labeling import queue
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.prediction import MEMBERS, PASSAGES, Prediction, fit
from grayzone.labeling.model.tag_prediction import TagPrediction
from grayzone.labeling.model.value_prediction import ValuePrediction
from grayzone.store.kinds import CLASSES, QuestionKind
from grayzone.store.tags import UNREAD

BLEND, PLAIN_RECIPE = "Blend", "Plain recipe"
METHODS = (PLAIN_RECIPE, *MEMBERS, PASSAGES, BLEND)
# The figure of a scale.
ERROR = "mean_absolute_error"
_LABELS_PER_ROUND = 5
_PLAIN_NEIGHBORS = 10


def replay(
    evidence: Evidence,
    truth: Ints,
    names: Sequence[str],
    budgets: Sequence[int],
    kind: QuestionKind = CLASSES,
) -> Iterator[tuple[int, str, Ints]]:
    """Yield (budget, method, exported labels). The blend's members are scored on the blend's queue."""

    def refit() -> Prediction | ValuePrediction:
        if kind.values is None:
            return fit(evidence, labels, names)
        return ValuePrediction.of(evidence, kind, (labels[:, None] == np.arange(len(names))).astype(float))

    labels = np.full(len(truth), -1)
    prediction = refit()
    for budget in budgets:
        while (missing := budget - int((labels >= 0).sum())) > 0:
            rows = queue.suggest(evidence, prediction, labels, min(missing, _LABELS_PER_ROUND))
            labels[rows] = truth[rows]
            prediction = refit()
        for method, probabilities in {**prediction.opinions(), BLEND: prediction.probabilities}.items():
            yield budget, method, np.where(labels >= 0, labels, BarePrediction(probabilities, kind=kind).best)


def replay_tags(
    plain: Evidence, aided: Sequence[Evidence], truth: Ints, budgets: Sequence[int]
) -> Iterator[tuple[int, str, Ints]]:
    """Yield (budget, method, exported marks) of one queue for all tags. `truth` is (n_rows, n_tags) marks."""
    marks, is_read = np.full(truth.shape, UNREAD), np.zeros(len(truth), dtype=bool)
    prediction = TagPrediction.of(plain, aided, marks)
    for budget in budgets:
        while (missing := budget - int(is_read.sum())) > 0:
            rows = queue.suggest(plain, prediction, is_read - 1, min(missing, _LABELS_PER_ROUND))
            marks[rows], is_read[rows] = truth[rows], True
            prediction = TagPrediction.of(plain, aided, marks)
        yield budget, BLEND, prediction.marks_beside(marks)


def replay_plain_recipe(
    topic: Floats, truth: Ints, budgets: Sequence[int]
) -> Iterator[tuple[int, str, Ints]]:
    """Label spreading on each row's sentence embedding, from the first rows: shuffle them beforehand."""
    for budget in budgets:
        labels = np.where(np.arange(len(truth)) < budget, truth, -1)
        spreading = LabelSpreading("knn", n_neighbors=min(_PLAIN_NEIGHBORS, len(truth)), max_iter=200)
        yield budget, PLAIN_RECIPE, np.where(labels >= 0, labels, spreading.fit(topic, labels).transduction_)
