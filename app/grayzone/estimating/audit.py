"""An audit in rounds: where it stands, and which rows it draws next."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.estimating.audit_plan import Forecast, draw_weights, even_shares, scaled_shares
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import By, Groups
from grayzone.estimating.leaderboard import Leaderboard
from grayzone.estimating.matchups import Matchups
from grayzone.estimating.means import Means
from grayzone.stats.sampling import capped_chances, draw_rows
from grayzone.stats.weights import Round
from grayzone.store.kinds import Pair

ROUND_ROWS = 20
# Those of six models. Among more, the leaderboard is the figure, and single win rates are not.
_MOST_MATCHUPS = 15
# Later rounds are drawn by a better model, so they count for a little more.
_POWER_OF_LABELS = 0.25


@dataclass(frozen=True, eq=False)
class Auditor:
    """An audit's groups under one prediction. It only reads snapshots, so a thread may use it."""

    estimator: Estimator
    groups: Groups

    @cached_property
    def margin(self) -> float | None:
        """Half the width of the widest interval, or None while some group has none."""
        if not self.estimator.row_labels.answers.own_classes:
            return None
        if not (means := self._means).corrected.all():
            return None
        boards = (Leaderboard.of(self.estimator, league) for league in self._leagues)
        return float(max([means.margins.max(), *(np.ptp(each.ends, axis=0).max() / 2 for each in boards)]))

    def is_sharp(self, margin: float | None) -> bool:
        return margin is not None and self.margin is not None and self.margin <= margin

    def rows_left(self, margin: float, waiting: int = 0) -> int | None:
        """Return about how many more rows a margin takes, or None if nothing can be said yet.

        An audit ends only between rounds, so the count is the `waiting` rows plus whole rounds.
        """
        if (forecast := self._forecast) is None:
            return None
        if self.is_sharp(margin):
            return waiting
        needed = forecast.needed(margin).sum()
        if self._leagues and self.margin is not None:
            # A leaderboard's variance falls as 1/drawn - 1/all does.
            drawn, unread = forecast.drawn.sum().clip(1), forecast.unread.sum()
            ratio = (margin / max(self.margin, margin)) ** 2
            needed = max(needed, (drawn + unread) / (1 + ratio * unread / drawn) - drawn)
        rounds = ceil((max(float(needed), 1) - waiting) / ROUND_ROWS)
        return min(waiting + max(rounds, 0) * ROUND_ROWS, int(forecast.unread.sum()))

    def next_round(
        self, count: int, random: np.random.Generator, waiting: Ints, margin: float | None = None
    ) -> Round:
        """Draw unread rows other than those `waiting` for an answer. Nothing is stored."""
        groups, row_labels = self.groups, self.estimator.row_labels
        left_out: Bools = row_labels.answers.read
        left_out[waiting] = True
        is_open = ~left_out[groups.rows]
        rows, codes = groups.rows[is_open], groups.codes[is_open]
        guesses, unread = row_labels.held_out[rows], np.bincount(codes, minlength=len(groups.values)) * 1.0
        shares = (
            even_shares(unread, count) if self._forecast is None else self._forecast.shares(count, margin)
        )
        chances = _chances(
            draw_weights(guesses, row_labels.answers.kind), codes, scaled_shares(shares, unread, count)
        )
        predicted = np.pad(guesses, ((0, 0), (1, 0))).argmax(axis=1)
        drawn = draw_rows(chances, codes * (guesses.shape[1] + 1) + predicted, random)
        says = np.bincount(codes, chances, len(unread)) * (ROUND_ROWS + left_out.sum()) ** _POWER_OF_LABELS
        return Round(rows[drawn], chances[drawn], says, np.packbits(left_out))

    @cached_property
    def _means(self) -> Means:
        return self.estimator.means(self.groups)

    @cached_property
    def _leagues(self) -> list[Matchups]:
        """The leaderboards that an audit of pairs is to make sharp, unless it was told other groups."""
        is_usual = self.groups.mirrored is not None or self.groups.values == [()]
        return Matchups.of(self.estimator).leagues() if is_usual and _has_models(self.estimator) else []

    @cached_property
    def _forecast(self) -> Forecast | None:
        if not self.estimator.row_labels.answers.own_classes:
            return None
        return Forecast(self.estimator, self._means)


def audit_groups(estimator: Estimator, by: By) -> Groups:
    """Return the groups whose figures an audit makes sharp. Among a few models, they are the matchups."""
    if not by and _has_models(estimator):
        matchups = Matchups.of(estimator).by_matchup()
        if len(matchups.values) <= _MOST_MATCHUPS:
            # Pairs that are no game still count in the accuracy and in the sides' rates.
            return matchups.with_rest(estimator.subset.mask, ("", ""))
    return estimator.groups(by)


def _has_models(estimator: Estimator) -> bool:
    return isinstance(estimator.row_labels.answers.kind, Pair) and estimator.responses.models is not None


def _chances(weights: Floats, groups: Ints, shares: Floats) -> Floats:
    """Return chances that add up to each group's share."""
    chances = weights * (shares / np.bincount(groups, weights, len(shares)).clip(1e-300))[groups]
    for group in np.unique(groups[chances > 1 - 1e-9]):
        chances[groups == group] = capped_chances(weights[groups == group], float(shares[group]))
    return np.asarray(chances)
