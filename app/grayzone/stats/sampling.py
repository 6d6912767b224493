"""Random samples in which every row's chance is known."""

import numpy as np

from grayzone.arrays import Floats, Ints


def draw_rows(chances: Floats, spread_over: Ints, random: np.random.Generator) -> Ints:
    """Draw distinct rows with these chances, which add up to a whole number. Return them in random order.

    Rows are lined up by `spread_over` and taken at even steps (Madow's systematic sampling), so each
    of its values gets its share of the sample.
    """
    line = random.permutation(np.flatnonzero((chances > 0) & (chances < 1)))
    line = line[np.argsort(spread_over[line], kind="stable")]
    steps = random.random() + np.arange(round(chances[line].sum()))
    drawn = line[np.searchsorted(np.cumsum(chances[line]), steps, side="right").clip(max=len(line) - 1)]
    return random.permutation(np.union1d(np.flatnonzero(chances == 1), drawn))


def capped_chances(weights: Floats, size: float) -> Floats:
    """Return chances that add up to `size`, which is at most the number of rows with any weight."""
    certain = np.zeros(len(weights), dtype=bool)
    while True:
        others = np.where(certain, 0.0, weights)
        chances = others * (size - certain.sum()) / (others.sum() or 1)
        if not (over := chances > 1 - 1e-9).any():
            return np.where(certain, 1.0, chances)
        certain |= over
