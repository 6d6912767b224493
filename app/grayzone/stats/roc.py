"""ROC curves and their area. `scores` holds no NaN, and a higher score speaks for `positive`."""

from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.intervals import Estimate, Z

# The weight of Hanley and McNeil's variance against the measured one, as a number of rows.
_PRIOR_ROWS = 2.0


@dataclass(frozen=True, eq=False)
class Curve:
    """A ROC curve, from (0, 0) to (1, 1). Tied scores make one slanted step."""

    false_rate: Floats
    true_rate: Floats

    def recall_at(self, false_rate: float) -> float:
        """Return the highest recall of any threshold within this false positive rate, not interpolated."""
        return float(self.true_rate[self.false_rate <= false_rate].max())


def has_both(positive: Bools) -> bool:
    return bool(positive.any() and not positive.all())


def curve(scores: Floats, positive: Bools) -> Curve:
    """Return the ROC curve, with a point for each distinct score."""
    from sklearn.metrics import roc_curve

    # Ranks give the same curve, and scikit-learn refuses infinite scores.
    ranks = np.unique(scores, return_inverse=True)[1]
    false_rate, true_rate, _ = roc_curve(positive, ranks, drop_intermediate=False)
    return Curve(false_rate, true_rate)


def auroc(scores: Floats, positive: Bools, clusters: Ints) -> Estimate:
    """Estimate the area under the ROC curve, with a score interval, which keeps a width at 0 and 1.

    Hanley and McNeil's formula says how the variance changes with the area; DeLong's sets its size.
    """
    from scipy.optimize import brentq

    area, influence = _influence(scores, positive, clusters)
    counts = [len(np.unique(clusters[own])) for own in (positive, ~positive)]

    def textbook(at: float) -> float:
        shape = (1 - at) / (2 - at) + at / (1 + at)
        return at * (1 - at) * (1 + (sum(counts) / 2 - 1) * shape) / (counts[0] * counts[1])

    # Few rows, or few out of order, say little about the variance.
    evidence = 4 * area * (1 - area) * (min(counts) - 1)
    measured = _variance(influence) / textbook(area) if evidence > 0 else 0.0
    scale = (evidence * measured + _PRIOR_ROWS) / (evidence + _PRIOR_ROWS)

    def excess(at: float) -> float:
        return (at - area) ** 2 - Z**2 * scale * textbook(at)

    # An area of 0 or 1 is itself a root, so the search for the other end starts just inside.
    inside = min(max(area, 1e-12), 1 - 1e-12)
    low = brentq(excess, 0, inside) if area > 0 else 0.0
    high = brentq(excess, inside, 1) if area < 1 else 1.0
    return Estimate(area, low, high)


def difference(first: Floats, second: Floats, positive: Bools, clusters: Ints) -> Estimate:
    """Return the AUROC of `first` minus that of `second`, on the same rows."""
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


def calibration(scores: Floats, positive: Bools) -> tuple[Floats, Floats, Ints]:
    """Return the mean score, the share that is positive and the count, for each occupied tenth of 0..1."""
    from scipy.stats import binned_statistic

    # scikit-learn's `calibration_curve` gives no counts. `linspace` would put 0.3 just below its edge.
    edges = np.arange(11) / 10
    sums = binned_statistic(
        scores.clip(0, 1), [scores, positive, np.ones(len(scores))], "sum", edges
    ).statistic
    said, seen, counts = sums[:, sums[2] > 0]
    return said / counts, seen / counts, counts.astype(int)


def _influence(scores: Floats, positive: Bools, clusters: Ints) -> tuple[float, Floats]:
    """Return the area, and each cluster's share of its error."""
    # `roc_auc_score` gives only the area, and DeLong's variance needs each row's part in it.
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
