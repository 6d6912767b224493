"""Multiplying every row by the coefficients, which is most of the time that a large refit takes."""

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats

# SciPy multiplies by one vector four times as fast as by a matrix of any narrow width.
_MOST_SINGLE_VECTORS = 4


def centered_scores(features: Floats | sparse.csr_matrix, coefficients: Floats) -> Floats:
    """`features @ coefficients`, less each row's mean. So the last class follows from the others."""
    count = coefficients.shape[1]
    # As a product, since numpy is slow along an axis of three.
    centered = (np.eye(count, dtype=np.float32) - 1 / count) @ coefficients.astype(np.float32, copy=False).T
    if isinstance(features, np.ndarray) or count - 1 > _MOST_SINGLE_VECTORS:
        return np.asarray(features @ centered.T)
    leading = [features @ each for each in centered[:-1]]
    return np.column_stack([*leading, -np.sum(leading, axis=0)])
