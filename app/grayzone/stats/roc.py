"""ROC curves and their area. `scores` holds no NaN, and a higher score speaks for `positive`."""

from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.intervals import Estimate, Z

# How many rows' worth of trust the textbook variance gets against the measured one.
_PRIOR_ROWS = 2.0


@dataclass(frozen=True, eq=False)
class Curve:
    """From (0, 0) to (1, 1). Tied scores make one slanted step."""

    false_rate: Floats
    true_rate: Floats

    def recall_at(self, false_rate: float) -> float:
        """The best that a real threshold reaches, with no interpolation."""
        return float(self.true_rate[self.false_rate <= false_rate].max())


def has_both(positive: Bools) -> bool:
    return bool(positive.any() and not positive.all())


def curve(scores: Floats, positive: Bools) -> Curve:
    levels = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(levels, own).cumsum()] for own in (~positive, positive))
    return Curve(false / false[-1], true / true[-1])


def auroc(scores: Floats, positive: Bools, clusters: Ints) -> Estimate:
    """The area, with a score interval, which unlike "plus or minus" stays open at 0 and 1.

    Hanley and McNeil's formula says how the variance changes with the area; DeLong's sets its size.
    """
    area, influence = _influence(scores, positive, clusters)
    counts = [len(np.unique(clusters[own])) for own in (positive, ~positive)]

    def textbook(at: float) -> float:
        shape = (1 - at) / (2 - at) + at / (1 + at)
        return at * (1 - at) * (1 + (sum(counts) / 2 - 1) * shape) / (counts[0] * counts[1])

    # Few rows, or few out of order, say little about the variance.
    evidence = 4 * area * (1 - area) * (min(counts) - 1)
    measured = _variance(influence) / textbook(area) if evidence > 0 else 0.0
    scale = (evidence * measured + _PRIOR_ROWS) / (evidence + _PRIOR_ROWS)

    def end(outside: float) -> float:
        inside = area
        for _ in range(40):
            middle = (inside + outside) / 2
            fits = (middle - area) ** 2 <= Z**2 * scale * textbook(middle)
            inside, outside = (middle, outside) if fits else (inside, middle)
        return inside

    return Estimate(area, end(0.0), end(1.0))


def difference(first: Floats, second: Floats, positive: Bools, clusters: Ints) -> Estimate:
    """The first's area minus the second's, on the same rows."""
    from scipy.special import stdtrit

    (area, own), (other_area, other) = (_influence(each, positive, clusters) for each in (first, second))
    gap = area - other_area
    if min(_variance(own), _variance(other)) < 1e-20:
        # A perfect or constant grader shows no spread, so the two intervals are joined instead.
        a, b = (auroc(each, positive, clusters) for each in (first, second))
        below = float(np.hypot(area - a.low, b.high - other_area))
        above = float(np.hypot(a.high - area, other_area - b.low))
    else:
        rarer = min(len(np.unique(clusters[rows])) for rows in (positive, ~positive))
        below = above = float(stdtrit(max(rarer - 1, 1), 0.975)) * _variance(own - other) ** 0.5
    return Estimate(gap, max(-1.0, gap - below), min(1.0, gap + above))


def calibration(scores: Floats, positive: Bools, bins: int = 10) -> tuple[Floats, Floats, Ints]:
    """For each occupied bin of 0..1: the mean score, the share that is positive, and the count."""
    places = np.minimum((scores * bins).astype(int), bins - 1)
    counts = np.bincount(places, minlength=bins)
    used = counts > 0
    said, seen = (np.bincount(places, each, bins)[used] / counts[used] for each in (scores, positive))
    return said, seen, counts[used]


def _influence(scores: Floats, positive: Bools, clusters: Ints) -> tuple[float, Floats]:
    """The area, and each cluster's share of its error."""
    beaten = _share_below(scores[~positive], scores[positive])
    beating = 1 - _share_below(scores[positive], scores[~positive])
    area = float(beaten.mean())
    influence = np.empty(len(scores))
    influence[positive] = (beaten - area) / len(beaten)
    influence[~positive] = (beating - area) / len(beating)
    return area, np.asarray(np.bincount(np.unique(clusters, return_inverse=True)[1], influence), float)


def _share_below(others: Floats, scores: Floats) -> Floats:
    others = np.sort(others)
    doubled = np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")
    return np.asarray(doubled / (2 * len(others)))


def _variance(influence: Floats) -> float:
    return float(influence @ influence) * len(influence) / max(len(influence) - 1, 1)
