"""The figures that a kind of question has besides its classes' rates: mean ratings, or win rates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import By, columns_of, grouping_columns
from grayzone.estimating.matchups import Matchups, left_out_in_words, longer_in_words, win_rates
from grayzone.estimating.ranking import ranking
from grayzone.estimating.units import PERCENT, Unit, unit_of, win_rate_cell
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import MEAN, Pair
from grayzone.strings import NO_VALUE

Record = dict[Any, Any]


@dataclass(frozen=True, eq=False)
class Figures:
    """A subset's figures in the groups of `by`."""

    estimator: Estimator
    by: By

    def __post_init__(self) -> None:
        self.to_json()  # This reads all that is needed, since a summary outlives its project.

    @property
    def unit(self) -> Unit:
        return unit_of(self.estimator.row_labels.answers.kind)

    @property
    def is_ranked(self) -> bool:
        raise NotImplementedError

    @property
    def sentence(self) -> str:
        """The figure for the whole subset, or nothing where only a ranking can sum it up."""
        raise NotImplementedError

    @property
    def remark(self) -> str:
        """What a reviewer asks first."""
        return ""

    @cached_property
    def ranking(self) -> pd.DataFrame | None:
        """The ranking, unless there is nothing to rank, or too much."""
        return self._ranking(self.by)

    def _ranking(self, by: By) -> pd.DataFrame | None:
        try:
            return ranking(self.estimator, by, None) if self.is_ranked else None
        except GrayzoneError:
            return None

    def table(self) -> pd.DataFrame:
        """Return the figures in words."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        return {"ranking": [] if self.ranking is None else self.ranking.to_dict("records")}

    def words(self, line: Record, key: str) -> str:
        return self.unit.words(figure_in(line, key)) if line["corrected"] else self.unit.guess(line[key])


class MeanRatings(Figures):
    @property
    def is_ranked(self) -> bool:
        return len(self.means) > 1

    @cached_property
    def means(self) -> list[Record]:
        return self.estimator.mean_ratings(self.by).to_dict("records")

    @cached_property
    def overall(self) -> Record:
        return self.estimator.mean_ratings().to_dict("records")[0]

    @property
    def sentence(self) -> str:
        if not self.overall["corrected"]:
            return "The mean rating is not measured yet."
        ends = " to ".join(self.unit.tick(end or 0) for end in (self.unit.least, self.unit.most))
        return f"The mean rating is {self.words(self.overall, 'mean')}, on a scale from {ends}."

    def table(self) -> pd.DataFrame:
        lines = self.means if self.by else []
        if not any(each.period for each in grouping_columns(self.estimator.responses, self.by)):
            lines = sorted(lines, key=lambda x: (not x["corrected"], -x["mean"]))
        cells = [
            [x["group"] or NO_VALUE, f"{x['n']:,}", self.words(x, "mean")] for x in [*lines, self.overall]
        ]
        return pd.DataFrame(cells, columns=["group", "responses", "mean rating"])

    def to_json(self) -> dict[str, Any]:
        return {"means": self.means, "overall_mean": self.overall, **super().to_json()}


class WinRates(Figures):
    """Win rates. Two models need no leaderboard, whose figure would be taken for their win rate."""

    @property
    def is_ranked(self) -> bool:
        return len(self._matchups.models) > 2

    @cached_property
    def overall(self) -> list[Record]:
        """Each two models' win rate, whatever the group."""
        return self._overall.to_dict("records")

    @cached_property
    def rates(self) -> list[Record]:
        return win_rates(self.estimator, self.by).to_dict("records") if self.by else self.overall

    @property
    def longer_wins(self) -> Estimate | None:
        found = self._overall.attrs["longer_wins"]
        return Estimate(*found) if found else None

    @property
    def sentence(self) -> str:
        return "" if self.is_ranked else win_rate_in_words(self.overall[0])

    @property
    def remark(self) -> str:
        return longer_in_words(self.longer_wins)

    @property
    def left_out(self) -> str:
        return left_out_in_words(self.estimator, self._matchups)

    @cached_property
    def standings(self) -> list[str]:
        """The models from best to worst, league by league. Those that are too many to rank go by name."""
        ranked = self._ranking(None) if self.by else self.ranking
        return self._matchups.models if ranked is None else list(ranked.group)

    @cached_property
    def matrix(self) -> dict[tuple[str, str], Record]:
        """Each of the `overall` win rates, from either model's side."""
        return {(x["first"], x["second"]): x for line in self.overall for x in (line, mirrored(line))}

    def cell(self, line: Record) -> str:
        return win_rate_cell(figure_in(line, "rate"), line["corrected"])

    def rows(self, *models: str, group: str | None = None) -> Ints:
        """Return the pairs in which all these models took part, within a group of `by`."""
        rows, *others = (self._games[name] for name in models)
        for other in others:
            rows = np.intersect1d(rows, other, assume_unique=True)
        if group is None:
            return rows
        names, strata = self._strata
        return np.asarray(rows[strata[rows] == names[group]])

    def table(self) -> pd.DataFrame:
        place = {name: at for at, name in enumerate(self.standings)}
        lines = [x if place[x["first"]] < place[x["second"]] else mirrored(x) for x in self.rates]
        lines.sort(key=lambda x: (x.get("group", ""), place[x["first"]], place[x["second"]]))
        cells = [
            [x.get("group") or NO_VALUE, x["first"], x["second"], f"{x['n']:,}", self.words(x, "rate")]
            for x in lines
        ]
        table = pd.DataFrame(cells, columns=["group", "first", "second", "pairs", "first’s win rate"])
        return table if self.by else table.drop(columns="group")

    def to_json(self) -> dict[str, Any]:
        longer = self.longer_wins
        return {"win_rates": self.rates, "longer_wins": longer and vars(longer), **super().to_json()}

    @cached_property
    def _matchups(self) -> Matchups:
        return Matchups.of(self.estimator)

    @cached_property
    def _overall(self) -> pd.DataFrame:
        return win_rates(self.estimator)

    @cached_property
    def _games(self) -> dict[str, Ints]:
        return {name: np.sort(rows) for (name,), rows in self._matchups.by_model().members().items()}

    @cached_property
    def _strata(self) -> tuple[dict[str, int], Ints]:
        groups, row_count = self.estimator.groups(self.by), len(self.estimator.responses)
        return {name: at for at, name in enumerate(groups.names)}, groups.strata(row_count)


def figures_for(estimator: Estimator, by: By) -> MeanRatings | WinRates | None:
    kind, by = estimator.row_labels.answers.kind, columns_of(by)
    if kind.figure == MEAN:
        return MeanRatings(estimator, by)
    return WinRates(estimator, by) if isinstance(kind, Pair) else None


def figure_in(line: Record, key: str) -> Estimate:
    return Estimate(line[key], line["low"], line["high"])


def win_rate_in_words(line: Record) -> str:
    if not line["corrected"]:
        return f"How often {line['first']} beats {line['second']} is not measured yet."
    rate = PERCENT.words(figure_in(line, "rate"))
    return f"{line['first']} wins {rate} of its pairs against {line['second']}, with a tie as half."


def mirrored(line: Record) -> Record:
    """Return a win rate as the second model sees it."""
    turned = {"rate": 1 - line["rate"], "low": 1 - line["high"], "high": 1 - line["low"]}
    return line | turned | {"first": line["second"], "second": line["first"]}


def ranking_table(ranked: pd.DataFrame, unit: Unit) -> pd.DataFrame:
    """Return a ranking in words. Guesses come after the measurements, and have no rank."""
    lines = ranked.to_dict("records")
    lines.sort(key=lambda line: (line.get("group_2", ""), line.get("league", 0), not line["corrected"]))
    cells = [
        [
            str(x.get("league")),
            " to ".join(map(str, dict.fromkeys([x["rank_low"], x["rank_high"]])))
            if x["corrected"]
            else "unknown",
            x["group"] or NO_VALUE,
            unit.words(figure_in(x, "value")) if x["corrected"] else unit.guess(x["value"]),
        ]
        for x in lines
    ]
    table = pd.DataFrame(cells, columns=["league", "rank", "group", ranked.attrs["of"]])
    return table if "league" in ranked else table.iloc[:, 1:]
