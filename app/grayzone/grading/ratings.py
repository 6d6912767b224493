"""A grader's ratings on a scale, and how far they go with other ratings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.agreement import confusion_counts
from grayzone.stats.correlation import mean_difference, mid_ranks, rank_correlation
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import Scale
from grayzone.store.opinions import Opinion
from grayzone.strings import counted


@dataclass(frozen=True, eq=False)
class Ratings:
    """Somebody's number for each row, or NaN. It may have a range of its own, as 0 to 100 beside 1 to 5."""

    name: str
    numbers: Floats
    scale: Scale
    is_on_scale: bool = True

    @classmethod
    def of(cls, opinion: Opinion, scale: Scale) -> Self:
        return cls(opinion.name, opinion.numbers, scale, scale.holds(opinion.numbers))

    @property
    def present(self) -> Bools:
        return np.isfinite(self.numbers)

    def on_scale(self, rows: Ints, other: "Ratings") -> Floats:
        """Return these rows' numbers. Those of another range become the `other` ratings of equal rank."""
        if self.is_on_scale or not len(rows):
            return self.numbers[rows].clip(self.scale.low, self.scale.high)
        return np.quantile(other.numbers[rows], mid_ranks(self.numbers[rows], np.ones(len(rows))))

    def steps(self, values: Floats) -> Ints:
        """Return the place of the step nearest each value."""
        return np.asarray(np.floor(values.clip(self.scale.low, self.scale.high) - self.scale.low + 0.5), int)


@dataclass(frozen=True, eq=False)
class Correlation:
    """The ratings of `first` against those of `second`, on the `compared` rows that both rated.

    `bias` is the mean of the first's minus the second's. `counts` has the second's step down the side.
    Unless both are on the scale, there is no bias and nothing is counted.
    """

    first: str
    second: str
    compared: Ints
    counts: Ints
    rank_correlation: Estimate | None
    bias: Estimate | None

    @classmethod
    def between(
        cls,
        first: Ratings,
        second: Ratings,
        conversations: Ints | None,
        weights: Floats | Bools | None = None,
    ) -> Self:
        """Compare two sets of ratings. A row counts by its weight, and a conversation is one draw."""
        weights = np.ones(len(first.numbers)) if weights is None else weights
        rows = np.flatnonzero((weights > 0) & first.present & second.present)
        own, draws = weights[rows].astype(float), rows if conversations is None else conversations[rows]
        size = len(first.scale.values)
        counts, bias = np.zeros((size, size), dtype=int), None
        if len(rows) and first.is_on_scale and second.is_on_scale:
            ours, theirs = first.on_scale(rows, second), second.on_scale(rows, first)
            counts = confusion_counts(first.steps(theirs), first.steps(ours), size)
            bias = mean_difference(ours - theirs, own, draws, size - 1)
        correlation = rank_correlation(first.numbers[rows], second.numbers[rows], own, draws)
        return cls(first.name, second.name, rows, counts, correlation, bias)

    @property
    def rows(self) -> int:
        return len(self.compared)

    @property
    def figures(self) -> str:
        """The correlation and the bias in a few words, to follow a name."""
        if not self.rows:
            return "no row has both a label and a rating"
        rows = counted(self.rows, "row")
        said = f"has no rank correlation on {rows}, since one side’s ratings are all alike"
        if self.rank_correlation:
            said = f"has a rank correlation (Spearman) of {self.rank_correlation:z.2f} on {rows}"
        if self.bias is None:
            return f"{said}. Its numbers have another range, so its bias is not measured"
        return f"{said}, and a bias of {self.bias:+z.2f} steps against people"
