"""How far rates could differ on other prompts, where the rows of one prompt are one draw.

With every row read, these are the clustered and paired standard errors of Miller, arXiv 2411.00640.
`expected` (n_rows, n_kinds) is 0 or 1 for a row that was read, and else its probabilities. `rates`
(n_groups, n_kinds) are the audit's estimates, which set each row's own variance.
"""

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.stats.intervals import Z
from grayzone.stats.totals import cells_of, sum_by_group

# No prompt that differs in n still leaves room for about three in n, which two squares give.
_LEAST_SQUARES = 2


def rate_margins(expected: Floats, rates: Floats, groups: Ints, prompts: Ints) -> Floats:
    """Return Wilson's margins, down and up, for the draws that the rows are worth: (2, n_groups, n_kinds)."""
    from_prompts = np.bincount(groups)[:, None] / _design_effect(expected, groups, prompts)
    draws = from_prompts.clip(1)
    center = (draws * rates + Z**2 / 2) / (draws + Z**2)
    reach = Z * np.sqrt(draws * rates * (1 - rates) + Z**2 / 4) / (draws + Z**2)
    return np.array([rates - center + reach, center + reach - rates]).clip(0)


def difference_margin(expected: Floats, rates: Floats, groups: Ints, prompts: Ints) -> Floats:
    """Return the margin (n_kinds,) of group 1's rates minus group 0's. Prompts that both have are paired."""
    sizes = np.bincount(groups)[:, None]
    alone = rates * (1 - rates) * _design_effect(expected, groups, prompts) / sizes
    keys = np.unique(prompts, return_inverse=True)[1]
    shares = _deviations(expected, groups) / sizes[groups]
    first, second = (sum_by_group(shares * (groups == each)[:, None], keys) for each in (0, 1))
    # Probabilities vary less than labels do, so with rows unread this credits pairing too little.
    variance = (alone.sum(axis=0) - 2 * (first * second).sum(axis=0)).clip(0)
    draws = min(len(np.unique(prompts[groups == each])) for each in (0, 1))
    return np.asarray(Z * np.sqrt(np.hypot(variance * draws / max(draws - 1, 1), _LEAST_SQUARES / draws**2)))


def _deviations(expected: Floats, groups: Ints) -> Floats:
    return np.asarray(expected - (sum_by_group(expected, groups) / np.bincount(groups)[:, None])[groups])


def _design_effect(expected: Floats, groups: Ints, prompts: Ints) -> Floats:
    """Return the variance as a multiple of independent rows'. Where nothing varies, the most it could be."""
    cells, deviations = cells_of(prompts, groups), _deviations(expected, groups)
    together = sum_by_group(deviations * sum_by_group(deviations, cells)[cells], groups)
    apart = sum_by_group(deviations**2, groups)
    most = (np.bincount(groups, np.bincount(cells)[cells]) / np.bincount(groups))[:, None]
    return np.where(apart > 1e-9, together / apart.clip(1e-9), most).clip(1)
