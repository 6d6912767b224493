"""Turns the members' scores into calibrated probabilities, by how well they predict held-out labels."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_softmax

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.examples import TrainingSet
from grayzone.maps.parallel import in_parts

# Mass this small is a faint echo, which should not count like the word of a near neighbor.
_FAINT_MASS = 0.05

# The prior on the strengths, in the order of `MemberScores`. The lower bounds give the first three
# members a say, while passages must earn theirs.
_USUAL_STRENGTHS = np.array([0.3, 0.1, 5.0, 0.0, 0.0])
_SPREADS = np.array([0.2, 0.1, 2.0, 0.5, 0.5])
_LEAST_STRENGTHS = np.array([0.05, 0.02, 0.2, -1, 0])

_MOST_SELECTION = 3.0
_MIDDLING_CONFIDENCE = 0.67


class MemberScores(NamedTuple):
    """What each member makes of some rows. All are (n, n_classes)."""

    arrived: Floats
    bayes: Floats
    linear: Floats
    class_masses: Floats
    """The weight of each class's labels."""
    telling: Floats | None = None
    """None without passages."""

    def take(self, rows: Ints | slice) -> "MemberScores":
        arrived, bayes, linear, masses = (each[rows] for each in self[:4])
        return MemberScores(
            arrived, bayes, linear, masses, None if self.telling is None else self.telling[rows]
        )

    def terms(self) -> Floats:
        """Return the (4 or 5, n_classes, n) terms, as log probabilities.

        Numpy would be slow along a short last axis.
        """
        members = [self.arrived, self.bayes, self.linear, self.class_masses, self.telling]
        terms = np.array([each.T for each in members if each is not None], dtype=np.float64, order="C")
        terms[0], terms[3] = np.log(terms[0] + _FAINT_MASS), np.log(terms[3] + 1)
        return terms


@dataclass(frozen=True)
class Blend:
    """A product of the members' opinions, hedged with the classes' shares of the labels."""

    strengths: Floats
    trust: float = 1.0
    """The probability that the text predicts the labels at all."""

    def probabilities(self, scores: MemberScores) -> Floats:
        """Return the (n, n_classes) probabilities, which are zero for a class without labels."""
        blended = np.empty(scores.linear.shape[::-1]).T

        def blend(part: slice) -> None:
            own = scores.take(part)
            # All but held-out rows have the same masses.
            masses = own.class_masses[: None if own.class_masses.strides[0] else 1]
            members = (
                np.log(own.arrived + _FAINT_MASS),
                own.bayes,
                own.linear,
                np.log(masses + 1),
                own.telling,
            )
            logits = np.zeros_like(blended[part], order="F")
            for strength, term in zip(self.strengths.tolist(), members, strict=False):
                logits += strength * term
            logits -= logits.max(axis=1, keepdims=True)
            np.exp(logits, out=logits)
            logits *= masses > 0
            logits *= self.trust / logits.sum(axis=1, keepdims=True).clip(1e-300)
            np.add(logits, (1 - self.trust) * as_shares(masses), out=blended[part])

        in_parts(blend, len(blended))
        return blended

    def linear_alone(self, scores: MemberScores) -> Floats:
        """Return the probabilities with the other members silenced."""
        return replace(self, strengths=self.strengths[:4] * [0, 0, 1, 1]).probabilities(
            scores._replace(telling=None)
        )


def fit_blend(scores: MemberScores, held_out: MemberScores, examples: TrainingSet, support: float) -> Blend:
    """Fit the members' strengths.

    `scores` are of a sample of rows, `held_out` of the examples. `support` is the views' log Bayes factor.
    """
    if held_out.telling is not None:
        # The views are blind to one sentence among thousands, so they cannot rule out that the text tells.
        support = max(support, _support_of_passages(held_out.telling, held_out.class_masses, examples))
    strengths, trust = _fit_strengths(held_out, examples), float(expit(support))
    # The queue serves close calls, and strengths fitted to those understate an otherwise easy task.
    # Labels picked at random are as clear as any row, and need no correction.
    selection = np.clip(_mean_lead(scores.linear) / _mean_lead(held_out.linear), 1, _MOST_SELECTION)
    ease = max(0, Blend(strengths).probabilities(scores).max(axis=1).mean() - _MIDDLING_CONFIDENCE)
    return Blend(strengths * selection ** (2 * ease * trust), trust)


def as_shares(masses: Floats) -> Floats:
    """Scale rows to sum to one, unless they are all zero."""
    totals = masses.sum(axis=1, keepdims=True)
    return masses / np.where(totals > 0, totals, 1)


def _support_of_passages(telling: Floats, class_masses: Floats, examples: TrainingSet) -> float:
    """Return the log of how much likelier passages make the held-out labels than the classes' shares do."""
    shares = np.log(class_masses + 1)
    return float(
        np.vdot(log_softmax(shares + telling, axis=1) - log_softmax(shares, axis=1), examples.masses)
    )


def _fit_strengths(held_out: MemberScores, examples: TrainingSet) -> Floats:
    """Return the multiplier of each term that makes the held-out labels likeliest, under a Gaussian prior."""
    # Nothing could have predicted the only label of a class.
    usable = np.bincount(examples.classes)[examples.classes] > 1
    terms, masses = held_out.terms().transpose(0, 2, 1)[:, usable], examples.masses[usable]
    usual, spreads, least = (each[: len(terms)] for each in (_USUAL_STRENGTHS, _SPREADS, _LEAST_STRENGTHS))
    flat = terms.reshape(len(terms), -1)

    def cost(deviations: Floats) -> tuple[float, Floats]:
        logs = ((usual + deviations * spreads) @ flat).reshape(masses.shape)
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        excess = np.exp(logs) * masses.sum(axis=1, keepdims=True) - masses
        value = deviations @ deviations / 2 - np.vdot(logs, masses)
        return float(value), deviations + flat @ excess.ravel() * spreads

    bounds = Bounds((least - usual) / spreads)
    found = minimize(cost, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5)
    return np.asarray(usual + found.x * spreads)


def _mean_lead(linear: Floats) -> float:
    return float(np.diff(np.partition(linear, -2, axis=1)[:, -2:]).mean()) + 1e-9
