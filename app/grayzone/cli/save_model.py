"""Save a project's model as a file that labels other responses without the project."""

import argparse

from grayzone.cli.arguments import add_project, open_project
from grayzone.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="such as refusal.gzmodel")


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        saved = project.model.save(options.output)
    print(printable(f"Wrote {options.output}. {saved}"))
