"""What each row stands for, once several samples are taken together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.sampling import Sample


class Weights(NamedTuple):
    """Each row's weights, all (n_rows,). Below, p is its chance of being drawn if there is one sample."""

    drawn: Bools
    correction: Floats
    """By how much a read row's error counts: 1/p - 1 if it was drawn, and -1 if it was read otherwise."""
    variance: Floats
    """By how much a drawn row's squared error counts: (1/p - 1) / p."""
    exposure: Floats
    """What `variance` is on average over all possible samples: 1/p - 1."""
    coverage: Floats
    """1 where the samples speak for a row, and 0 where none could draw it."""

    @classmethod
    def of(cls, samples: Sequence[Sample], row_count: int) -> "Weights":
        """Combine the samples. Each is unbiased given those before it, so their errors are uncorrelated."""
        any_drawn = np.zeros(row_count, dtype=bool)
        correction, variance, exposure, coverage = np.zeros((4, row_count))
        for sample, share in zip(samples, _shares(samples, row_count), strict=True):
            in_frame = sample.chances > 0
            stands_for = in_frame / np.where(in_frame, sample.chances, 1)
            drawn = np.zeros(row_count, dtype=bool)
            drawn[sample.rows] = True
            any_drawn |= drawn
            correction += share * (stands_for * drawn - in_frame)
            variance += share**2 * (stands_for - in_frame) * stands_for * drawn
            exposure += share**2 * (stands_for - in_frame)
            coverage += share * in_frame
        return cls(any_drawn, correction, variance, exposure, coverage)

    @property
    def gap(self) -> Floats:
        """How many rows an unread row leaves unknown: all it was drawn for, or itself if out of reach."""
        return self.correction + 1

    def take(self, rows: Ints) -> "Weights":
        return Weights(self.drawn[rows], *(each[rows] for each in self[1:]))


def _shares(samples: Sequence[Sample], row_count: int) -> list[Floats]:
    """Return each sample's say about each row, by how densely the samples that speak for it were drawn.

    That goes by whole stretches of rows under the same samples. A row's own chances would not do, since a
    row that one sample drew has none in the next.
    """
    stretch = np.zeros(row_count, dtype=np.int64)
    for sample in samples:
        if sample.scope is not None:
            stretch = np.unique(2 * stretch + sample.scope, return_inverse=True)[1]
    drawn = np.array([np.bincount(stretch, sample.chances) for sample in samples])
    return [each[stretch] for each in drawn / drawn.sum(axis=0).clip(1e-12)]
