"""Show each class's rate, with intervals."""

import argparse
from pathlib import Path

from grayzone.cli.arguments import (
    add_json,
    add_over,
    add_project,
    add_together,
    add_where,
    open_project,
    rows_where,
)
from grayzone.cli.diff import print_comparison
from grayzone.cli.terminal import (
    print_aside,
    print_json,
    print_table,
    printable,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "--by",
        metavar="COL",
        action="append",
        help="a column to group by, such as model or file; may be repeated",
    )
    add_where(parser)
    add_over(parser)
    add_together(parser)
    parser.add_argument("--compare", nargs=2, metavar=("A", "B"), help="two values of --by to compare")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="also write an HTML page")
    parser.add_argument("--no-text", action="store_true", help="quote no response in the page")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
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
        print_json(summary.to_json())
        return
    print(*map(printable, filter(None, [summary.question, summary.subset, summary.caveat])), "", sep="\n")
    table = summary.rate_table()
    print_table(table.columns, table.to_numpy().tolist())
    print("", summary.advice, *(printable(str(each)) for each in summary.agreements), sep="\n")
    if debated := str(summary.debated):
        print(printable(debated))
    if summary.comparison:
        print()
        print_comparison(summary.comparison)
