"""Whether a grader errs more or less in the newest audit than in those before it."""

from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.grading.yardsticks import ByClass, ByRating

# The chance of a false alarm after one audit, which all graders and tags share.
FALSE_ALARMS = 0.02
_FEWEST_DRAWS = 15


@dataclass(frozen=True)
class Drift:
    """A grader's mean error `now` and `before`: a share of the rows, or the distance of ratings."""

    now: float
    before: float
    is_distance: bool

    @classmethod
    def of(
        cls, own: ByClass | ByRating, weights: Floats, newest: Ints, conversations: Ints | None, level: float
    ) -> "Drift | None":
        """Return the change, unless it could be chance. `weights` are what each audit row stands for."""
        rows = np.flatnonzero((weights > 0) & own.comparable)
        is_new, draws = np.isin(rows, newest), rows if conversations is None else conversations[rows]
        sides = is_new, ~is_new
        counts = np.array([len(np.unique(draws[side])) for side in sides])
        if counts.min() < _FEWEST_DRAWS:
            return None
        errors, weights = own.errors(rows), weights[rows]
        means = [float(np.average(errors[side], weights=weights[side])) for side in sides]
        deviations = (errors - np.average(means, weights=counts)) * weights
        variances = np.array(
            [(np.bincount(draws[x], deviations[x]) ** 2).sum() / weights[x].sum() ** 2 for x in sides]
        )
        # An audit that happens to hold few errors understates its variance, so the pooled one is a floor.
        pooled = (variances * counts**2).sum() / counts.sum() * (1 / counts).sum()
        distance = abs(means[0] - means[1]) / np.sqrt(max(variances.sum(), pooled, 1e-12))
        from scipy.special import stdtr  # The window imports this file, and starts sooner without SciPy.

        is_clear = 2 * stdtr(counts.sum() - 2, -distance) < level
        return cls(means[0], means[1], isinstance(own, ByRating)) if is_clear else None

    def words(self, grader: str, tag: str = "") -> str:
        verb, spec, rows = (
            ("off by", ".2f", "on average") if self.is_distance else ("wrong on", ".0%", "of the rows")
        )
        about = f" about “{tag}”" * bool(tag)
        return (
            f"The errors of {grader}{about} have changed: it is {verb} {self.now:{spec}} {rows} in the "
            f"newest audit, against {self.before:{spec}} in earlier ones."
        )
