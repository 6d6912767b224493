"""The blend of propagation, Naive Bayes and a linear model."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.evidence import Evidence
from grayzone.maps.phrases import join_tokens

_SHARES = {"Propagation": 0.2, "Naive Bayes": 0.1, "Linear model": 0.7}


@dataclass(frozen=True)
class Prediction:
    """The model's opinion of every row, labeled ones included."""

    probabilities: Floats
    best: Ints
    uncertainty: Floats
    opinions: dict[str, Floats]
    _evidence: Evidence
    _phrase_weights: Floats | None

    def weighed_phrases(self, row: int, count: int = 6) -> list[tuple[str, int, float]]:
        """(phrase, class it speaks for, weight), heaviest first."""
        if self._phrase_weights is None:
            return []
        table = self._evidence.phrases
        held = table.presence[self._evidence.point_of_row[row]].indices
        weights = self._phrase_weights[:, held]
        heaviest = np.argsort(-weights.max(axis=0))[:count]
        return [
            (
                join_tokens(table.phrases[held[i]].split()),
                int(weights[:, i].argmax()),
                float(weights[:, i].max()),
            )
            for i in heaviest
        ]


def fit(evidence: Evidence, labels: Ints, class_count: int, bulk: Bools | None = None) -> Prediction:
    """`labels` is (n_rows,), -1 where there is none."""
    rows = np.flatnonzero(labels >= 0)
    points, classes = evidence.point_of_row[rows], np.unique(labels[rows])
    weights = np.ones(len(rows)) if bulk is None else np.where(bulk[rows], 0.1, 1)
    seeds = np.zeros((len(evidence.behavior), class_count))
    np.add.at(seeds, (points, labels[rows]), weights)
    opinions: dict[str, Floats] = {name: np.zeros_like(seeds) for name in _SHARES}
    phrase_weights = None
    spread = seeds
    if len(classes) > 1:
        for _ in range(20):
            spread = seeds + 0.8 * evidence.graph @ spread / np.maximum(evidence.graph.sum(axis=1).A, 1e-9)
        bayes = MultinomialNB(alpha=0.3).fit(evidence.phrases.presence[points], labels[rows], weights)
        opinions["Naive Bayes"][:, classes] = bayes.predict_proba(evidence.phrases.presence)
        phrase_weights = np.zeros((class_count, bayes.n_features_in_))
        phrase_weights[classes] = bayes.feature_log_prob_ - bayes.feature_log_prob_.mean(axis=0)
        linear = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
        linear.fit(evidence.features[points], labels[rows], weights)
        opinions["Linear model"][:, classes] = linear.predict_proba(evidence.features)
    opinions["Propagation"] = _as_shares(spread)
    opinions = {name: opinion[evidence.point_of_row] for name, opinion in opinions.items()}
    blend = _as_shares(np.sum([share * opinions[name] for name, share in _SHARES.items()], axis=0))
    padded = np.hstack([np.zeros((len(labels), 2)), blend])
    ranked = np.sort(padded, axis=1)
    best = np.maximum(padded.argmax(axis=1) - 2, -1)
    return Prediction(blend, best, 1 - ranked[:, -1] + ranked[:, -2], opinions, evidence, phrase_weights)


def _as_shares(masses: Floats) -> Floats:
    totals = masses.sum(axis=1, keepdims=True)
    return masses / np.where(totals > 0, totals, 1)
