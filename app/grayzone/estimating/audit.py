"""Which rows an audit draws."""

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.sampling import Sample, draw_sample

# Every row keeps a fair chance, since the errors that matter most are those the model is sure of.
_LEAST_WEIGHT = 0.15


def draw_audit(
    probabilities: Floats, read: Bools, groups: Ints, size: int, random: np.random.Generator
) -> Sample:
    """Sample the rows not yet `read`: the doubtful more often, and about as many from each group."""
    doubt = np.sqrt((1 - (probabilities**2).sum(axis=1)).clip(0))
    weights = np.where(read, 0, doubt + _LEAST_WEIGHT)
    # Equal numbers make each group's rates about equally precise.
    weights /= np.bincount(groups, weights).clip(1e-12)[groups]
    predicted = np.pad(probabilities, ((0, 0), (1, 0))).argmax(axis=1)
    return draw_sample(weights, groups * (predicted.max() + 1) + predicted, size, random)
