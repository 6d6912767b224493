"""Rank models or other groups by a class's rate, with the ranks that each could have."""

import argparse
from typing import Any

from grayzone.cli.arguments import add_json, add_over, add_project, add_where, open_project, rows_where
from grayzone.cli.terminal import json_records, print_aside, print_json, print_table, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "--by",
        metavar="COL",
        action="append",
        help="the column to rank (default: model, or the file); a second gives a ranking for each value",
    )
    parser.add_argument(
        "--of",
        metavar="CLASS",
        action="append",
        help="the class to rank by; repeat it to count several as one",
    )
    add_where(parser)
    add_over(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        ranking = project.ranking(
            options.by, of=options.of, rows=rows_where(project, options), over=options.over
        )
    lines, remarks = json_records(ranking), ranking.attrs["remarks"]
    if options.json:
        print_aside(*remarks)
        print_json(lines)
        return
    print(*map(printable, [ranking.attrs["conclusion"], *remarks]), "", sep="\n")
    # A guess has no place among measurements.
    lines.sort(key=lambda line: (line.get("group_2", ""), not line["corrected"]))
    print_table(["rank", "group", ranking.attrs["of"]], map(_in_words, lines))


def _in_words(line: dict[str, Any]) -> list[str]:
    from grayzone.stats.intervals import Estimate

    group, figure = line["group"] or "(empty)", Estimate(line["value"], line["low"], line["high"])
    if not line["corrected"]:
        return ["unknown", group, f"about {figure.estimate:.0%}, a guess"]
    ranks = " to ".join(map(str, dict.fromkeys([line["rank_low"], line["rank_high"]])))
    return [ranks, group, f"{figure if figure.high - figure.low > 1e-9 else figure.estimate:.1%}"]
