"""What a report opens with: its conclusion in one sentence, and the chart that bears it out."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from grayzone.display import View, displayed
from grayzone.errors import GrayzoneError
from grayzone.estimating.chart import FIGURE_COLOR, Chart, Dot
from grayzone.estimating.figures import MeanRatings, WinRates, figure_in
from grayzone.estimating.groups import columns_of
from grayzone.estimating.ranking import ranking
from grayzone.estimating.ranking_words import figure_ranked
from grayzone.estimating.summary import Summary
from grayzone.estimating.tag_rates import TagRates
from grayzone.estimating.trend import Trend
from grayzone.estimating.units import PERCENT
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import QuestionKind
from grayzone.strings import NO_VALUE

_MOST_NAMED = 3
_MOST_DOTS = 100
# The letters that "refusal" and "refuse" share.
_STEM = 5


class Finding(NamedTuple):
    conclusion: str
    chart: Chart


@displayed
@dataclass(frozen=True, eq=False)
class Report(Summary):
    """A summary that shows itself as its page opens: with the conclusion, the charts and the rates."""

    def _brief(self) -> str:
        foremost = self.comparison or self
        said = [findings(self)[0].conclusion, str(foremost.subset), foremost.caveat]
        return " ".join(filter(None, said))

    def _view(self) -> View:
        table = own.table() if (own := self.figures or self.tags) else self.rate_table()
        return View([table], [each.chart for each in findings(self)])


def findings(summary: Summary) -> list[Finding]:
    """Return what the report shows, foremost first: a comparison, a trend, a ranking or all rows' figures."""

    def by_group(finding: Finding) -> Finding:
        title = finding.chart.title + f", by {summary.grouping}" * bool(summary.by)
        return finding._replace(chart=replace(finding.chart, title=title))

    comparison, group_count, together = summary.comparison, len(summary.groups), columns_of(summary.together)
    found = [Finding(comparison.conclusion, comparison.chart(_colors(summary)))] if comparison else []
    kind = summary.estimator.row_labels.answers.kind
    if summary.trend:
        return [*found, *_of_trend(summary.trend, summary)]
    if summary.figures:
        found.append(by_group(_of_figures(summary.figures, kind)))
    if summary.tags:
        found.append(_of_tags(summary.tags))
    if group_count > (2 if comparison else 1) and (len(together) > 1 or not summary.figures):
        of = together or [_foremost_class(summary)]
        try:
            frame = ranking(summary.estimator, summary.by, of)
        except GrayzoneError:
            # There are too many groups to rank, but the table still lists them.
            return found or [_of_all_rows(summary)]
        found.append(by_group(of_ranking(frame, kind, _colors(summary)[frame.attrs["of"]])))
    return found or [_of_all_rows(summary)]


def _of_trend(trend: Trend, summary: Summary) -> list[Finding]:
    """Chart each figure through time, those that changed first. Only one of two classes is charted."""
    labels = list(dict.fromkeys(line.label for line in trend.lines))
    asked = [] if summary.figures else [_foremost_class(summary)]
    charts = trend.charts(asked, _colors(summary), just_one=len(labels) == 2 and not summary.tags)
    return [Finding(trend.sentence * (not at), chart) for at, chart in enumerate(charts)]


def _of_tags(tags: TagRates) -> Finding:
    shown = [each for each in tags.all_lines if each.is_measured or not tags.is_measured]
    dots = [Dot(each.name, each.figure, each.is_measured, each.color) for each in shown]
    note = f"A {tags.noun} can have several tags, so the rates need not add up to 100%."
    return Finding(tags.sentence, Chart("Rate of each tag", PERCENT, dots, note))


def _of_figures(figures: MeanRatings | WinRates, kind: QuestionKind) -> Finding:
    if figures.ranking is not None:
        return of_ranking(figures.ranking, kind)
    unit = figures.unit
    if isinstance(figures, MeanRatings):
        dot = Dot("all", figure_in(figures.overall, "mean"), figures.overall["corrected"], FIGURE_COLOR)
        return Finding(figures.sentence, Chart("Mean rating", unit, [dot]))
    lines = sorted(figures.rates, key=lambda line: -line["rate"])[:_MOST_DOTS]
    dots = [
        Dot(
            " against ".join([x["first"], x["second"]])
            + (f", {x['group'] or NO_VALUE}" if figures.by else ""),
            figure_in(x, "rate"),
            x["corrected"],
            FIGURE_COLOR,
        )
        for x in lines
    ]
    sentence = figures.sentence or "These models are not ranked, since the groups are too many."
    return Finding(sentence, Chart("Win rate, with a tie as half", unit, dots))


def _with_leagues_apart(ranked: pd.DataFrame) -> pd.DataFrame:
    """Return a leaderboard in which each league is a value of the second column."""
    if "league" not in ranked:
        return ranked
    leagues = "league " + ranked.league.astype(str)
    if "group_2" in ranked:
        return ranked.assign(group_2=ranked.group_2 + ", " + leagues)
    return ranked.assign(group_1=ranked.group, group_2=leagues)


def of_ranking(ranked: pd.DataFrame, kind: QuestionKind, color: str = FIGURE_COLOR) -> Finding:
    """Chart a frame that `ranking` gave."""
    frame, (figure, unit) = _with_leagues_apart(ranked), figure_ranked(ranked.attrs["of"], kind)
    has_headings = "group_2" in frame
    dots = [
        Dot(
            (each["group_1"] if has_headings else each["group"]) or NO_VALUE,
            Estimate(each["value"], each["low"], each["high"]),
            each["corrected"],
            color,
            (each["rank_low"], each["rank_high"]),
            " / ".join(value or NO_VALUE for key, value in each.items() if _is_heading(str(key))),
        )
        for each in frame.to_dict("records")
    ]
    note = "Each heading has a ranking of its own. " * has_headings
    if len(dots) > _MOST_DOTS:
        note += f"The chart has the first {_MOST_DOTS} of {len(dots):,} groups, and the table has all."
    chart = Chart(figure[0].upper() + figure[1:], unit, dots[:_MOST_DOTS], note)
    return Finding(ranked.attrs["conclusion"], chart)


def _is_heading(column: str) -> bool:
    return column.startswith("group_") and column != "group_1"


def _of_all_rows(summary: Summary) -> Finding:
    overall, noun = summary.overall, summary.basis.noun
    rates = sorted(overall.rates, key=lambda each: -each.figure.estimate)
    dots = [Dot(each.label, each.figure, overall.corrected, each.color) for each in rates]
    *first, last = (f"{dot.words(PERCENT)} are “{dot.name}”" for dot in dots[:_MOST_NAMED])
    listed = " and ".join(filter(None, [", ".join(first), last]))
    said = f"Of the {overall.size:,} {noun}s, {listed}."
    unmeasured = f"No rate can be concluded, since no audit holds for these {noun}s as a whole."
    return Finding(said if overall.corrected else unmeasured, Chart("Rate of each class", PERCENT, dots))


def _foremost_class(summary: Summary) -> str:
    """Return the class that the question asks about.

    Where its words do not tell, take the one that differs most between groups, other than the commonest.
    """
    if summary.tags:
        return summary.tags.lines[0].name
    stems = {"yes", *(word[:_STEM] for word in re.findall(r"\w+", summary.question.casefold()))}
    asked = [name for name in summary.overall_rates.label if name.casefold()[:_STEM] in stems]
    by_rate = summary.overall_rates.sort_values("rate", ascending=False, kind="stable").label.tolist()
    spread = summary.rates.groupby("label").rate.std()
    return str(max(asked or by_rate[1:] or by_rate, key=lambda name: spread[name]))


def _colors(summary: Summary) -> dict[str, str]:
    return {each.label: each.color for each in summary.overall.rates}
