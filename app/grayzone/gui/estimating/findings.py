"""The chosen figure as a sentence and dots. All of it is worked out off the window's thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from grayzone.arrays import Ints
from grayzone.estimating.units import PERCENT, Unit
from grayzone.gui.estimating.chart import DotChart
from grayzone.gui.estimating.dots import Axis, Dot
from grayzone.gui.subsets.scope import column_title
from grayzone.project import Project
from grayzone.stats.intervals import Estimate
from grayzone.strings import NO_VALUE

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.estimating.summary import Summary

_MOST_MODELS_WITH_INTERVALS = 6


@dataclass(frozen=True)
class Findings:
    """The Rates tab's conclusion. With two columns, `places` has each dot's value in both.

    `axes` fixes a grid's lines and columns, and `note` says how to read it. A trend has `periods`, with the
    start and end of each in seconds, and its `places` are a line and a period.
    """

    sentence: str
    titles: list[str] = field(default_factory=lambda: [""])
    dots: list[Dot] = field(default_factory=list)
    overall: Dot | None = None
    places: list[tuple[str, str]] = field(default_factory=list)
    unit: Unit = PERCENT
    figure: str = "Rate"
    axes: tuple[list[str], list[str]] | None = None
    note: str = ""
    remark: str = ""
    periods: dict[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def unmeasured_periods(self) -> list[str]:
        """The periods in which no line is measured."""
        measured = {place[1] for place, dot in zip(self.places, self.dots, strict=False) if dot.is_measured}
        return [name for name in self.periods if name not in measured]

    def held_back(self, *, measured_too: bool) -> "Findings":
        """Return the findings without the guesses, or without any figure, in an order that tells nothing."""
        if not self.dots:
            return self
        hidden = [
            dot if dot.is_measured and not measured_too else replace(dot, figure=None, ranks=None, remark="")
            for dot in self.dots
        ]
        order = sorted(range(len(hidden)), key=lambda at: hidden[at].name)
        places = [self.places[at] for at in order if self.places]
        axes = self.axes and (sorted(self.axes[0]), sorted(self.axes[1]) if self._is_matrix else self.axes[1])
        dots = [hidden[at] for at in order]
        return replace(self, sentence="", dots=dots, overall=None, places=places, axes=axes, note="")

    @property
    def _is_matrix(self) -> bool:
        return self.axes is not None and self.titles[0] == self.titles[1]

    @property
    def _is_compact(self) -> bool:
        """Whether so many models are set against each other that the cells have no room for intervals."""
        return self.axes is not None and self._is_matrix and len(self.axes[0]) > _MOST_MODELS_WITH_INTERVALS

    def draw(self, chart: DotChart) -> None:
        axis = Axis.around(self.dots, self.unit)
        if not self.places:
            chart.show_lines(self.titles[0], self.figure, self.dots, axis)
            return
        ranked, within = self.axes or (
            list(dict.fromkeys(first for first, _ in self.places)),
            sorted({second for _, second in self.places}),
        )
        # The longer list goes down the side, where there is room for it.
        turn = -1 if len(within) > len(ranked) and not self.axes else 1
        down, across = ({name: at for at, name in enumerate(each)} for each in (ranked, within)[::turn])
        cells = {
            (down[place[::turn][0]], across[place[::turn][1]]): dot
            for place, dot in zip(self.places, self.dots, strict=True)
        }
        if self._is_compact:
            chart.show_matrix(list(down), cells, axis)
        else:
            chart.show_grid(list(down), list(across), cells, axis)

    @property
    def key(self) -> str:
        """The note on how to read the chart."""
        if not self.dots:
            return ""
        said = [self.note] if self.note else []
        if self.note and self._is_compact:
            said.append("Color marks a clear lead, and “?” too few read. Point at a cell for its interval.")
        if self.overall and self.overall.is_measured:
            said.append(f"{self.overall.name}: {self.overall.words(self.unit)}.")
        if any(dot.ranks for dot in self.dots):
            among = f" within each {self.titles[1]}" if self.places else ""
            said.append(
                f"Rank 1 is the highest{among}, and a range of ranks means that groups are too close to call."
            )
        if self.periods:
            return " ".join(
                [*said, "Bands are 95% intervals. A click or Enter opens a point. Shift compares."]
            )
        if self.dots[0].are_examples:
            return " ".join([*said, "A click or Enter opens a tag’s examples, the cited ones first."])
        return " ".join([*said, f"A click or Enter shows the {self.dots[0].noun}s."])


def findings_of(
    project: Project, summary: "Summary", by: Sequence[str], of: Sequence[str], together: Sequence[str]
) -> Findings:
    """Rank the groups of `by` by the rate `of` some classes. If there are no groups, sort the classes."""
    overall = class_dots(summary, together)
    chosen = next(dot for dot in overall if dot.name == " or ".join(of))
    if not by:
        dots = (
            overall if summary.tags else sorted(overall, key=lambda x: -x.figure.estimate if x.figure else 0)
        )
        words = f"is {chosen.words(PERCENT)}" if chosen.is_measured else "is not measured yet"
        return Findings(f"The rate of {chosen.name} {words}.", ["Tag" if summary.tags else "Class"], dots)

    estimator = summary.estimator
    ranking = project.ranking(by, of=of, rows=estimator.subset, over=estimator.over)
    whole = project.ranking(by[0], of=of, rows=estimator.subset, over=estimator.over) if by[1:] else ranking
    return of_groups(summary, by, ranking, whole, chosen)


def of_groups(
    summary: "Summary", by: Sequence[str], ranking: "pd.DataFrame", whole: "pd.DataFrame", chosen: Dot
) -> Findings:
    """Chart a ranking of groups. `whole` ranks the first column alone, and `chosen` is all rows' dot."""
    groups = summary.estimator.groups(by)
    rows, lines = groups.members(), ranking.to_dict("records")
    if chosen.are_examples:
        strata = groups.strata(len(summary.estimator.responses))
        rows = dict(zip(rows, rows_within(chosen.rows, strata, len(rows)), strict=True))
    exactly = "Exactly right" if summary.counts_exact_ratings else "Label accuracy"

    def values(line: dict[Any, Any]) -> tuple[str, ...]:
        return (line["group_1"], line["group_2"]) if len(by) > 1 else (line["group"],)

    def dot(line: dict[Any, Any]) -> Dot:
        is_audited = summary.basis.is_audited and not summary.tags
        accuracy = summary.accuracies.get(line["group"]) if is_audited else None
        return Dot(
            line["group"] or NO_VALUE,
            rows[values(line)],
            chosen.color,
            Estimate(line["value"], line["low"], line["high"])
            if chosen.figure or line["corrected"]
            else None,
            line["corrected"],
            (line["rank_low"], line["rank_high"]) if line["corrected"] else None,
            f"{exactly}: {accuracy:.0%}." if accuracy else "",
            are_examples=chosen.are_examples,
        )

    if len(by) > 1:
        places = {
            name: at
            for at, name in enumerate(whole.sort_values("corrected", ascending=False, kind="stable").group)
        }
        lines.sort(key=lambda line: places[line["group_1"]])
    else:
        # A guess has no place among measurements.
        lines.sort(key=lambda line: not line["corrected"])
    return Findings(
        ranking.attrs["conclusion"],
        list(map(column_title, by)),
        list(map(dot, lines)),
        replace(chosen, name=name_of_all(summary)),
        [(line["group_1"] or NO_VALUE, line["group_2"] or NO_VALUE) for line in lines if len(by) > 1],
    )


def name_of_all(summary: "Summary") -> str:
    return "The subset" if summary.subset else f"All {summary.basis.noun}s"


def rows_within(rows: Ints, strata: Ints, count: int) -> list[Ints]:
    """Divide rows among `count` groups, and keep their order."""
    own = strata[rows]
    return np.split(rows[np.argsort(own, kind="stable")], np.cumsum(np.bincount(own, minlength=count))[:-1])


def class_dots(summary: "Summary", together: Sequence[str]) -> list[Dot]:
    """Return the dot of each class and of those counted together, with the rows that have that label."""
    if tags := summary.tags:
        return [
            Dot(
                each.name,
                each.rows,
                each.color,
                each.figure if each.is_measured or not tags.is_measured else None,
                each.is_measured,
                remark=f"{each.read:,} of them read. "
                + (f"Label accuracy: {each.accuracy:.0%}. " if each.accuracy else "")
                + each.definition,
                are_examples=True,
            )
            for each in tags.all_lines
        ]
    labels, overall = summary.estimator.row_labels, summary.overall
    names, dots = labels.answers.names, []
    for at, rate in enumerate(overall.rates):
        classes = [at] if at < len(names) else [names.index(name) for name in together]
        rows = np.flatnonzero(np.isin(labels.labels, classes) & summary.estimator.subset.mask)
        dots.append(Dot(rate.label, rows, rate.color, rate.figure, overall.corrected))
    return dots
