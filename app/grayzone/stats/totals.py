"""Totals of a measure over rows that nobody has read, from a model's guesses and a sample of its errors.

This is the difference estimator of survey sampling, known for models as prediction-powered inference.
docs/rates.md states the method.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.intervals import Margins, Z
from grayzone.stats.weights import Weights

# With fewer drawn rows in a group, the interval spans all that is possible.
FEWEST_DRAWN = 5
# This much of a drawn row in each group is taken to be of any class, however sure the model is.
UNSEEN_ROWS = 0.25
# The guesses are refit on the very rows that are drawn, which the variance of fixed guesses leaves out.
REFIT_VARIANCE = 1.15
# Those of a loss, a tie and a win.
_MOST_COARSE_VALUES = 3


class Totals(NamedTuple):
    """Estimated totals, each (n_groups, n_measures), and how far the true ones may lie from them."""

    estimate: Floats
    margins: Margins

    @property
    def low(self) -> Floats:
        return np.asarray(self.estimate - self.margins.total[0])

    @property
    def high(self) -> Floats:
        return np.asarray(self.estimate + self.margins.total[1])


class Ties(NamedTuple):
    """Rows that are not independent. Each field is (n_rows,), with the same number for rows that are tied."""

    points: Ints | None = None
    """Identical rows, which the model gets right or wrong together."""
    clusters: Ints | None = None
    """Rows that count as one draw."""

    def take(self, rows: Ints) -> "Ties":
        return Ties(*(None if each is None else each[rows] for each in self))


def sum_by_group(values: Floats | Bools, groups: Ints, count: int = 0) -> Floats:
    """Sum the rows of each group: (n_rows, n_columns) to (n_groups, n_columns)."""
    return np.stack([np.bincount(groups, column, count) for column in values.T], axis=1)


def cells_of(keys: Ints, groups: Ints) -> Ints:
    """Number the distinct pairs of key and group."""
    return np.unique(keys * (groups.max(initial=0) + 1) + groups, return_inverse=True)[1]


def value_range(measures: Floats) -> Floats:
    """Return the least and the most (2, n_measures) that a row can count. A lone class may get a rival."""
    values = measures if len(measures) > 1 else np.vstack([measures, np.zeros(measures.shape[1])])
    return np.array([values.min(axis=0), values.max(axis=0)])


def error_moments(guesses: Floats, measures: Floats, power: int) -> tuple[Floats, Floats]:
    """Return each row's expected error to a power: by its guess, and if it were either extreme instead."""
    means = guesses @ measures
    by_guess = sum(guesses[:, [at]] * (values - means) ** power for at, values in enumerate(measures))
    return np.asarray(by_guess), np.mean([(end - means) ** power for end in value_range(measures)], axis=0)


def estimate_totals(
    classes: Ints,
    guesses: Floats,
    measures: Floats,
    weights: Weights,
    groups: Ints,
    ties: Ties = Ties(),  # noqa: B008
    variance_factor: float = REFIT_VARIANCE,
    observed: Floats | None = None,
) -> Totals:
    """Estimate each measure's total over each group's unread rows, with 95% intervals.

    `classes` is each row's class, or -1 where it is unread. `guesses` (n_rows, n_classes) are probabilities,
    none of which may depend on its own row's class. `measures` (n_classes, n_measures) gives classes values.
    `observed` (n_rows, n_measures) replaces the read rows' values, where those lie between classes.
    """
    read, means, (least, most) = classes >= 0, guesses @ measures, value_range(measures)
    observed = measures[classes] if observed is None else observed
    errors, unread = (observed - means) * read[:, None], ~read[:, None]
    left = sum_by_group(unread, groups)
    estimate = sum_by_group(means * unread + errors * weights.correction[:, None], groups)
    estimate = estimate.clip(least * left, most * left)
    room = np.array([estimate - least * left, most * left - estimate])

    # An unread row that was drawn, or that nothing could draw, may be anything.
    leeway = (means - least) * unread, (most - means) * unread
    gaps = np.array([sum_by_group(each * weights.gap[:, None], groups) for each in leeway])
    further = np.array([sum_by_group(each**2 * weights.variance[:, None], groups) for each in leeway])
    if ties.points is not None and weights.drawn.any():
        further += _variance_of_twins(errors, guesses, measures, read, weights, groups, ties.points)

    at = np.flatnonzero(weights.drawn & read)
    answers = _Answers(
        errors[at], guesses[at], weights.variance[at, None], groups[at], len(left), ties.take(at)
    )
    pooled = np.zeros(left.shape)
    np.maximum.at(pooled[:, 0], groups[at], weights.audit_size[at])
    noise = answers.noise(measures, further, variance_factor, pooled)
    # Where all answers are alike, the exact bound holds for the share of rows that could be otherwise.
    values, size = observed[at], answers.size.clip(1)
    usual = answers.total(values) / size
    is_constant = answers.total((values - usual[groups[at]]) ** 2) < 1e-12
    unseen = is_constant * (1 - 0.025 ** (1 / size)) * left * np.array([usual - least, most - usual])
    gaps = np.where(answers.size < FEWEST_DRAWN, room, gaps)
    return Totals(estimate, Margins(np.maximum(noise, unseen), gaps).within(room))


class _Answers(NamedTuple):
    """The drawn rows that were read."""

    errors: Floats
    guesses: Floats
    variance: Floats
    groups: Ints
    group_count: int
    ties: Ties

    @property
    def size(self) -> Floats:
        return self.total(np.ones((len(self.groups), 1)))

    def total(self, values: Floats) -> Floats:
        return sum_by_group(values, self.groups, self.group_count)

    def noise(self, measures: Floats, further: Floats, variance_factor: float, pooled: Floats) -> Floats:
        """Return the margins from sampling alone, downward and upward: (2, n_groups, n_measures).

        `pooled` is the size of each group's largest audit.
        """
        doubt = (UNSEEN_ROWS / (self.size + UNSEEN_ROWS))[self.groups]
        squares, cubes = (
            (1 - doubt) * by_guess + doubt * extreme
            for by_guess, extreme in (error_moments(self.guesses, measures, power) for power in (2, 3))
        )
        observed, expected = (self.total(each * self.variance) for each in (self.errors**2, squares))
        if self.ties.clusters is not None:
            # Each row's error times that of its whole cluster in the group adds up to the cluster's square.
            cells, scaled = cells_of(self.ties.clusters, self.groups), self.errors * np.sqrt(self.variance)
            observed = np.maximum(observed, self.total(scaled * sum_by_group(scaled, cells)[cells]))
        # A sample that happens to hold few errors also understates their variance.
        variance = variance_factor * (np.maximum(observed, (observed + expected) / 2) + further)
        # The interval reaches further on the side where errors are rare and large: by Cornish and Fisher's
        # term for the errors that the model expects, and by Wilson's for those that it did not.
        surprise = (1 - expected / observed.clip(1e-300)).clip(0)
        skews = (
            (Z**2 - 1) / 6 * self.total(cubes * self.variance**1.5) / expected.clip(1e-300),
            Z**2 / 2 * surprise**2 * self.total(self.errors**3 * self.variance**1.5) / observed.clip(1e-300),
        )
        shift = np.multiply.outer([-1, 1], skews).max(axis=1).clip(0)
        # Errors in ratings are common and small, so the expected variance is learned from the whole audit.
        size = np.maximum(self.size, pooled) if len(np.unique(measures)) > _MOST_COARSE_VALUES else self.size
        quantile = stdtrit(np.maximum(size, FEWEST_DRAWN) - 1, 0.975)
        return np.asarray(shift + np.sqrt(quantile**2 * variance + shift**2))


def _variance_of_twins(
    errors: Floats,
    guesses: Floats,
    measures: Floats,
    read: Bools,
    weights: Weights,
    groups: Ints,
    points: Ints,
) -> Floats:
    """Return what identical rows add: a drawn row's label moves its twins' guesses, and twins err as one."""
    count, at = groups.max() + 1, np.flatnonzero(np.bincount(points)[points] > 1)
    if not len(at):
        return np.zeros((count, measures.shape[1]))
    cells, unread, means = cells_of(points[at], groups[at]), ~read[at, None], guesses[at] @ measures
    twins = sum_by_group(unread, cells)[cells]
    moved = sum_by_group(means * unread, cells)[cells] - means * twins
    swayed = errors[at] * moved * (weights.correction * weights.drawn)[at, None]
    # Only the group's own labels count, so that a label in a later period leaves its interval alone.
    is_unseen = np.bincount(cells, read[at])[cells, None] == 0
    together = error_moments(guesses[at], measures, 2)[0] * is_unseen * (twins - 1)
    return np.asarray(
        sum_by_group(swayed, groups[at], count).clip(0) + sum_by_group(together, groups[at], count)
    )
