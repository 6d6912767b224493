"""Whether the last of some periods differs from those before it, for someone who looks after every period."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from grayzone.arrays import Floats
from grayzone.stats.intervals import Margins, Z
from grayzone.stats.prompts import PromptSampling

# The chance of any false alarm in all the looks of a year.
FALSE_ALARMS = 0.1
# The last period is tried alone and with the one before it, so that a change can still show in its second.
RECENT = (1, 2)
MOST_EARLIER = 12


class Shift(NamedTuple):
    """The means of the `recent` periods and of the `earlier` ones, which chance may set `margin` apart."""

    recent: int
    earlier: int
    now: float
    before: float
    margin: float
    is_clear: bool


def last_shift(values: Floats, margins: Margins, labels: Floats, chance: Floats, tests: int) -> Shift:
    """Return the shift over the fewest periods that is clear, or else that of the last period alone.

    The periods are in order of time, and each counts by its number of `labels`. `margins` are the audits',
    and `chance` is from `chance_covariance`. Bonferroni's rule spreads the false alarms over all `tests`.
    """
    z, shifts = -ndtri(FALSE_ALARMS / (2 * len(RECENT) * tests)), []
    for recent in RECENT[: len(values) - 1]:
        place = np.arange(len(values))[::-1] - recent
        now, before = (labels * x / (labels @ x) for x in (place < 0, (place >= 0) & (place < MOST_EARLIER)))
        contrast = now - before
        difference = contrast @ values
        # A rise is overstated if the recent figures are too high, and the earlier ones too low.
        noise, gaps = (np.where(contrast * difference > 0, down, up) * abs(contrast) for down, up in margins)
        variance = noise @ noise / Z**2 + (chance @ contrast @ contrast).max()
        margin = float(z * np.sqrt(variance) + gaps.sum())
        # The return to normal after one odd period is no change.
        lasts = (values[-1] - np.median(values[before > 0])) * difference >= difference**2 / 2
        is_clear = bool(abs(difference) > margin and lasts)
        shifts.append(
            Shift(
                recent, int((before > 0).sum()), float(now @ values), float(before @ values), margin, is_clear
            )
        )
    return next((each for each in shifts if each.is_clear), shifts[0])


def chance_covariance(sampling: PromptSampling, measure: int) -> Floats:
    """Return how periods' means vary by which rows came: if prompts are the draws, and if rows are.

    The result is (2, n_periods, n_periods). A period with few rows cannot show its own variance, so it gets
    no less than all periods have, and one more row that differs.
    """
    sizes, variances = np.bincount(sampling.groups), sampling.row_variance[:, measure]
    of_rows = (np.maximum(variances, np.average(variances, weights=sizes)) + 1 / sizes) / sizes
    return np.array([sampling.covariance(measure) + np.diag(of_rows - variances / sizes), np.diag(of_rows)])
