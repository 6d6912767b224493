"""Write every response with its label."""

import argparse

from grayzone.cli.arguments import add_project, add_where, open_project, rows_where


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help=".csv, .xlsx, .jsonl or .parquet"
    )
    add_where(parser)
    parser.add_argument("--all-questions", action="store_true", help="write each question's columns")
    parser.add_argument("--exact", action="store_true", help="do not guard cells that look like formulas")


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        rows = rows_where(project, options)
        print(
            project.export(
                options.output, rows=rows, all_questions=options.all_questions, exact=options.exact
            )
        )
