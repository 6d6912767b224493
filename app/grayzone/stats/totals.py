"""Counting rows that nobody has read, from a model's guesses and a random sample of its errors.

This is the difference estimator of survey sampling, known for models as prediction-powered inference.
"""

from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.intervals import Margins, Z
from grayzone.stats.weights import Weights

# With fewer drawn rows in a group, the interval spans all that is possible.
FEWEST_DRAWN = 5
# With this many, the errors seen and those expected count about alike for the variance.
_ENOUGH_DRAWN = 20
_LEAST_SHARE_EXPECTED = 0.1
_SHARE_OF_SKEW = 0.25


class Totals(NamedTuple):
    """Estimated counts, each (n_groups, n_kinds), and how far the true ones may lie from them."""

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


def sum_by_group(values: Floats | Bools, groups: Ints) -> Floats:
    """Sum the rows of each group: (n_rows, n_kinds) to (n_groups, n_kinds)."""
    return np.stack([np.bincount(groups, column) for column in values.T], axis=1)


def cells_of(keys: Ints, groups: Ints) -> Ints:
    """Number the distinct pairs of key and group."""
    return np.unique(keys * (groups.max() + 1) + groups, return_inverse=True)[1]


def estimate_totals(
    values: Floats | Bools,
    guesses: Floats,
    read: Bools,
    weights: Weights,
    groups: Ints,
    ties: Ties = Ties(),  # noqa: B008
    variance_factor: float = 1,
) -> Totals:
    """Estimate how many of each group's unread rows are of each kind, with 95% intervals.

    `values` (n_rows, n_kinds) is 0 or 1, and known where `read`. `guesses` are probabilities of the
    same, none of which may depend on its own row's value.
    """
    unread = ~read[:, None]
    errors = (values - guesses) * read[:, None]
    most = sum_by_group(unread, groups)
    estimate = sum_by_group(guesses * unread + errors * weights.correction[:, None], groups).clip(0, most)

    observed = sum_by_group(errors**2 * weights.variance[:, None], groups)
    if ties.clusters is not None:
        # Each row's error times that of its whole cluster within the group adds up to the cluster's square.
        cells, scaled = cells_of(ties.clusters, groups), errors * np.sqrt(weights.variance)[:, None]
        observed = np.maximum(observed, sum_by_group(scaled * sum_by_group(scaled, cells)[cells], groups))
    # A count can be too high by the rows guessed to be of the kind, and too low by all the others.
    rooms = guesses * unread, (1 - guesses) * unread
    gaps = np.array([sum_by_group(room * weights.gap[:, None], groups) for room in rooms])
    further = np.array([sum_by_group(room**2 * weights.variance[:, None], groups) for room in rooms])
    if ties.points is not None:
        further += _variance_of_twins(errors, guesses, read, weights, groups, ties.points)

    drawn = sum_by_group((weights.drawn & read)[:, None], groups)
    noise = _noise(observed, further, guesses, weights, groups, drawn, variance_factor)
    room = np.array([estimate, most - estimate])
    return Totals(estimate, Margins(noise, np.where(drawn < FEWEST_DRAWN, room, gaps)).within(room))


def foresee_margins(guesses: Floats, read: Bools, weights: Weights, groups: Ints, drawn: Floats) -> Floats:
    """Predict the margins (2, n_groups, n_kinds) if `drawn` rows in each group bear the guesses out."""
    unread = ~read[:, None]
    expected = sum_by_group(guesses * (1 - guesses) * weights.exposure[:, None], groups)
    noise = _noise(expected, np.zeros(1), guesses, weights, groups, drawn[:, None], 1)
    room = np.array([sum_by_group(each * unread, groups) for each in (guesses, 1 - guesses)])
    return np.where(drawn[:, None] < FEWEST_DRAWN, room, np.minimum(noise, room))


def _noise(
    observed: Floats,
    further: Floats,
    guesses: Floats,
    weights: Weights,
    groups: Ints,
    drawn: Floats,
    variance_factor: float,
) -> Floats:
    """Return the margins from sampling alone, downward and upward: (2, n_groups, n_kinds)."""

    def total(values: Floats) -> Floats:
        return sum_by_group(values, groups)

    exposure, coverage = weights.exposure[:, None], weights.coverage[:, None]
    spreads = guesses * (1 - guesses) * exposure
    expected = total(spreads)
    # A sample that happens to hold few errors also understates their variance, the more so the smaller it is.
    few = _ENOUGH_DRAWN**2 / (_ENOUGH_DRAWN**2 + drawn**2)
    share = _LEAST_SHARE_EXPECTED + (1 - _LEAST_SHARE_EXPECTED) * few
    variance = variance_factor * (observed + share * (expected - observed).clip(0) + further)
    # As in Wilson's interval, the variance grows with the count on the side where errors are rare and large.
    skew = total(spreads * (1 - 2 * guesses) * (exposure - 1).clip(0)) / expected.clip(1e-9)
    shift = np.multiply.outer([-1, 1], Z**2 * _SHARE_OF_SKEW * skew / 2)
    # A small sample often holds none of the errors that the model is sure of. So there is room for two, and
    # for less where much of a kind is seen. Where it is all but ruled out, the bound is near Poisson's.
    frame_size = total(coverage).clip(1)
    room = np.array([total(each * coverage) for each in (guesses, 1 - guesses)]) / frame_size
    one_error, is_ruled_out = total(exposure) / frame_size, room**32
    unseen = 2 * room**2 * one_error + is_ruled_out * (one_error + np.sqrt(observed))
    return np.asarray(np.maximum(shift + np.sqrt(Z**2 * variance + shift**2), unseen))


def _variance_of_twins(
    errors: Floats, guesses: Floats, read: Bools, weights: Weights, groups: Ints, points: Ints
) -> Floats:
    """Return the variance that twins add: a drawn row's label moves their guesses, and they err as one."""
    cells, unread = cells_of(points, groups), ~read[:, None]
    twins = sum_by_group(unread, cells)[cells]
    moved = sum_by_group(guesses * unread, cells)[cells] - guesses * twins
    swayed = sum_by_group(errors * moved * (weights.correction * weights.drawn)[:, None], groups)
    is_unseen = np.bincount(points, read)[points, None] == 0
    together = sum_by_group(guesses * (1 - guesses) * is_unseen * (twins - 1), groups)
    return np.asarray(swayed.clip(0) + together)
