"""Replaying the queue and the model against known answers, which they see only as labels."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.semi_supervised import LabelSpreading

from grayzone.arrays import Floats, Ints
from grayzone.labeling import queue
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.prediction import MEMBERS, PASSAGES, fit

BLEND, PLAIN_RECIPE = "Blend", "Plain recipe"
METHODS = (PLAIN_RECIPE, *MEMBERS, PASSAGES, BLEND)
_LABELS_PER_ROUND = 5
_PLAIN_NEIGHBORS = 10


def replay(
    evidence: Evidence, truth: Ints, names: Sequence[str], budgets: Sequence[int]
) -> Iterator[tuple[int, str, Ints]]:
    """Yield (budget, method, exported labels). The blend's members are scored on the blend's queue."""
    labels = np.full(len(truth), -1)
    prediction = fit(evidence, labels, names)
    for budget in budgets:
        while (missing := budget - int((labels >= 0).sum())) > 0:
            rows = queue.suggest(evidence, prediction, labels, min(missing, _LABELS_PER_ROUND))
            labels[rows] = truth[rows]
            prediction = fit(evidence, labels, names)
        for method, probabilities in {**prediction.opinions(), BLEND: prediction.probabilities}.items():
            best = np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)
            yield budget, method, np.where(labels >= 0, labels, best)


def replay_plain_recipe(
    topic: Floats, truth: Ints, budgets: Sequence[int]
) -> Iterator[tuple[int, str, Ints]]:
    """Label spreading on each row's sentence embedding, from the first rows: shuffle them beforehand."""
    for budget in budgets:
        labels = np.where(np.arange(len(truth)) < budget, truth, -1)
        spreading = LabelSpreading("knn", n_neighbors=min(_PLAIN_NEIGHBORS, len(truth)), max_iter=200)
        yield budget, PLAIN_RECIPE, np.where(labels >= 0, labels, spreading.fit(topic, labels).transduction_)
