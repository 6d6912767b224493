"""Join a table's columns, such as a judge's scores, to a project's rows by an id."""

import argparse
from dataclasses import asdict

from grayzone.cli.arguments import add_json, add_project, add_where, open_project, rows_where
from grayzone.cli.terminal import print_json, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("file", metavar="FILE")
    for flag, meaning in {
        "--on": "a column to match by, or OURS=THEIRS if the table has another name (default: the id)",
        "--column": "a column to take, or NEW=OLD to rename it (default: all)",
        "--grader": "a column that a model or program gave",
    }.items():
        parser.add_argument(
            flag, action="append", default=[], metavar="COL", help=f"{meaning}; may be repeated"
        )
    parser.add_argument("--reference", metavar="COL", help="what responses are checked against")
    parser.add_argument("--overwrite", action="store_true", help="replace values that differ")
    parser.add_argument("--preview", action="store_true", help="say how many rows match, and store nothing")
    parser.add_argument("--records", metavar="PATH", help="where the rows lie in a nested file")
    parser.add_argument("--encoding", metavar="NAME", help="that of a text file")
    add_where(parser)
    add_json(parser)


def _names(given: list[str], known: list[str]) -> dict[str, str]:
    pairs = ([each] if each in known else each.split("=", 1) for each in given)
    return {each[0]: each[-1] for each in pairs}


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        known = project.responses.all_columns
        joined = project.add_columns(
            options.file,
            _names(options.on, known),
            columns=_names(options.column, known),
            rows=rows_where(project, options),
            graders=options.grader,
            reference=options.reference,
            overwrite=options.overwrite,
            preview=options.preview,
            records=options.records,
            encoding=options.encoding,
        )
    if options.json:
        print_json(asdict(joined))
    else:
        print(printable(str(joined)) + " Nothing was stored." * options.preview)
