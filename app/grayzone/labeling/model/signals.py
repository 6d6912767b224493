"""What graders and the reference say of every row, made ready before any label is looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from grayzone.arrays import Bools, Floats, Ints, fixed_sample
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.linear import Linear, solve_targets
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.views import View, similarities_in
from grayzone.labeling.model.weighting import MOST_TO_WEIGH_VIEWS, Weighting, weigh_views
from grayzone.store.opinions import Opinion

FEWEST_TO_SMOOTH = 20
MOST_TO_SMOOTH = 1200
_LEAST_SURE, _SUREST = 0.7, 1.3


@dataclass(frozen=True, eq=False)
class Signal:
    """One grader, or the reference. `values` and `smoothed` are (n_rows, a few), as `scale` reads them."""

    scale: Scale
    values: Floats
    """NaN where the row has none."""
    smoothed: Floats
    """What the text, and the grader's opinions of other rows, lead one to expect it to say of each row."""
    smoother: Linear | None = None
    """Gives `smoothed` for new rows. Without one, it is the scale's center."""

    @classmethod
    def of_grader(cls, opinion: Opinion, views: Sequence[View]) -> Self | None:
        if (scale := Scale.of_grader(opinion)) is None:
            return None
        values = scale.read(opinion)
        smoothed, smoother, support = _smooth(scale, values, views)
        if opinion.words:
            values = values * sureness_of(opinion)[:, None]
        is_smoothed = smoother is not None and int(opinion.present.sum()) >= FEWEST_TO_SMOOTH
        scale = replace(
            scale, coverage=coverage_of(values), is_smoothed=is_smoothed, oddness=float(expit(-support))
        )
        return cls(scale, values, smoothed, smoother)

    @classmethod
    def of_reference(cls, column: str, shares: Floats) -> Self | None:
        if (scale := Scale.of_reference(column, shares)) is None:
            return None
        return cls.of_new_rows(replace(scale, coverage=coverage_of(shares)), None, scale.read(shares), [])

    @classmethod
    def of_new_rows(
        cls, scale: Scale, smoother: Linear | None, values: Floats, views: Sequence[View]
    ) -> Self:
        shifts = np.zeros_like(values) if smoother is None else smoother.scores(views)[:, :-1]
        return cls(scale, values, _within_reach(scale, shifts), smoother)


@dataclass(frozen=True, eq=False)
class Signals:
    """A question's signals. Unless it `fills_gaps`, a row that has none goes by the text alone."""

    each: tuple[Signal, ...]
    fills_gaps: bool = True

    @cached_property
    def present(self) -> Bools:
        """Return which rows have each signal, as (n_rows, n_signals)."""
        return np.column_stack([~np.isnan(signal.values[:, 0]) for signal in self.each])

    @cached_property
    def table(self) -> Floats:
        """Return each signal's values, with the smoothed ones in the gaps, and its smoothed ones.

        Last, a 1.
        """
        pairs = ((np.where(np.isnan(s.values), s.smoothed, s.values), s.smoothed) for s in self.each)
        ones = np.ones((len(self.present), 1))
        return np.hstack([*(each for pair in pairs for each in pair), ones], dtype=np.float32)

    @cached_property
    def groups(self) -> list[tuple[Bools, Ints]]:
        """Return each combination of signals that occurs, and the rows that have it.

        The commonest comes first.
        """
        packed = np.packbits(self.present, axis=1)
        keys = np.ascontiguousarray(packed).view(f"S{packed.shape[1]}").ravel()
        _, codes, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        members = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
        return [(self.present[rows[0]], rows) for rows in sorted(members, key=len, reverse=True)]


def _smooth(scale: Scale, values: Floats, views: Sequence[View]) -> tuple[Floats, Linear | None, float]:
    """Fit the linear model, with a sample of the grader's opinions for labels, and each row's own left out.

    Last comes the log of how much likelier the opinions are than if the text said nothing of them.
    """
    graded = np.flatnonzero(~np.isnan(values[:, 0]))
    rows = graded[fixed_sample(len(graded), MOST_TO_SMOOTH)]
    targets = values[rows] - scale.center
    sides = np.full(len(values), -1)
    sides[rows] = values[rows].argmax(axis=1) if scale.words else targets.sum(axis=1) > 0
    sample = TrainingSet.from_labels(sides, views[0].item_of_row)
    if len(sample.class_ids) < 2:
        return _within_reach(scale, np.zeros_like(values)), None, 0
    tables = [view.of_rows(rows) for view in views]
    similarities = similarities_in(tables)
    few = sample.sample(MOST_TO_WEIGH_VIEWS)
    prior_weights = np.array([view.prior_weight for view in views])
    weighting = weigh_views(
        similarities.take(few, 1).take(few, 2), Weighting(prior_weights), sample.take(few)
    )
    # The linear model's scores sum to zero, which a last column sees to.
    targets = np.column_stack([targets, -targets.sum(axis=1)]) * expit(weighting.support)
    duals, held_out = solve_targets(weighting.covariance(similarities, sample.weights), targets)
    smoother = Linear.from_duals(tables, weighting, duals)
    shifts = smoother.scores(views)
    shifts[rows] = held_out
    return _within_reach(scale, shifts[:, :-1]), smoother, weighting.support


def sureness_of(opinion: Opinion) -> Floats:
    """Return a factor near 1 for each verdict, which is larger where the grader was surer than usual."""
    if not (stated := opinion.scores[opinion.scores > 0]).size:
        return np.ones(len(opinion.scores), dtype=np.float32)
    return np.asarray(np.nan_to_num(opinion.scores / stated.mean(), nan=1).clip(_LEAST_SURE, _SUREST))


def coverage_of(values: Floats) -> float:
    return float(np.mean(~np.isnan(values[:, 0])))


def _within_reach(scale: Scale, shifts: Floats) -> Floats:
    smoothed = np.asarray(shifts + scale.center, dtype=np.float32)
    return smoothed.clip(0, 1) if scale.words else smoothed
