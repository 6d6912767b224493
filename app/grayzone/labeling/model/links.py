"""From a row's predicted value to the probability of each class."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from grayzone.arrays import Floats
from grayzone.labeling.model.logistic import Prior, fit_logistic
from grayzone.labeling.model.ratings import axis_of
from grayzone.store.kinds import Pair, QuestionKind

# Before any label, an answer is taken to be this far from its prediction, on an axis from -1 to 1.
_PRIOR_ERROR, _PRIOR_LABELS = 0.45, 3
_MOST_STEPS_WITH_OWN_WEIGHT = 21


@dataclass(frozen=True, eq=False)
class Link:
    """A bell curve over a scale's steps. Labels set its width, and which steps people favor."""

    axis: Floats
    weights: Floats = field(default_factory=lambda: np.zeros(0))

    def fitted(self, scores: Floats, shares: Floats, weights: Floats) -> Self:
        """Fit to examples' (n, n_outputs) left-out scores, by a logistic regression."""
        axis, errors = self.axis, (self.axis - scores) ** 2
        squares = weights @ (shares * errors).sum(axis=1) + _PRIOR_LABELS * _PRIOR_ERROR**2
        precision = (weights.sum() + _PRIOR_LABELS) / squares
        steps = np.eye(len(axis))[: len(axis) * (len(axis) <= _MOST_STEPS_WITH_OWN_WEIGHT)]
        fixed = np.vstack([axis, axis**2, steps])
        varying = [-errors / 2, scores * axis]
        design = np.stack([*varying, *(np.broadcast_to(each, errors.shape) for each in fixed)], axis=2)
        prior = Prior(
            np.array([precision, *[0] * (len(fixed) + 1)]),
            np.array([0.3 * precision, 0.15 * precision, 1, 0.5, *[0.7] * len(steps)]),
        )
        sharpness, slope, *rest = _weights(design, shares * weights[:, None], prior)
        by_class = rest @ fixed - sharpness * axis**2 / 2
        return replace(self, weights=np.append(sharpness + slope, by_class))

    def probabilities(self, scores: Floats) -> Floats:
        return np.asarray(softmax(self.weights[0] * scores * self.axis + self.weights[1:], axis=1))


class PairLink(Link):
    """The odds of A against B go by the value, and those of a tie by a score of its own.

    Each pair is turned so that A leads, since otherwise rounding would depend on the sides.
    """

    def fitted(self, scores: Floats, shares: Floats, weights: Floats) -> Self:
        is_turned = np.where(scores[:, 0] == 0, shares[:, 2] > 0, scores[:, 0] < 0)
        masses = np.where(is_turned[:, None], shares[:, ::-1], shares) * weights[:, None]
        prior = Prior(np.array([2, -1.5, 5]), np.array([0.7, 1.5, 1.5]))
        return replace(self, weights=_weights(self._design(scores), masses, prior))

    def probabilities(self, scores: Floats) -> Floats:
        shares = softmax((self._design(scores) * self.weights).sum(axis=2), axis=1)
        return np.asarray(np.where(scores[:, :1] < 0, shares[:, ::-1], shares))

    def _design(self, scores: Floats) -> Floats:
        is_tie = np.broadcast_to(self.axis == 0, (len(scores), 3))
        return np.dstack([abs(scores[:, :1]) * self.axis, is_tie, scores[:, 1:] * is_tie])


def link_of(kind: QuestionKind) -> Link:
    return (PairLink if isinstance(kind, Pair) else Link)(axis_of(kind))


def _weights(design: Floats, masses: Floats, prior: Prior) -> Floats:
    return fit_logistic(design, masses, prior).weights if len(design) else prior.means
