"""How far two sets of ratings go together: rank correlation, and their mean difference."""

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.stats.intervals import Estimate, Z, effective_size


def rank_correlation(first: Floats, second: Floats, weights: Floats, draws: Ints) -> Estimate | None:
    """Return Spearman's correlation, or None unless both vary. Rows with one number in `draws` are one draw.

    The interval is Bonett and Wright's, for an unweighted sample of equal precision (Kish).
    """
    if not len(first) or not np.ptp(first) or not np.ptp(second):
        return None
    spread = np.cov(mid_ranks(first, weights), mid_ranks(second, weights), aweights=weights, ddof=0)
    value = float(np.clip(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]), -1, 1))
    if (size := effective_size(weights, draws)) <= 3:
        return Estimate(value, -1, 1)
    # One more row's worth of no correlation keeps a perfect one on few rows from looking certain.
    center, margin = np.arctanh(value * size / (size + 1)), Z * np.sqrt((1 + value**2 / 2) / (size - 3))
    low, high = np.tanh([center - margin, center + margin]).tolist()
    return Estimate(value, min(low, value), max(high, value))


def mean_difference(differences: Floats, weights: Floats, draws: Ints, most: float) -> Estimate:
    """Return the mean of one or more differences between ratings, which lie within `most` steps of 0."""
    from scipy.stats import t

    mean, size = float(np.average(differences, weights=weights)), effective_size(weights, draws)
    if size < 2:
        return Estimate(mean, -most, most)
    deviations = np.bincount(draws, weights * (differences - mean)) / weights.sum()
    # One more row that is a step off keeps equal differences on few rows from looking certain.
    margin = t.ppf(0.975, size - 1) * np.sqrt(deviations @ deviations * size / (size - 1) + 1 / size**2)
    return Estimate(mean, max(mean - float(margin), -most), min(mean + float(margin), most))


def mid_ranks(values: Floats, weights: Floats) -> Floats:
    """Return the share of the weight that lies below each value, with equal values as half."""
    places = np.unique(values, return_inverse=True)[1]
    shares = np.bincount(places, weights) / weights.sum()
    return np.asarray((np.cumsum(shares) - shares / 2)[places])
