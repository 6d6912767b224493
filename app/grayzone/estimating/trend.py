"""A question's figures period by period, and whether the last period differs from those before."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.display import View, displayed
from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import PROMPTS
from grayzone.estimating.chart import FIGURE_COLOR, Dot, LineChart
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import SEPARATOR, By, Groups, grouping_columns
from grayzone.estimating.matchups import Matchups
from grayzone.estimating.means import Means
from grayzone.estimating.measures import class_rates, figures_of
from grayzone.estimating.units import PERCENT, Unit, unit_of
from grayzone.stats.intervals import Estimate, Margins
from grayzone.stats.shifts import MOST_EARLIER, RECENT, Shift, chance_covariance, last_shift
from grayzone.store.kinds import Pair
from grayzone.store.readings.periods import NO_TIME
from grayzone.strings import NO_VALUE, counted

_LOOKS_A_YEAR = {"hour": 8760, "day": 365, "week": 52, "month": 12}
# An audit that leaves more of a period's rows unknown, or a wider interval, could hide nearly any change.
_MOST_UNKNOWN, _WIDEST = 0.25, 0.5
_MOST_SERIES = 100
_MOST_NAMED = 3
_MOST_CHARTED = 12


class Point(NamedTuple):
    """One period's figure. Unless it `is_measured`, no audit speaks for enough of its `rows`."""

    period: str
    figure: Estimate
    is_measured: bool
    rows: Ints


class TrendLine(NamedTuple):
    """One figure in order of time. `label` is a class, a tag, "mean" or "win rate", and `figure` words it.

    `series` is the value of the other columns, such as an LLM. `shift` is None unless the trend's last period
    and an earlier one are measured for this line.
    """

    label: str
    series: str
    figure: str
    points: list[Point]
    shift: Shift | None

    @property
    def title(self) -> str:
        return self.figure + f" for {self.series}" * bool(self.series)

    @property
    def went(self) -> str:
        return "rose" if self.shift and self.shift.now > self.shift.before else "fell"

    @property
    def has_changed(self) -> bool:
        return self.shift is not None and self.shift.is_clear


@displayed
@dataclass(frozen=True, eq=False)
class Trend:
    """Lines over the `periods` that have rows. The `column` "created:week" has the `period` "week"."""

    column: str
    period: str
    periods: list[str]
    lines: list[TrendLine]
    unit: Unit
    undated: int
    is_narrowed: bool = False

    @property
    def unaudited(self) -> list[str]:
        """The periods in which some figure is not measured."""
        lacking = {x.period for line in self.lines for x in line.points if not x.is_measured}
        return [each for each in self.periods if each in lacking]

    @property
    def changes(self) -> list[TrendLine]:
        """The lines that changed, largest first. Of two that mirror each other, the earlier class leads."""
        sizes = [
            (round(abs(x.shift.now - x.shift.before), 9), x) for x in self.lines if x.shift and x.has_changed
        ]
        return [line for _, line in sorted(sizes, key=lambda each: -each[0])]

    @property
    def status(self) -> str:
        """The last period's status: "changed", "unchanged", "unaudited" or "no baseline"."""
        if self.changes:
            return "changed"
        if self._undecided:
            return "unaudited"
        return "unchanged" if any(line.shift for line in self.lines) else "no baseline"

    @property
    def sentence(self) -> str:
        """Whether the last period differs from those before."""
        last, shifts = self.periods[-1], [line.shift for line in self.lines if line.shift]
        if changes := self.changes:
            return self._change_in_words(changes)
        if len(self.periods) == 1:
            return f"No row is from before {last}, so it cannot be compared."
        current = self._current
        if lacking := self._undecided:
            whose = self._for(lacking, current)
            return f"{last} is not audited enough{whose} to tell whether it differs from those before."
        if not shifts:
            whose = self._for(current, self.lines)
            return f"No {self.period} before {last} is audited{whose}, so it cannot be compared."
        new = [line for line in current if not line.shift]
        unseen = self.unit.coarse.margin(min(max(x.margin for x in shifts), self.unit.span))[1:]
        # A class that is left out may have changed.
        which = f" in {_listed([f'the {x.figure}' for x in self.lines], 'figures')}" * self.is_narrowed
        return (
            f"{last} does not clearly differ from {self._before(max(x.earlier for x in shifts))}{which}, "
            f"though a change of under {unseen} may not show"
            + f", and nothing earlier is audited{self._for(new, current)}" * bool(new)
            + "."
        )

    @property
    def note(self) -> str:
        """What the test allows for, and what it leaves out."""
        said = (
            f"If nothing changes, a look every {self.period} raises a false alarm in at most one year of ten."
        )
        return said + f" Rows with no time are left out: {self.undated:,}." * bool(self.undated)

    def only(self, labels: Sequence[str]) -> "Trend":
        """Return the trend of some classes or tags."""
        known = {line.label.casefold(): line.label for line in self.lines}
        if unknown := [each for each in labels if each.casefold() not in known]:
            raise GrayzoneError(
                f"The trend has no figure {unknown[0]!r}. It has: {', '.join(known.values())}."
            )
        wanted = {known[each.casefold()] for each in labels}
        lines = [line for line in self.lines if line.label in wanted]
        return replace(self, lines=lines, is_narrowed=len(wanted) < len(known))

    def to_json(self) -> dict[str, Any]:
        lines = [
            {
                "label": line.label,
                "series": line.series,
                "points": [
                    {"period": x.period, **asdict(x.figure), "n": len(x.rows), "measured": x.is_measured}
                    for x in line.points
                ],
                "shift": line.shift and line.shift._asdict(),
            }
            for line in self.lines
        ]
        names = "column", "periods", "unaudited", "undated", "status", "sentence"
        return {name: getattr(self, name) for name in names} | {"lines": lines}

    @property
    def _current(self) -> list[TrendLine]:
        return [line for line in self.lines if line.points[-1].period == self.periods[-1]]

    @property
    def _undecided(self) -> list[TrendLine]:
        """The lines whose last period is read too little for the lack of a change to mean anything."""
        lasts, widest = ((line, line.points[-1]) for line in self._current), _WIDEST * self.unit.span
        return [line for line, x in lasts if not x.is_measured or x.figure.high - x.figure.low > widest]

    def _change_in_words(self, changes: list[TrendLine]) -> str:
        (line, *others), number = changes, self.unit.number
        assert line.shift is not None
        shift, measured = line.shift, [x.period for x in line.points if x.is_measured]
        # The second of two classes says nothing more.
        also = [x for x in others if x.series != line.series or not self._is_mirror(x, line)]
        named = _listed([f"the {x.title} {x.went}" for x in also], "other figures changed too")
        recent = " and ".join(measured[-shift.recent :])
        return (
            f"The {line.title} {line.went} to {number(shift.now)} in {recent}, "
            f"from {number(shift.before)} in {self._before(shift.earlier)}{named and f'; {named}'}."
        )

    def _is_mirror(self, line: TrendLine, other: TrendLine) -> bool:
        sums = [a.figure.estimate + b.figure.estimate for a, b in zip(line.points, other.points, strict=True)]
        return bool(np.allclose(sums, 1))

    def _before(self, count: int) -> str:
        return f"the {counted(count, f'audited {self.period}').removeprefix('1 ')} before"

    def _for(self, some: list[TrendLine], of: list[TrendLine]) -> str:
        """Name some lines by their series or their labels, unless they are all."""
        if len(some) == len(of):
            return ""
        names = list(dict.fromkeys(line.series or f"“{line.label}”" for line in some))
        more = len(names) - _MOST_NAMED
        return f" for {', '.join(names[:_MOST_NAMED])}" + f" and {more:,} more" * (more > 0)

    def charts(
        self, foremost: Sequence[str], colors: Mapping[str, str], *, just_one: bool = False
    ) -> list[LineChart]:
        """Chart each figure through time: first those that changed, then the `foremost`."""
        labels = list(dict.fromkeys(line.label for line in self.lines))
        lines = [*self.changes, *(x for name in [*foremost, *labels] for x in self.lines if x.label == name)]
        most = 1 if just_one else _MOST_CHARTED * len(labels) // max(len(self.lines), 1)
        charts: list[LineChart] = []
        for label in list(dict.fromkeys(x.label for x in lines))[: max(most, 1)]:
            own, color = self.only([label]).lines, colors.get(label, FIGURE_COLOR)
            dots = [
                Dot(x.period, x.figure, x.is_measured, color, None, line.series)
                for line in own
                for x in line.points
            ]
            title = f"{own[0].figure[0].upper()}{own[0].figure[1:]}, by {self.period} (UTC)"
            charts.append(LineChart(title, self.unit, dots, self.note * (not charts)))
        return charts

    def _brief(self) -> str:
        return self.sentence

    def _view(self) -> View:
        return View(charts=self.charts([], {}))


def _listed(phrases: list[str], many: str) -> str:
    phrases = list(dict.fromkeys(phrases))
    return " and ".join(phrases) if len(phrases) < _MOST_NAMED else f"{len(phrases):,} {many}"


def trend_of(
    estimator: Estimator, by: By, together: Sequence[str] = (), *, of_rates: bool = False
) -> Trend | None:
    """Return the trend if one column of `by` has periods. Any others give each of their values a series.

    There is none if no row has a time, or if the series are too many to tell apart.
    `of_rates` asks for the classes' rates in place of a mean or a win rate.
    """
    columns, answers = grouping_columns(estimator.responses, by), estimator.row_labels.answers
    if len(timed := [each for each in columns if each.period]) != 1:
        return None
    column, others = timed[0], [each.name for each in columns if not each.period]
    is_dated = (np.array(column.texts) != NO_TIME)[column.text_of_row]
    if not (is_dated & estimator.subset.mask).any():
        return None
    groups = Groups.by(estimator.responses, [column.name, *others], estimator.subset.mask & is_dated)
    of_rates |= not answers.kind.classes
    if isinstance(answers.kind, Pair) and not of_rates:
        groups = _by_player(estimator, groups)
    series = sorted({each[1:] for each in groups.values})
    if not 0 < len(series) <= _MOST_SERIES:
        return None
    measures = class_rates(answers, together) if of_rates else figures_of(answers)
    means, periods = estimator.means(groups, measures), list(dict.fromkeys(x[0] for x in groups.values))
    # Two classes mirror each other, so they are one test.
    figures = 1 if len(measures.names) == 2 and not estimator.tag_estimator else len(measures.names)
    tests = _LOOKS_A_YEAR[column.period] * figures * sum(each[0] == periods[-1] for each in groups.values)
    lines = list(_lines(estimator, means, periods[-1], tests))
    undated = int((estimator.subset.mask & ~is_dated).sum())
    return Trend(
        column.name, column.period, periods, lines, PERCENT if of_rates else unit_of(answers.kind), undated
    )


def _by_player(estimator: Estimator, groups: Groups) -> Groups:
    """Split each group's pairs by model. With two models, only the first one's win rate is kept."""
    matchups = Matchups.of(estimator)
    games = matchups.by_matchup() if len(matchups.models) == 2 else matchups.by_model()
    players = [(" against ".join([*each, "all others"][:2]),) for each in games.values]
    return groups.split_by(replace(games, values=list(players)), len(estimator.responses))


def _lines(estimator: Estimator, means: Means, last: str, tests: int) -> Iterator[TrendLine]:
    groups, spans = means.groups, np.ptp(means.bounds, axis=0)
    measured = means.each_corrected & (means.audit_margins.gaps.sum(axis=0) <= _MOST_UNKNOWN * spans)
    measured &= not estimator.subset.uses_labels
    rows, figures = list(groups.members().values()), np.stack([means.values, *means.ends], axis=-1).tolist()
    places: dict[tuple[str, ...], list[int]] = {}
    for at, values in enumerate(groups.values):
        places.setdefault(values[1:], []).append(at)
    for series, own in places.items():
        name = SEPARATOR.join(each or NO_VALUE for each in series)
        is_current = groups.values[own[-1]][0] == last
        shifts = _shifts(estimator, means, np.array(own), measured, tests) if is_current else {}
        for at, label in enumerate(means.measures.names):
            points = [
                Point(groups.values[x][0], Estimate(*figures[x][at]), bool(measured[x, at]), rows[x])
                for x in own
            ]
            figure = label.replace("mean", "mean rating") if means.measures.is_worth else f"rate of “{label}”"
            yield TrendLine(label, name, figure, points, shifts.get(at))


def _shifts(estimator: Estimator, means: Means, own: Ints, measured: Bools, tests: int) -> dict[int, Shift]:
    """Test each measure of one series. Periods also differ by which rows came, however many are read."""
    own = own[measured[own].any(axis=1) & measured[own[-1]].any()][-MOST_EARLIER - max(RECENT) :]
    if len(own) < 2:
        return {}
    groups = means.groups.only(np.isin(np.arange(len(measured)), own).tolist())
    sampling = estimator.means(groups, means.measures, over=PROMPTS).prompts
    assert sampling is not None
    labels, shifts = np.bincount(groups.codes, estimator.foremost.known[groups.rows]).clip(1), {}
    for at, span in enumerate(np.ptp(means.bounds, axis=0)):
        if (kept := measured[own, at])[-1] and kept.sum() > 1:
            margins = Margins(*(each[:, own[kept], at] for each in means.audit_margins))
            chance = chance_covariance(sampling, at)[:, kept][:, :, kept] * span**2
            shifts[at] = last_shift(means.values[own[kept], at], margins, labels[kept], chance, tests)
    return shifts
