"""What more audit labels should buy, and where they are best spent."""

from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups
from grayzone.estimating.means import Means
from grayzone.stats.intervals import Z
from grayzone.stats.totals import FEWEST_DRAWN, REFIT_VARIANCE, UNSEEN_ROWS, error_moments, sum_by_group

_SIZES_TRIED = 24
_FIRST_SIZE = 10
_BISECTIONS = 20
# Chances follow the model's doubt, and every row keeps one, since errors that it is sure of matter most.
_POWER_OF_DOUBT, _LEAST_WEIGHT = 0.75, 0.08
# What the intervals add to the normal margin for skew and for few degrees of freedom, about.
_WIDENING = 1.1


def draw_weights(guesses: Floats) -> Floats:
    """Return how likely each row is to be drawn, beside the other rows of its group."""
    return np.asarray((1 - (guesses**2).sum(axis=1)).clip(0) ** _POWER_OF_DOUBT + _LEAST_WEIGHT)


class Forecast:
    """Each group's margins after further draws, if the model errs as often as it expects."""

    def __init__(self, estimator: Estimator, means: Means) -> None:
        groups, count = means.groups, len(means.groups.values)
        is_open = ~estimator.known[groups.rows]
        rows, codes = groups.rows[is_open], groups.codes[is_open]
        weights = draw_weights(estimator.guesses[rows])
        chances = (weights / np.bincount(codes, weights)[codes])[:, None]
        by_guess, extreme = error_moments(estimator.guesses[rows], means.measures.values, 2)
        self._means, self._sizes = means, groups.sizes[:, None]
        self._spread, self._unseen, self._own = (
            sum_by_group(each, codes, count) for each in (by_guess / chances, extreme / chances, by_guess)
        )
        self.unread: Floats = np.bincount(codes, minlength=count).astype(float)
        self.drawn = np.bincount(groups.codes, (estimator.weights.drawn & estimator.known)[groups.rows])
        self._prompts = means.prompt_margins.mean(axis=0)

    def margins(self, more: Floats) -> Floats:
        """Return half of each interval's width (n_groups, n_measures) after `more` draws in each group."""
        drawn, unread = self.drawn[:, None], self.unread[:, None].clip(1)
        more = np.minimum(more[:, None], unread).clip(1e-9)
        total, left = drawn + more, 1 - more / unread
        spread = self._spread + UNSEEN_ROWS / (total + UNSEEN_ROWS) * self._unseen
        # For few draws this is spread/more less the rows' own variance, and with all of them it is 0.
        fresh = spread / more * left ** (unread * self._own / spread.clip(1e-300)).clip(0.2, 1)
        fresh = _WIDENING * Z * np.sqrt(REFIT_VARIANCE * fresh) / self._sizes
        noise, gaps = (each.mean(axis=0) for each in self._means.audit_margins)
        now = np.where(drawn < FEWEST_DRAWN, fresh * np.sqrt(more / drawn.clip(1)), noise)
        audit = np.hypot(drawn * now, more * fresh) / total + (drawn >= FEWEST_DRAWN) * gaps * drawn / total
        anything = np.ptp(self._means.bounds, axis=0) / 2 * left * self.unread[:, None] / self._sizes
        audit = np.where(total < FEWEST_DRAWN, anything, np.minimum(audit, anything))
        return np.asarray(np.hypot(audit, self._prompts))

    def needed(self, margin: float) -> Floats:
        """Return how many more draws each group needs for all its margins to be at most this."""
        low, high = np.zeros_like(self.unread), np.log1p(self.unread)
        for _ in range(_BISECTIONS):
            is_enough = self.margins(np.expm1(middle := (low + high) / 2)).max(axis=1) <= margin
            low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
        return np.where(self._means.margins.max(axis=1) <= margin, 0, np.expm1(high))

    def shares(self, count: int) -> Floats:
        """Divide draws among the groups: evenly at first, and then to those whose intervals are widest."""
        if not self.drawn.any():
            return even_shares(self.unread, count)
        low, high = 0.0, float(self._means.margins.max())
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if self.needed(middle).sum() >= count else (low, middle)
        return scaled_shares(self.needed(low), self.unread, count)


def even_shares(unread: Floats, count: int) -> Floats:
    return scaled_shares(np.ones(len(unread)), unread, count)


def scaled_shares(wanted: Floats, unread: Floats, count: int) -> Floats:
    """Return shares in proportion to `wanted` that add up to `count`, as far as the groups have rows."""
    wanted, is_full = wanted + 1e-12, np.zeros(len(unread), dtype=bool)
    while not is_full.all():
        others = np.where(is_full, 0, wanted)
        shares = np.where(is_full, unread, others * (count - unread[is_full].sum()) / others.sum())
        if not (over := shares > unread).any():
            return np.where(shares < 1e-6, 0, shares)
        is_full |= over
    return unread


@dataclass(frozen=True, eq=False)
class AuditPlan:
    """Half the width of the rates' intervals, on average over groups and classes, for audits of each size.

    It takes the model to be wrong as often as it expects, and counts the audits that are done.
    """

    sizes: Ints
    margins: Floats

    @classmethod
    def of(cls, estimator: Estimator, groups: Groups) -> "AuditPlan":
        forecast = Forecast(estimator, estimator.means(groups))
        unread = int(forecast.unread.sum())
        tried = np.geomspace(min(_FIRST_SIZE, unread or 1), unread or 1, _SIZES_TRIED).round().astype(int)
        sizes = np.unique([0, *tried.clip(max=unread)])
        margins = [forecast.margins(forecast.shares(size)).mean() for size in sizes.tolist()]
        return cls(sizes, np.minimum.accumulate(margins))

    @property
    def unread(self) -> int:
        return int(self.sizes[-1])

    def margin(self, count: int) -> float:
        """Return the margin, as a fraction, that `count` more audit labels should give."""
        return float(np.interp(np.log1p(count), np.log1p(self.sizes), self.margins))

    def count(self, margin: float) -> int | None:
        """Return the labels that `margin` needs, or None if there are too few prompts for it."""
        if margin < self.margins[-1]:
            return None
        size = np.expm1(np.interp(-margin, -self.margins, np.log1p(self.sizes)))
        return min(int(np.ceil(size - 1e-6)), self.unread)
