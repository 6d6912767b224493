"""Shares of right answers where every person meets the same items, and both are samples."""

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.intervals import Estimate, Z


def crossed_share(right: Bools, people: Ints, items: Ints) -> Estimate:
    """Estimate the share of right answers, with Korn and Graubard's interval.

    That is the exact interval for the number of independent answers that would be as precise.
    """
    from scipy.stats import beta

    share, count = float(right.mean()), len(right)
    margin = _margin((right - share) / count, people, items)
    size = min(count, Z**2 * share * (1 - share) / margin**2) if margin else len(np.unique(items))
    hits, misses = share * size, (1 - share) * size
    low = float(beta.ppf(0.025, hits, misses + 1)) if hits else 0.0
    high = float(beta.ppf(0.975, hits + 1, misses)) if misses else 1.0
    return Estimate(share, low, high)


def crossed_difference(right: Bools, second: Bools, people: Ints, items: Ints) -> Estimate:
    """Estimate the share among the `second` answers minus that among the others, paired by person."""
    parts, independent, difference = np.zeros(len(right)), 0.0, 0.0
    for own, sign in ((second, 1), (~second, -1)):
        share, count = right[own].mean(), own.sum()
        parts[own] = sign * (right[own] - share) / count
        difference += sign * float(share)
        # Agresti and Caffo's adjustment keeps a few answers that are all right from looking certain.
        pulled = (right[own].sum() + 1) / (count + 2)
        independent += pulled * (1 - pulled) / (count + 2)
    margin = max(_margin(parts, people, items, shares=2), Z * float(np.sqrt(independent)))
    return Estimate(difference, max(difference - margin, -1), min(difference + margin, 1))


def _margin(parts: Floats, people: Ints, items: Ints, shares: int = 1) -> float:
    """Return the margin of a sum clustered both ways (Cameron, Gelbach, Miller), with Satterthwaite's t."""
    from scipy.stats import t

    variances, freedoms = [], []
    # An item counts toward one share only, so each share that was fitted costs the items a degree of freedom.
    for clusters, fitted in ((people, 1), (items, shares)):
        sums = np.bincount(np.unique(clusters, return_inverse=True)[1], parts)
        if len(sums) > fitted:
            variances.append(float(sums @ sums) * len(sums) / (len(sums) - fitted))
            freedoms.append(len(sums) - fitted)
    if not any(variances):
        return 0.0
    # Each answer's own noise is in both, so it is taken out once.
    variance = max(sum(variances) - float(parts @ parts), *variances)
    freedom = variance**2 / sum(each**2 / own for each, own in zip(variances, freedoms, strict=True))
    return float(t.ppf(0.975, max(freedom, min(freedoms))) * np.sqrt(variance))
