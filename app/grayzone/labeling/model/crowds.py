"""Finds groups that are new as a whole, such as a stock reply whose every word is familiar."""

import numpy as np

from grayzone.arrays import Bools, Floats

FEWEST_IN_CROWD = 10
# Nearer than this to a known text, a row is a variant of it.
LEAST_APART = 0.05


def is_crowding(vectors: Floats, apart: Floats, others: Floats) -> Bools:
    """Return whether the other is less than half as far from a vector as anything known, as (n_vectors,
    n_others).

    Both hold unit behavior vectors, and `apart` is each vector's cosine distance to the nearest known one.
    """
    least_cosines = np.where(apart < LEAST_APART, np.inf, 1 - apart / 2)
    return np.asarray(vectors @ others.T > least_cosines[:, None])
