"""Turns the members' scores into calibrated probabilities, by how well they predict held-out labels."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_softmax

from grayzone.arrays import Floats
from grayzone.labeling.model.examples import Examples

# Mass this small is a faint echo, which should not count like the word of a near neighbor.
_FAINT_MASS = 0.05

# The prior on the strengths, in the order of `MemberScores`. The lower bounds give every member a say.
_USUAL_STRENGTHS = np.array([0.3, 0.1, 5.0, 0.0])
_SPREADS = np.array([0.2, 0.1, 2.0, 0.5])
_LEAST_STRENGTHS = np.array([0.05, 0.02, 0.2, -1])

_MOST_SELECTION = 3.0
_MIDDLING_CONFIDENCE = 0.67


class MemberScores(NamedTuple):
    """What each member makes of some rows. All are (n, n_classes)."""

    arrived: Floats
    bayes: Floats
    linear: Floats
    class_masses: Floats
    """The weight of each class's labels."""

    def terms(self) -> Floats:
        """(4, n, n_classes), on the scale of log probabilities."""
        arrived, masses = np.log(self.arrived + _FAINT_MASS), np.log(self.class_masses + 1)
        return np.array([arrived, self.bayes, self.linear, masses])


@dataclass(frozen=True)
class Blend:
    """A product of the members' opinions, hedged with the classes' shares of the labels."""

    strengths: Floats
    trust: float = 1.0
    """The probability that the text predicts the labels at all."""

    def probabilities(self, scores: MemberScores) -> Floats:
        """(n, n_classes); zero for a class without labels."""
        logits = np.tensordot(self.strengths, scores.terms(), 1)
        shares = as_shares(np.exp(logits - logits.max(axis=1, keepdims=True)) * (scores.class_masses > 0))
        return self.trust * shares + (1 - self.trust) * as_shares(scores.class_masses)

    def linear_alone(self, scores: MemberScores) -> Floats:
        """The probabilities with the other two members silenced."""
        return replace(self, strengths=self.strengths * [0, 0, 1, 1]).probabilities(scores)


def fit_blend(scores: MemberScores, held_out: MemberScores, examples: Examples, support: float) -> Blend:
    """`scores` are of all rows and `held_out` of the examples; `support` is the views' log Bayes factor."""
    strengths, trust = _fit_strengths(held_out, examples), float(expit(support))
    # The queue serves close calls, and strengths fitted to those understate an otherwise easy task.
    # Labels picked at random are as clear as any row, and need no correction.
    selection = np.clip(_mean_lead(scores.linear) / _mean_lead(held_out.linear), 1, _MOST_SELECTION)
    ease = max(0, Blend(strengths).probabilities(scores).max(axis=1).mean() - _MIDDLING_CONFIDENCE)
    return Blend(strengths * selection ** (2 * ease * trust), trust)


def as_shares(masses: Floats) -> Floats:
    """Rows scaled to sum to one, unless they are all zero."""
    totals = masses.sum(axis=1, keepdims=True)
    return masses / np.where(totals > 0, totals, 1)


def _fit_strengths(held_out: MemberScores, examples: Examples) -> Floats:
    """The multiplier of each term that makes the held-out labels likeliest, under a Gaussian prior."""
    # Nothing could have predicted the only label of a class.
    usable = np.bincount(examples.classes)[examples.classes] > 1
    terms, masses = held_out.terms()[:, usable], examples.masses[usable]

    def cost(deviations: Floats) -> tuple[float, Floats]:
        logs = log_softmax(np.tensordot(_USUAL_STRENGTHS + deviations * _SPREADS, terms, 1), axis=1)
        excess = np.exp(logs) * masses.sum(axis=1, keepdims=True) - masses
        value = deviations @ deviations / 2 - np.vdot(logs, masses)
        return float(value), deviations + np.tensordot(terms, excess, 2) * _SPREADS

    bounds = Bounds((_LEAST_STRENGTHS - _USUAL_STRENGTHS) / _SPREADS)
    found = minimize(cost, np.zeros(len(_SPREADS)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5)
    return np.asarray(_USUAL_STRENGTHS + found.x * _SPREADS)


def _mean_lead(linear: Floats) -> float:
    return float(np.diff(np.partition(linear, -2, axis=1)[:, -2:]).mean()) + 1e-9
