"""Take in a colleague's export, and show how far you agree."""

import argparse

from grayzone.cli.arguments import add_json, add_project, open_project
from grayzone.cli.terminal import (
    print_aside,
    print_json,
    print_table,
    printable,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("file", nargs="?", metavar="FILE", help="leave out to compare with what was taken in")
    parser.add_argument("--name", help="the colleague's name (default: as in the export)")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        if options.file:
            print_aside(str(project.import_colleague(options.file, name=options.name)))
        agreement = project.agreement(options.name)
    if options.json:
        print_json(agreement.to_json())
        return
    print(printable(str(agreement)), end="\n\n")
    confusion = agreement.confusion
    print_table([f"you \\ {agreement.colleague}", *confusion.columns], list(confusion.itertuples()))
    print(f"\nDisagreements to settle: {len(agreement.disagreements):,}")
