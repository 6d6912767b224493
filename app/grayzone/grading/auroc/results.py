"""How well scores separate the truth. A missing score is left out and counted, never filled in."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.grading.auroc.truth import Truth
from grayzone.stats import roc
from grayzone.stats.intervals import Estimate
from grayzone.store.readings.column import Column
from grayzone.store.scores import Grader
from grayzone.strings import NO_VALUE, counted

ALL = "all"
LOW_FALSE_RATE = 0.01
_FEWEST_FOR_A_VERDICT = 10


@dataclass(frozen=True, eq=False)
class Scored:
    """One grader's or column's score for each row.

    `values` (n_rows,) is NaN where a score is missing. A plain column has no `grader`.
    """

    name: str
    values: Floats
    grader: Grader | None = None
    remark: str = ""

    @cached_property
    def present(self) -> Bools:
        return np.asarray(~np.isnan(self.values))

    @cached_property
    def is_probability(self) -> bool:
        return not ((self.values < 0) | (self.values > 1)).any()

    @property
    def layer_sweep(self) -> Floats:
        """Each layer of a probe and its AUROC, as (n_layers, 2). It is empty for any other grader."""
        sweep = np.array(self.grader.details.get("layers", []) if self.grader else [], dtype=float).reshape(
            -1, 2
        )
        return np.asarray(sweep[np.isfinite(sweep).all(axis=1)])

    @property
    def usual_threshold(self) -> float:
        if self.is_probability:
            return 0.5
        # Log odds divide at zero. Scores all on one side of it, such as lengths, have no natural cut.
        present = self.values[np.isfinite(self.values)]
        return 0.0 if not len(present) or present.min() < 0 < present.max() else float(np.median(present))


@dataclass(frozen=True, eq=False)
class GraderResult:
    """One score on one group. `rows` have both a truth and a score; `missing` have only a truth."""

    scored: Scored
    group: str
    rows: Ints
    positive: Bools
    missing: int
    auroc: Estimate | None
    curve: roc.Curve | None

    @cached_property
    def scores(self) -> Floats:
        return self.scored.values[self.rows]

    @property
    def recall(self) -> float | None:
        return self.curve.recall_at(LOW_FALSE_RATE) if self.curve else None

    @property
    def missing_share(self) -> float:
        return self.missing / max(self.missing + len(self.rows), 1)

    def flagged(self, threshold: float | None = None) -> float | None:
        threshold = self.scored.usual_threshold if threshold is None else threshold
        return float((self.scores >= threshold).mean()) if len(self.rows) else None

    def cell(self, threshold: float, *, positive: bool, flagged: bool) -> Ints:
        """Return the rows in one cell of the confusion matrix."""
        return np.asarray(self.rows[(self.positive == positive) & ((self.scores >= threshold) == flagged)])

    def rates(self, threshold: float) -> "ThresholdRates":
        flagged = self.scores >= threshold
        shares = flagged[self.positive], self.positive[flagged], flagged[~self.positive]
        return ThresholdRates(*(float(each.mean()) if len(each) else None for each in shares))

    def histogram(self, bins: int) -> tuple[Floats, dict[bool, Ints]]:
        """Return the bins' edges, and each truth's counts. Infinite scores go to the ends."""
        finite = self.scores[np.isfinite(self.scores)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
        edges, scores = np.histogram_bin_edges([], bins, (low, high)), self.scores.clip(low, high)
        return edges, {own: np.histogram(scores[self.positive == own], edges)[0] for own in (True, False)}

    def calibration(self) -> "Calibration | None":
        """Return the calibration on rows with a truth, or None unless the scores are probabilities."""
        if not self.scored.is_probability or not len(self.rows):
            return None
        said, seen, counts = roc.calibration(self.scores, self.positive)
        return Calibration(said, seen, counts, float(np.average(np.abs(said - seen), weights=counts)))

    @property
    def grades_itself(self) -> bool:
        """Whether the group is the grader's own replies."""
        return self.scored.grader is not None and self.scored.grader.model == self.group

    def to_json(self, threshold: float | None = None) -> dict[str, object]:
        area = self.auroc
        return {
            "score": self.scored.name,
            "group": self.group,
            "auroc": area and area.estimate,
            "low": area and area.low,
            "high": area and area.high,
            "n": len(self.rows),
            "missing": self.missing,
            "recall_at_1pct_fpr": self.recall,
            "threshold": self.scored.usual_threshold if threshold is None else threshold,
            "flagged": self.flagged(threshold),
        }


class ThresholdRates(NamedTuple):
    """The rates at one threshold. Each is None where no row counts toward it."""

    recall: float | None
    precision: float | None
    false_rate: float | None


class Calibration(NamedTuple):
    """The mean score, the share that is positive and the count in each occupied bin, and the mean gap."""

    said: Floats
    seen: Floats
    counts: Ints
    error: float


class Difference(NamedTuple):
    """One AUROC minus another, on the `rows` that both scored. None unless those have both classes."""

    gap: Estimate | None
    rows: int

    def __str__(self) -> str:
        basis = f"the {counted(self.rows, 'response')} with a truth that both scored"
        if (gap := self.gap) is None:
            return f"A difference needs both classes among {basis}."
        verdict = "This could be chance." if gap.low <= 0 <= gap.high else "The interval excludes zero."
        if self.rows < _FEWEST_FOR_A_VERDICT:
            verdict = "That is too few to tell."
        return f"95% interval: {gap.low:+.3f} to {gap.high:+.3f}, on {basis}. {verdict}"


def evaluate(scored: Scored, truth: Truth, group: str = ALL, among: Ints | None = None) -> GraderResult:
    known = np.flatnonzero(truth.known) if among is None else among
    rows = known[scored.present[known]]
    scores, positive = scored.values[rows], truth.values[rows] == 1
    defined = roc.has_both(positive)
    area = roc.auroc(scores, positive, truth.clusters[rows]) if defined else None
    curve = roc.curve(scores, positive) if defined else None
    return GraderResult(scored, group, rows, positive, len(known) - len(rows), area, curve)


def group_rows(column: Column, truth: Truth) -> dict[str, Ints]:
    """Return the rows with a truth for each value of a column, in order of value."""
    (codes, names), known = column.groups, np.flatnonzero(truth.known)
    rows = known[np.argsort(codes[known], kind="stable")]
    present, starts = np.unique(codes[rows], return_index=True)
    return {
        names[code] or NO_VALUE: own for code, own in zip(present, np.split(rows, starts)[1:], strict=True)
    }


def paired_difference(first: Scored, second: Scored, truth: Truth, among: Ints) -> Difference:
    """Return the first's AUROC minus the second's."""
    both = truth.known & first.present & second.present
    both &= np.isin(np.arange(len(both)), among)
    positive = truth.positive[both]
    if not roc.has_both(positive):
        return Difference(None, len(positive))
    gap = roc.difference(first.values[both], second.values[both], positive, truth.clusters[both])
    return Difference(gap, len(positive))


def disagreements(first: Scored, second: Scored, thresholds: tuple[float, float]) -> Ints:
    """Return the rows, with a truth or not, that only one flags: those ranked most apart first.

    A grader that flags every row or none is cut at its median instead, since it still ranks them.
    """
    both = np.flatnonzero(first.present & second.present)
    a, b = first.values[both], second.values[both]
    apart = np.abs(np.searchsorted(np.sort(a), a) - np.searchsorted(np.sort(b), b))
    split = _flags(a, thresholds[0]) != _flags(b, thresholds[1])
    return np.asarray(both[split][np.argsort(-apart[split], kind="stable")])


def _flags(scores: Floats, threshold: float) -> Bools:
    flags = scores >= threshold
    if roc.has_both(flags) or len(np.unique(scores)) < 2:
        return flags
    middle = np.sort(scores)[len(scores) // 2]
    return np.asarray(scores >= middle if middle > scores.min() else scores > middle)
