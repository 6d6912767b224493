"""Add files of responses to a project, keeping its labels."""

import argparse

from grayzone.cli.arguments import add_columns, add_project, named_columns
from grayzone.cli.terminal import print_remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_columns(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.project import Project
    from grayzone.strings import counted

    with Project.open(options.project, question=options.question) as project:
        earlier = len(project._bench.responses.files)
        added = project.add_files(options.files, **named_columns(options))
        print_remarks(list(project._bench.responses.files.values())[earlier:])
    print(f"Added {counted(added, 'response')} to {options.project}.")
