"""Estimates with 95% intervals."""

from dataclasses import dataclass

Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A figure, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".1%"
        return f"{self.estimate:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def wilson(successes: int, trials: int) -> Estimate:
    """Wilson's score interval for a share; `trials` is at least 1."""
    from scipy.stats import binomtest

    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return Estimate(successes / trials, float(low), float(high))
