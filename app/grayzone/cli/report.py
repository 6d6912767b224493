"""Show each class's rate, with intervals."""

import argparse
import sys
from pathlib import Path

from grayzone.cli.arguments import add_json, add_project
from grayzone.cli.terminal import print_json, print_table, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--by", metavar="COL", help="a column to group by, such as gz_file")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="also write an HTML page")
    parser.add_argument("--no-text", action="store_true", help="quote no response in the page")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.estimating.report import write_page
    from grayzone.estimating.summary import summarize
    from grayzone.project.project import Project

    with Project.open(options.project, question=options.question) as project:
        bench = project._bench
        summary = summarize(bench, bench.question, options.by)
        if options.output:
            write_page(options.output, bench, summary, with_text=not options.no_text)
            print(f"Wrote {options.output}.", file=sys.stderr)
    if options.json:
        print_json(summary.to_json())
        return
    print(printable(summary.question), summary.estimator.caveat, "", sep="\n")
    table = summary.rate_table()
    print_table(table.columns, table.to_numpy().tolist())
    print("", summary.advice, *(printable(str(each)) for each in summary.agreements), sep="\n")
