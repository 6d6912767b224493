"""Ranges of ranks that hold for all groups at once.

A group is surely above another if their difference is clear among all pairs. The critical value is that of
the largest standardized error, and is lowered step by step: the method of Mogstad, Romano, Shaikh and
Wilhelm for inference on ranks.
"""

import numpy as np
from scipy.special import ndtri

from grayzone.arrays import Bools, Floats, Ints
from grayzone.stats.intervals import ROUNDING, Margins, Z

_DRAWS = 4000
# Past this many groups, Bonferroni's bound stands in for the simulation.
_MOST_SIMULATED = 60


def ranks_of(values: Floats) -> Ints:
    """Return each value's rank, with 1 for the highest. Equal values share the better one."""
    return np.asarray(1 + len(values) - np.searchsorted(np.sort(values), values + ROUNDING, side="right"))


def rank_ranges(values: Floats, covariance: Floats, margins: Margins) -> tuple[Ints, Ints]:
    """Return each group's best and worst rank, which hold for all groups in 95 samples of 100.

    `margins` say how far the truth may lie below each group's value minus each other's: (n_groups, n_groups).
    """
    count = len(values)
    lead, is_open = values[:, None] - values - margins.gaps - ROUNDING, ~np.eye(count, dtype=bool)
    errors = _standardized_errors(covariance) if count <= _MOST_SIMULATED else None
    while is_open.any():
        critical = ndtri(1 - 0.05 / is_open.sum()) if errors is None else _critical(errors, is_open)
        if not (is_clear := is_open & (lead > max(critical / Z, 1) * margins.noise)).any():
            break
        is_open &= ~is_clear
    is_above = ~is_open & ~np.eye(count, dtype=bool)
    return 1 + is_above.sum(axis=0), count - is_above.sum(axis=1)


def _standardized_errors(covariance: Floats) -> Floats:
    """Simulate each difference's error, in its own standard deviations: (n_draws, n_groups, n_groups)."""
    sizes, directions = np.linalg.eigh(covariance)
    normal = np.random.default_rng(0).standard_normal((_DRAWS, len(covariance)))
    errors = (normal * np.sqrt(sizes.clip(0)) @ directions.T).astype(np.float32)
    differences = errors[:, :, None] - errors[:, None, :]
    return np.asarray(differences / differences.std(axis=0).clip(1e-12))


def _critical(errors: Floats, pairs: Bools) -> float:
    return float(np.quantile(errors[:, pairs].max(axis=1), 0.95))
