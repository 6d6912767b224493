"""Multinomial logistic regression on a few terms, under a Gaussian prior that can drop groups of them."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from grayzone.arrays import Floats, Ints

_MOST_STEPS = 25
_SETTLED = 1e-3


class Prior(NamedTuple):
    """A Gaussian prior on the weights. Its fields are (n_terms,)."""

    means: Floats
    spreads: Floats

    def scaled(self, shares: Floats) -> "Prior":
        """Return the prior for terms that count only with these probabilities."""
        return Prior(self.means * shares, self.spreads * np.sqrt(shares))


class Fit(NamedTuple):
    """The likeliest weights. Near them, the log likelihood of `w` is `slope @ w - w @ curvature @ w / 2`."""

    weights: Floats
    slope: Floats
    curvature: Floats
    log_marginal: float
    """How likely the labels are under the fit's own prior, by Laplace's method."""

    def log_evidence(self, prior: Prior) -> float:
        """Return how likely the labels are under any prior, up to a constant."""
        means, spreads = prior
        pull = spreads * (self.slope - self.curvature @ means)
        shift, log_determinant = _solve(self.curvature, spreads, pull)
        at_means = self.slope @ means - means @ self.curvature @ means / 2
        return float(at_means + (pull @ shift - log_determinant) / 2)


def fit_logistic(terms: Floats, masses: Floats, prior: Prior) -> Fit:
    """Fit a logistic regression by Newton's method.

    `terms` is (n, n_classes, n_terms), and `masses` (n, n_classes) has the labels.
    """
    means, spreads = prior
    flat, totals = terms.reshape(-1, len(means)), masses.sum(axis=1, keepdims=True)

    def cost(deviations: Floats) -> tuple[float, Floats]:
        logits = (flat @ (means + spreads * deviations)).reshape(masses.shape)
        logits -= logits.max(axis=1, keepdims=True)
        logs = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return float(deviations @ deviations / 2 - np.vdot(logs, masses)), np.exp(logs)

    deviations = np.zeros(len(means))
    value, shares = cost(deviations)
    for _ in range(_MOST_STEPS):
        weights, expected = means + spreads * deviations, (shares[:, None] @ terms)[:, 0]
        gradient = (masses - shares * totals).ravel() @ flat
        curvature = (flat.T * (shares * totals).ravel()) @ flat - expected.T @ (expected * totals)
        pull = spreads * gradient - deviations
        step, log_determinant = _solve(curvature, spreads, pull)
        if pull @ step < _SETTLED:
            break
        while (tried := cost(deviations + step))[0] > value:
            step /= 2
        deviations, (value, shares) = deviations + step, tried
    return Fit(weights, gradient + curvature @ weights, curvature, -value - log_determinant / 2)


def chances_of_use(fit: Fit, prior: Prior, group_of_term: Ints, log_odds: Floats) -> Floats:
    """Return the probability that each group of terms says anything, as (n_groups,).

    Terms of group -1 always count. Groups are judged in turn, so that of two that say the same, one stays.
    """
    chances = np.ones(len(log_odds) + 1)
    for group, odds in enumerate(log_odds):
        with_it = fit.log_evidence(prior.scaled(chances[group_of_term]))
        chances[group] = 0
        chances[group] = expit(odds + with_it - fit.log_evidence(prior.scaled(chances[group_of_term])))
    return chances[:-1]


def _solve(curvature: Floats, spreads: Floats, pull: Floats) -> tuple[Floats, float]:
    """Return the posterior's covariance times `pull`, in units of the spreads, and its inverse's log
    determinant.
    """
    factor, solution, _ = lapack.dposv(spreads[:, None] * curvature * spreads + np.eye(len(pull)), pull)
    return solution, 2 * float(np.log(np.diag(factor)).sum())
