"""What more audit labels should buy, and where they are best spent."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from grayzone.arguments import described
from grayzone.arrays import Floats, Ints
from grayzone.display import View, displayed, table_of
from grayzone.errors import GrayzoneError
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups
from grayzone.estimating.means import Means
from grayzone.stats.intervals import Z
from grayzone.stats.totals import FEWEST_DRAWN, REFIT_VARIANCE, UNSEEN_ROWS, error_moments, sum_by_group
from grayzone.store.kinds import QuestionKind, Tags
from grayzone.strings import counted

_SIZES_TRIED = 24
_FIRST_SIZE = 10
_BISECTIONS = 20
# Chances follow the model's doubt, and every row keeps one, since errors that it is sure of matter most.
_POWER_OF_DOUBT, _LEAST_WEIGHT = 0.75, 0.08
# What the intervals add to the normal margin for skew and for few degrees of freedom, about.
_WIDENING = 1.05


def draw_weights(guesses: Floats, kind: QuestionKind) -> Floats:
    """Return how likely each row is to be drawn, beside the other rows of its group."""
    doubt = 1 - (guesses**2).sum(axis=1)
    if isinstance(kind, Tags) and len(guesses):
        # The tags that are most in doubt have the widest intervals, and so the most say.
        doubts = 2 * guesses[:, :-1] * (1 - guesses[:, :-1])
        doubt = doubts @ (says := doubts.mean(axis=0)) / max(says.sum(), 1e-12)
    return np.asarray(doubt.clip(0) ** _POWER_OF_DOUBT + _LEAST_WEIGHT)


_USUAL_SIZE = 100


class Forecast:
    """Each group's margins after further draws, if the model errs as often as it expects."""

    def __init__(self, estimator: Estimator, means: Means) -> None:
        groups, count = means.groups, len(means.groups.values)
        is_open = ~estimator.known[groups.rows]
        rows, codes = groups.rows[is_open], groups.codes[is_open]
        weights = draw_weights(estimator.guesses[rows], estimator.row_labels.answers.kind)
        chances = (weights / np.bincount(codes, weights)[codes])[:, None]
        values = np.eye(2, 1) if estimator.tag_estimator else means.measures.values
        moments = [error_moments(each.guesses[rows], values, 2) for each in estimator.parts.values()]
        by_guess, extreme = map(np.hstack, zip(*moments, strict=True))
        self._means, self._sizes = means, groups.sizes[:, None]
        self._spread, self._unseen, self._own = (
            sum_by_group(each, codes, count) for each in (by_guess / chances, extreme / chances, by_guess)
        )
        self.unread: Floats = np.bincount(codes, minlength=count).astype(float)
        self.drawn = np.bincount(groups.codes, (estimator.weights.drawn & estimator.known)[groups.rows])
        self._prompts = means.prompt_margins.mean(axis=0)
        # The more rows are read, the more the forecast goes by how wide all groups' intervals came out.
        drawn, noise = self.drawn[:, None], means.audit_margins.noise.mean(axis=0)
        expected = self._expected(np.minimum(drawn, self.unread[:, None] / 2).clip(0.5)).clip(1e-12)
        counted = drawn * (drawn >= FEWEST_DRAWN)
        logs = counted * np.log((noise / expected).clip(0.5, 2))
        self._surprise = np.exp(logs.sum(axis=0) / (counted.sum() + _FIRST_SIZE))
        expected *= self._surprise
        self._now = np.where(drawn < FEWEST_DRAWN, expected, noise)
        # To chase a group's own errors would dilute just those that were found, and so bias its rate.
        self._steadied = np.sqrt(self._now.clip(expected / 2, 2 * expected) * expected)

    def margins(self, more: Floats, *, steadied: bool = False) -> Floats:
        """Return half of each interval's width (n_groups, n_measures) after `more` draws in each group."""
        drawn, more = self.drawn[:, None], np.minimum(more, self.unread)[:, None].clip(1e-9)
        total, left = drawn + more, 1 - more / self.unread[:, None].clip(1)
        fresh = self._expected(more) * self._surprise
        now, gaps = self._steadied if steadied else self._now, self._means.audit_margins.gaps.mean(axis=0)
        audit = np.hypot(drawn * now, more * fresh) / total + (drawn >= FEWEST_DRAWN) * gaps * drawn / total
        anything = np.ptp(self._means.bounds, axis=0) / 2 * left * self.unread[:, None] / self._sizes
        audit = np.where(total < FEWEST_DRAWN, anything, np.minimum(audit, anything))
        return np.asarray(np.hypot(audit, self._prompts))

    def _expected(self, draws: Floats) -> Floats:
        """Return the margins that so many draws would give by themselves, by the model's own doubt."""
        unread = self.unread[:, None].clip(1)
        spread = self._spread + UNSEEN_ROWS / (self.drawn[:, None] + draws + UNSEEN_ROWS) * self._unseen
        # For few draws this is spread/draws less the rows' own variance, and with all of them it is 0.
        power = (unread * self._own / spread.clip(1e-300)).clip(0.2, 1)
        variance = spread / draws * (1 - draws / unread) ** power
        return np.asarray(_WIDENING * Z * np.sqrt(REFIT_VARIANCE * variance) / self._sizes)

    def needed(self, margin: float, *, steadied: bool = False) -> Floats:
        """Return how many more draws each group needs for all its margins to be at most this."""
        low, high = np.zeros_like(self.unread), np.log1p(self.unread)
        for _ in range(_BISECTIONS):
            is_enough = (
                self.margins(np.expm1(middle := (low + high) / 2), steadied=steadied).max(axis=1) <= margin
            )
            low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
        return np.where(self.margins(0 * low, steadied=steadied).max(axis=1) <= margin, 0, np.expm1(high))

    def shares(self, count: int, margin: float | None = None) -> Floats:
        """Divide draws among the groups: evenly at first, and then to those whose intervals are widest.

        Groups that have reached any `margin` get none.
        """
        if not self.drawn.any():
            return even_shares(self.unread, count)
        is_wide = self._means.margins.max(axis=1) > (margin or 0)
        low, high = 0.0, float(np.ptp(self._means.bounds))
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            is_too_sharp = self.needed(middle, steadied=True)[is_wide].sum() >= count
            low, high = (middle, high) if is_too_sharp else (low, middle)
        return scaled_shares(self.needed(low, steadied=True) * is_wide, self.unread, count)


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


@displayed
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
        _check_amount(count, "count")
        return float(np.interp(np.log1p(float(count)), np.log1p(self.sizes), self.margins))

    def count(self, margin: float) -> int | None:
        """Return the labels that `margin` needs, or None if there are too few prompts for it."""
        _check_amount(margin, "margin")
        if margin < self.margins[-1]:
            return None
        size = np.expm1(np.interp(-margin, -self.margins, np.log1p(self.sizes)))
        return min(int(np.ceil(size - 1e-6)), self.unread)

    def _brief(self) -> str:
        count = min(_USUAL_SIZE, self.unread)
        return f"{counted(count, 'more label')} should give a margin of {self.margin(count):.3f}."

    def _view(self) -> View:
        return View([table_of(["count", "margin"], list(zip(self.sizes, self.margins, strict=True)))])


def _check_amount(amount: object, name: str) -> None:
    if not isinstance(amount, Real) or not float(amount) >= 0:
        raise GrayzoneError(f"A {name} is a number from 0 up, but got {described(amount)}.")
