"""Counting rows that nobody has read, from a model's guesses and a random sample of its errors.

This is the difference estimator of survey sampling, known for models as prediction-powered inference.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.intervals import Z
from grayzone.stats.sampling import Sample


class Totals(NamedTuple):
    """Estimated counts and the ends of their 95% intervals, each (n_groups, n_kinds)."""

    estimate: Floats
    low: Floats
    high: Floats


def sum_by_group(values: Floats | Bools, groups: Ints) -> Floats:
    """Sum the rows of each group: (n_rows, n_kinds) to (n_groups, n_kinds)."""
    return np.stack([np.bincount(groups, column) for column in values.T], axis=1)


def estimate_totals(
    values: Floats | Bools,
    guesses: Floats,
    read: Bools,
    samples: Sequence[Sample],
    groups: Ints,
    variance_factor: float = 1,
    clusters: Ints | None = None,
) -> Totals:
    """How many of each group's unread rows are of each kind, with 95% intervals.

    `values` (n_rows, n_kinds) is 0 or 1, and known where `read`. `guesses` are probabilities of the
    same, none of which may depend on its own row's value. Without samples, the intervals span all.
    Rows with the same number in `clusters` count as one draw.
    """
    unread = ~read[:, None]
    guessed, most = sum_by_group(guesses * unread, groups), sum_by_group(unread, groups)
    if not samples:
        return Totals(guessed, np.zeros_like(guessed), most + np.zeros_like(guessed))
    errors = (values - guesses) * read[:, None]
    parts = np.array([_correction(errors, guesses, read, sample, groups, clusters) for sample in samples])
    # Each sample is unbiased given those before it, so their errors are uncorrelated.
    sizes = np.array([len(sample.rows) for sample in samples])
    shares = sizes / sizes.sum()
    correction, gap_down, gap_up = np.tensordot(shares, parts[:, :3], 1)
    down, up = Z * np.sqrt(variance_factor * np.tensordot(shares**2, parts[:, 3:], 1))
    estimate = (guessed + correction).clip(0, most)
    low, high = estimate - down - gap_down, estimate + up + gap_up
    return Totals(estimate, low.clip(0, most), high.clip(0, most))


def _correction(
    errors: Floats, guesses: Floats, read: Bools, sample: Sample, groups: Ints, clusters: Ints | None
) -> list[Floats]:
    """Estimate the error of the guesses on unread rows from one sample.

    Returns five (n_groups, n_kinds) arrays: the correction, how far skipped or undrawable rows could move
    it down and up, and its variance downward and upward.
    """

    def total(values: Floats | Bools) -> Floats:
        return sum_by_group(values, groups)

    in_frame = sample.chances[:, None] > 0
    stands_for = in_frame / np.where(in_frame, sample.chances[:, None], 1)
    others = stands_for - in_frame
    drawn = np.zeros_like(in_frame)
    drawn[sample.rows] = True

    correction = total(errors * (stands_for * drawn - in_frame))
    observed = total(errors**2 * stands_for * others * drawn)
    if clusters is not None:
        # Each row's error times that of its whole cluster within the group adds up to the cluster's square.
        cells = np.unique(clusters * (groups.max() + 1) + groups, return_inverse=True)[1]
        scaled = errors * np.sqrt(stands_for * others) * drawn
        observed = np.maximum(observed, total(scaled * sum_by_group(scaled, cells)[cells]))
    expected = total(guesses * (1 - guesses) * others)
    frame_size, unread = total(in_frame).clip(1), ~read[:, None]
    gap_sizes, variances = [], []
    # A count can be too high by the rows guessed to be of the kind, and too low by all the others.
    for room in (guesses, 1 - guesses):
        # Drawn rows that were skipped, and rows that could not be drawn, may be anything.
        gap_sizes.append(total(room * unread * (stands_for * drawn + ~in_frame)))
        of_gaps = total(room**2 * unread * stands_for * others * drawn)
        # A small sample often holds none of the errors that the model is sure of. Allow for two
        # where a kind is all but ruled out, and for next to none where the sample sees much of it.
        unseen = 2 * (total(room * in_frame) / frame_size) ** 4 * (total(others) / frame_size) ** 2
        variances.append(np.maximum(observed, expected) + of_gaps + unseen)
    return [correction, *gap_sizes, *variances]
