"""Show each class's or tag's rate, the mean ratings or the win rates, with intervals."""

import argparse
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from grayzone.cli.arguments import (
    add_json,
    add_over,
    add_project,
    add_together,
    add_where,
    open_project,
    rows_where,
)
from grayzone.cli.diff import GATE_FAILED, print_comparison
from grayzone.cli.terminal import (
    print_aside,
    print_frame,
    print_json,
    print_lines,
    printable,
)
from grayzone.errors import GrayzoneError

if TYPE_CHECKING:
    from grayzone.estimating.figures import MeanRatings, WinRates
    from grayzone.estimating.summary import Summary
    from grayzone.estimating.tag_rates import TagRates

_LONGEST_QUOTE = 100
_MOST_WIN_RATES_PRINTED = 45


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "--by",
        metavar="COL",
        action="append",
        help="a column to group by, such as model, file or created:week; may be repeated",
    )
    add_where(parser)
    add_over(parser)
    add_together(parser)
    parser.add_argument("--compare", nargs=2, metavar=("A", "B"), help="two values of --by to compare")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="also write an HTML page")
    parser.add_argument("--no-text", action="store_true", help="quote no response or note")
    parser.add_argument(
        "--fail-on-change",
        nargs="*",
        action="extend",
        metavar="CLASS",
        help="exit with 3 if the last period, as of --by created:week, differs from those before, "
        "in these classes or in any; exit with 1 if it is not audited",
    )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with open_project(options.project, options.question) as project:
        by = options.by[0] if len(options.by or ()) == 1 else options.by
        summary = project.report(
            options.output,
            by=by,
            rows=rows_where(project, options),
            compare=options.compare,
            over=options.over,
            together=options.together,
            text=not options.no_text,
        )
    if options.output:
        print_aside(f"Wrote {options.output}.")
    if options.json:
        print_json(summary.to_json(text=not options.no_text))
    else:
        _print_summary(summary, with_text=not options.no_text)
    return 0 if options.fail_on_change is None else _gate(summary, options.fail_on_change)


def _gate(summary: "Summary", labels: list[str]) -> int:
    if summary.trend is None:
        raise GrayzoneError(
            "--fail-on-change needs rows with times, grouped by one period as in --by created:week, "
            "and by at most 100 values of other columns."
        )
    trend = summary.trend.only(labels) if labels else summary.trend
    if trend.status not in ("changed", "unchanged"):
        advice = " Audit more, then run this again." * (len(trend.periods) > 1)
        raise GrayzoneError(f"Undecided: {trend.sentence}{advice}")
    print_aside(f"{'Failed' if trend.changes else 'Passed'}: {trend.sentence}")
    return GATE_FAILED if trend.changes else 0


def _print_summary(summary: "Summary", *, with_text: bool) -> None:
    print_lines(*filter(None, [summary.question, summary.subset, summary.caveat]), "")
    if summary.trend:
        print_lines(summary.trend.sentence, summary.trend.note, "")
    if summary.figures:
        _print_figures(summary.figures, is_ranked=not summary.trend)
    if summary.tags:
        _print_tags(summary.tags, with_text=with_text)
    if summary.by or not summary.tags:
        print(end="\n" * bool(summary.tags))
        print_frame(summary.rate_table())
    print_lines("", summary.advice, *summary.agreements)
    if debated := str(summary.debated):
        print_lines(debated)
    if summary.comparison:
        print()
        print_comparison(summary.comparison)


def _print_tags(tags: "TagRates", *, with_text: bool) -> None:
    print_lines(tags.sentence, "")
    print_frame(tags.table().drop(columns="definition", errors="ignore"))
    for tag in tags.lines:
        print_lines("", ": ".join(filter(None, [tag.name, tag.definition])))
        for each in tag.examples:
            cited = [f"turn {turn}" + f" “{text}”" * bool(text) for turn, text in each.citations[:1]]
            said = [shorten(text, _LONGEST_QUOTE) for text in (each.note, *cited) if text and with_text]
            print(" ", printable(" · ".join([f"row {each.row}", *said])))


def _print_figures(figures: "MeanRatings | WinRates", *, is_ranked: bool) -> None:
    from grayzone.estimating.figures import WinRates, ranking_table

    ranked, is_pair = figures.ranking if is_ranked else None, isinstance(figures, WinRates)
    said = ["" if ranked is None else ranked.attrs["conclusion"], figures.sentence, figures.remark]
    said += [figures.left_out] if isinstance(figures, WinRates) else []
    print_lines(*filter(None, said), "")
    tables = [] if ranked is None else [ranking_table(ranked, figures.unit)]
    for at, table in enumerate([*tables, figures.table()] if is_pair or not tables else tables):
        if at and len(table) > _MOST_WIN_RATES_PRINTED:
            print(f"For all {len(table):,} win rates, use --json or -o. For one model’s, --where model:NAME.")
        else:
            print_frame(table)
        print()
    print("The share of each answer, by the file’s sides:" if is_pair else "The share of each rating:")
