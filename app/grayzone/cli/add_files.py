"""Add files of responses to a project, keeping its labels."""

import argparse

from grayzone.cli.arguments import add_project, add_reading, open_project, reading_settings
from grayzone.cli.terminal import print_remarks
from grayzone.strings import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_reading(parser)


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        earlier = len(project.responses.files)
        added = project.add_files(options.files, **reading_settings(options))
        print_remarks(list(project.responses.files.values())[earlier:])
        noun = "pair" if project.responses.has_pairs else "response"
    print(f"Added {counted(added, noun)} to {options.project}.")
