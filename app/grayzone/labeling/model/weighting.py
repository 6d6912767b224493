"""How much each view counts, going by how likely it makes the labels."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from grayzone.arrays import Floats
from grayzone.labeling.model.examples import TrainingSet

INTERCEPT = 1.0
"""Added to every similarity, so that a class can be common or rare everywhere."""

# Weighing is cubic in the examples, so it sees a sample of this size at most.
MOST_TO_WEIGH_VIEWS = 400

_PRIOR_NOISE = 0.2
# Standard deviations of the priors on the logarithms of the weights.
_VIEW_SPREAD = 1.0
_NOISE_SPREAD = 1.0
_EVALUATIONS = 5


@dataclass(frozen=True)
class Weighting:
    """The variances of a Gaussian process: of each view, and of what no view explains."""

    views: Floats
    noise: float = _PRIOR_NOISE
    support: float = 0.0
    """The log of how much likelier the labels are under these weights than if the text said nothing."""
    intercept: float = INTERCEPT

    def covariance(self, similarities: Floats, label_weights: Floats) -> Floats:
        """Return the covariance of the examples' labels, from their (n_views, n, n) similarities.

        A light label is a noisy one.
        """
        covariance = np.tensordot(self.views.astype(np.float32), similarities, 1).astype(np.float64)
        covariance += self.intercept
        covariance[np.diag_indices_from(covariance)] += self.noise / label_weights
        return covariance


def weigh_views(
    similarities: Floats, start: Weighting, examples: TrainingSet, evaluations: int = _EVALUATIONS
) -> Weighting:
    """Maximize the marginal likelihood of the examples' targets, under log-normal priors around `start`."""
    targets = examples.targets - examples.targets.mean(axis=0) * bool(start.intercept)
    prior = np.log([*start.views, start.noise])
    spreads = np.array([*[_VIEW_SPREAD] * len(start.views), _NOISE_SPREAD])
    # One-hot columns sum to one, and a rare class says little: count the independent outputs.
    shares = examples.one_hot.mean(axis=0)
    outputs = max(1.0, 1 / (shares @ shares) - 1)
    # Steps of about equal effect, whatever the number of labels, let a few of them suffice.
    step = 1 / np.sqrt(1 + len(examples) * outputs / 100)

    def weighting_at(shifts: Floats) -> Weighting:
        weights = np.exp(prior + shifts * step)
        return replace(start, views=weights[:-1], noise=float(weights[-1]))

    def cost(shifts: Floats) -> tuple[float, Floats]:
        weighting = weighting_at(shifts)
        precision, log_determinant = invert(weighting.covariance(similarities, examples.weights))
        duals = precision @ targets
        # The overall scale is solved for, so only the ratios of the weights matter.
        misfit = np.vdot(duals, targets) + 1e-9
        slope = (precision - (duals * (len(examples) / misfit)) @ duals.T).astype(np.float32)
        by_view = np.tensordot(similarities, slope, 2) * weighting.views
        by_noise = np.diag(slope) @ (weighting.noise / examples.weights)
        deviations = shifts * step / spreads
        value = outputs * (len(examples) * np.log(misfit) + log_determinant) + deviations @ deviations
        return value / 2, step * (outputs / 2 * np.append(by_view, by_noise) + deviations / spreads)

    bounds = [(-4 / step, 4 / step)] * len(start.views) + [(-1 / step, 6 / step)]
    options = {"maxfun": evaluations, "ftol": 1e-5, "gtol": 0.1}
    found = minimize(cost, np.zeros(len(prior)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    best = weighting_at(found.x)
    return replace(best, support=outputs * _cost_without_views(targets, examples) - found.fun)


def _cost_without_views(targets: Floats, examples: TrainingSet) -> float:
    """Return the negative log likelihood of each output under noise and an intercept alone."""
    weights = examples.weights
    stiffness = 1 + INTERCEPT * weights.sum()
    misfit = weights @ (targets**2).sum(axis=1) - INTERCEPT * ((weights @ targets) ** 2).sum() / stiffness
    return float(len(examples) * np.log(misfit + 1e-9) + np.log(stiffness) - np.log(weights).sum()) / 2


def invert(covariance: Floats) -> tuple[Floats, float]:
    """Return the inverse and log determinant of a positive definite matrix, from one factorization."""
    factor, _ = lapack.dpotrf(covariance, lower=True)
    lower, _ = lapack.dpotri(factor, lower=True)
    inverse = lower + lower.T
    np.fill_diagonal(inverse, np.diag(lower))
    return inverse, 2 * float(np.log(np.diag(factor)).sum())
