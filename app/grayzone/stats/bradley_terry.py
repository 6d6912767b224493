"""Bradley and Terry's strengths, from how often each two players met and how much each won in all."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from grayzone.arrays import Floats

# Keeps the strength of a player that never lost finite, and is too weak to move any other.
_RIDGE = 1e-4


class Strengths(NamedTuple):
    """Log strengths that add up to 0, and how far each moves with each player's wins (n, n)."""

    values: Floats
    slopes: Floats


def fit_strengths(meetings: Floats, wins: Floats) -> Strengths:
    """Return the most likely strengths. `meetings` is symmetric, and connects all players."""
    wins = wins + (meetings.sum() / 2 - wins.sum()) * meetings.sum(axis=1) / meetings.sum()

    def loss(x: Floats) -> tuple[float, Floats]:
        total = (meetings * np.logaddexp(x[:, None], x)).sum() / 2 - wins @ x + _RIDGE * x @ x / 2
        return total, (meetings * expit(x[:, None] - x)).sum(axis=1) - wins + _RIDGE * x

    def curvature(x: Floats) -> Floats:
        chances = expit(x[:, None] - x)
        return laplacian(meetings * chances * (1 - chances)) + _RIDGE * np.eye(len(x))

    found = minimize(loss, np.zeros(len(wins)), jac=True, hess=curvature, method="trust-exact", tol=1e-8).x
    centering = np.eye(len(wins)) - 1 / len(wins)
    return Strengths(centering @ found, centering @ np.linalg.solve(curvature(found), centering))


def laplacian(weights: Floats) -> Floats:
    """Return the covariance of players' wins from each matchup's variance: one's win is the other's loss."""
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)
