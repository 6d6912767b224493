"""Pairs as games between models: who met whom, and how often each won."""

from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import SEPARATOR, By, Groups
from grayzone.estimating.units import PERCENT
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import A, B, Pair
from grayzone.subsets.pairs import longer_sides


@dataclass(frozen=True, eq=False)
class Matchups:
    """The `rows` in which two different models met. `sides` (2, n) indexes `models`, for A and then B."""

    rows: Ints
    sides: Ints
    models: list[str]

    @classmethod
    def of(cls, estimator: Estimator) -> Self:
        """Where no chosen pair names two different models, the sides themselves are the two players."""
        if not isinstance(estimator.row_labels.answers.kind, Pair):
            raise GrayzoneError("Win rates need a question about pairs, as in “pair: Which is better?”")
        rows = np.flatnonzero(estimator.subset.mask)
        if (models := estimator.responses.models) is not None:
            cells = pd.Series(np.array(models, dtype=object)[:, rows].ravel()).str.strip()
            codes, names = pd.factorize(cells.where(cells != ""), sort=True)
            sides = codes.reshape(2, -1)
            if (is_game := (sides[0] != sides[1]) & (sides >= 0).all(axis=0)).any():
                return cls(rows, sides, list(names)).only(is_game)
        return cls(rows, np.array([0 * rows, 0 * rows + 1]), [A, B])

    def only(self, kept: Bools) -> Self:
        present, sides = np.unique(self.sides[:, kept], return_inverse=True)
        return type(self)(self.rows[kept], sides.reshape(2, -1), [self.models[at] for at in present])

    def by_matchup(self) -> Groups:
        """Return a group for each two models that met, seen from the side of the first by name."""
        count = len(self.models)
        pairs, codes = np.unique(self.sides.min(axis=0) * count + self.sides.max(axis=0), return_inverse=True)
        values = [(self.models[pair // count], self.models[pair % count]) for pair in pairs.tolist()]
        return Groups(self.rows, codes, list(values), self.sides[0] > self.sides[1])

    def by_model(self) -> Groups:
        """Return each model's games, seen from its side. So every row is in two groups."""
        is_b = np.repeat([False, True], len(self.rows))
        return Groups(np.tile(self.rows, 2), self.sides.ravel(), [(name,) for name in self.models], is_b)

    def between(self, weights: Floats) -> Floats:
        """Add up a weight for each row by its two models, in either order: (n_models, n_models)."""
        count = len(self.models)
        sums = np.bincount(self.sides[0] * count + self.sides[1], weights, count**2).reshape(count, count)
        return np.asarray(sums + sums.T)

    def leagues(self) -> list[Self]:
        """Split the models into those that met, directly or through others. The largest league is first."""
        from scipy.sparse.csgraph import connected_components

        count, league = connected_components(self.between(np.ones(len(self.rows))))
        own = (self.only(league[self.sides[0]] == at) for at in range(count))
        return sorted(own, key=lambda each: -len(each.models))


def win_rates(estimator: Estimator, by: By = None) -> pd.DataFrame:
    """Return how often the first of each two models wins, with a tie as half, within each group of `by`."""
    matchups = Matchups.of(estimator)
    games = estimator.groups(by).split_by(matchups.by_matchup(), len(estimator.responses))
    means, values = estimator.means(games), games.values
    frame = pd.DataFrame(
        {
            "first": [each[-2] for each in values],
            "second": [each[-1] for each in values],
            **means.columns("rate"),
            **({"group": [SEPARATOR.join(each[:-2]) for each in values]} if by else {}),
        }
    )
    frame.attrs = pair_facts(estimator, matchups, games)
    return frame


def pair_facts(estimator: Estimator, matchups: Matchups, groups: Groups) -> dict[Any, Any]:
    """Return how often the longer reply wins, and what the win rates rest on."""
    longer = longer_wins(estimator)
    remarks = [*estimator.remarks(groups), left_out_in_words(estimator, matchups), longer_in_words(longer)]
    return {"remarks": list(filter(None, remarks)), "longer_wins": longer and astuple(longer)}


def left_out_in_words(estimator: Estimator, matchups: Matchups) -> str:
    count = len(estimator.subset) - len(matchups.rows)
    return f"Pairs that do not name two different models are left out: {count:,}." if count else ""


def longer_in_words(wins: Estimate | None) -> str:
    return f"The longer reply wins {PERCENT.words(wins)} of the time, with a tie as half." if wins else ""


def longer_wins(estimator: Estimator) -> Estimate | None:
    """Return the longer reply's win rate, or None if it is not measured or no lengths differ."""
    lead = longer_sides(estimator.responses)
    if not len(rows := np.flatnonzero(estimator.subset.mask & (lead != 0))):
        return None
    means = estimator.means(Groups(rows, 0 * rows, [()], lead[rows] < 0))
    return Estimate(float(means.values[0, 0]), *means.ends[:, 0, 0].tolist()) if means.corrected[0] else None
