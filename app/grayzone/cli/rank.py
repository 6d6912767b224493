"""Rank models or other groups by a mean, their wins or a rate, with the ranks that each could have."""

import argparse

from grayzone.cli.arguments import add_json, add_over, add_project, add_where, open_project, rows_where
from grayzone.cli.terminal import (
    json_records,
    print_aside,
    print_frame,
    print_json,
    print_lines,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "--by",
        metavar="COL",
        action="append",
        help="the column to rank (default: model, or the file); a second gives a ranking for each value, "
        "as the first does for pairs",
    )
    parser.add_argument(
        "--of",
        metavar="CLASS",
        action="append",
        help="the class or tag to rank by, unless it is a mean or wins; repeat it to count several as one",
    )
    add_where(parser)
    add_over(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.estimating.figures import ranking_table, win_rate_in_words
    from grayzone.estimating.units import PERCENT, unit_of

    with open_project(options.project, options.question) as project:
        rows = rows_where(project, options)
        ranking = project.ranking(options.by, of=options.of, rows=rows, over=options.over)
        unit = PERCENT if options.of else unit_of(project.rubric.kind)
        remarks = ranking.attrs["remarks"]
        if "longer_wins" in ranking.attrs and len(ranking) == 2:
            # Between two, the leaderboard's figure would be taken for the win rate.
            (line,) = project.win_rates(rows=rows, over=options.over).to_dict("records")
            remarks = [*remarks, win_rate_in_words(line)]
    lines = json_records(ranking)
    if options.json:
        print_aside(*remarks)
        print_json(lines)
        return
    print_lines(ranking.attrs["conclusion"], *remarks, "")
    print_frame(ranking_table(ranking, unit))
