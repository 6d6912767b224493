"""Estimates with 95% intervals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Floats, Ints

Z = 1.959964
# Less than this is the rounding of sums, and no difference.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Estimate:
    """A figure, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float

    @property
    def has_width(self) -> bool:
        """Whether there is an interval. A count has none."""
        return self.high - self.low > ROUNDING

    def __format__(self, spec: str) -> str:
        spec = spec or ".1%"
        return f"{self.estimate:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


class Margins(NamedTuple):
    """How far the truth may lie from estimates. Each field is (2, ...): downward, then upward.

    `noise` is from sampling, and adds in quadrature. `gaps` is from rows that may be anything, and adds up.
    """

    noise: Floats
    gaps: Floats

    @property
    def total(self) -> Floats:
        return self.noise + self.gaps

    def within(self, room: Floats) -> "Margins":
        gaps = self.gaps.clip(0, room)
        return Margins(np.minimum(self.noise, room - gaps), gaps)

    def plus(self, other: "Margins") -> "Margins":
        """Return the margins of a sum of independent estimates, by variance estimates recovery (MOVER)."""
        return Margins(np.hypot(self.noise, other.noise), self.gaps + other.gaps)


def wilson(successes: int, trials: int) -> Estimate:
    """Return Wilson's score interval for a share; `trials` is at least 1."""
    from scipy.stats import binomtest

    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return Estimate(successes / trials, float(low), float(high))


def paired_gain(gains: Floats, draws: Ints) -> Estimate:
    """Estimate the mean of one or more paired differences, each -1, 0 or 1.

    Bonett and Price's interval, which adds a pair won and a pair lost. Pairs of one draw vary together.
    """
    _, draw = np.unique(draws, return_inverse=True)
    sums, sizes = np.append(np.bincount(draw, gains), [1, -1]), np.append(np.bincount(draw), [1, 1])
    mean, center = float(gains.mean()), sums.sum() / sizes.sum()
    margin = Z * np.linalg.norm(sums - center * sizes) / sizes.sum()
    return Estimate(mean, float(np.clip(center - margin, -1, mean)), float(np.clip(center + margin, mean, 1)))


def effective_size(weights: Floats, draws: Ints | None) -> float:
    """Return the size of an unweighted sample of equal precision (Kish). Rows of one draw count as one."""
    of_draws = weights if draws is None else np.bincount(draws, weights)
    return float(weights.sum() ** 2 / (of_draws @ of_draws))
