"""A trend as a sentence and dots. It is worked out off the window's thread."""

from collections.abc import Sequence
from datetime import UTC
from typing import TYPE_CHECKING

from grayzone.gui.estimating.dots import Dot
from grayzone.gui.estimating.findings import Findings
from grayzone.gui.estimating.views import ALL_TAGS, DISTRIBUTION
from grayzone.store.answers import category_color
from grayzone.store.readings.times import read_period

if TYPE_CHECKING:
    from grayzone.estimating.summary import Summary
    from grayzone.estimating.trend import TrendLine

_MOST_LINES, _MOST_PERIODS, _MOST_POINTS = 8, 750, 3000


def over_time(summary: "Summary", of: str | Sequence[str], together: Sequence[str]) -> Findings:
    """Chart a view, or the rate `of` some classes, in each period."""
    is_view = isinstance(of, str)
    trend = summary.trend if is_view and of != DISTRIBUTION else summary.trend_of_rates(together)
    assert trend is not None
    if of in (ALL_TAGS, DISTRIBUTION):
        trend = trend.only([each.name for each in summary.estimator.row_labels.answers.own_classes])
    elif not is_view:
        trend = trend.only([" or ".join(of)])
    lines = sorted(trend.lines, key=_weight, reverse=True)[:_MOST_LINES]
    lines.sort(key=lambda line: line.series)
    latest = trend.periods[-min(_MOST_PERIODS, _MOST_POINTS // len(lines)) :]
    spans = {name: span for name in latest if (span := read_period(name, ""))}
    colors = {each.label: each.color for each in summary.overall.rates}
    has_labels, noun = len({line.label for line in lines}) > 1, summary.estimator.responses.noun
    dots, places = [], []
    for at, line in enumerate(lines):
        name = ", ".join(filter(None, [line.label * has_labels, line.series]))
        color = category_color(at) if line.series else colors.get(line.label, category_color(0))
        for x in (point for point in line.points if point.period in spans):
            title = f"{x.period}, {name}" if name else x.period
            dots.append(Dot(title, x.rows, color, x.figure, x.is_measured, noun=noun))
            places.append((name, x.period))
    left_out = f"Of {len(trend.lines):,} lines, these {len(lines)} changed or are the largest. "
    if not dots:
        return Findings(trend.sentence)
    cut = f"These are the latest {len(latest):,} {trend.period}s. Filter by dates for others. "
    return Findings(
        trend.sentence,
        [""],
        dots,
        places=places,
        unit=trend.unit,
        note=left_out * (len(lines) < len(trend.lines)) + cut * (latest != trend.periods) + trend.note,
        periods={
            name: (start.replace(tzinfo=UTC).timestamp(), end.replace(tzinfo=UTC).timestamp())
            for name, (start, end) in spans.items()
        },
    )


def _weight(line: "TrendLine") -> tuple[bool, float]:
    return line.has_changed, sum(len(x.rows) * x.figure.estimate for x in line.points)
