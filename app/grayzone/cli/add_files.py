"""Add files of responses to a project, or what is new in its folder, and say what is new."""

import argparse

from grayzone.cli.arguments import add_json, add_project, add_reading, open_project, reading_settings
from grayzone.cli.terminal import print_json, print_lines, print_remarks
from grayzone.errors import LogsLeftOut
from grayzone.strings import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_reading(parser, "*")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        earlier, left_out = len(project.responses.files), None
        try:
            added = project.add_files(options.files or None, **reading_settings(options))
        except LogsLeftOut as error:
            added, left_out = error.added, error
        print_remarks(list(project.responses.files.values())[earlier:])
        news = project.news(len(project.responses) - added)
        if options.json:
            print_json(news.to_json())
        else:
            print(f"Added {counted(added, news.noun)} to {options.project}.")
            print_lines(news.headline, *news.findings, *news.graders)
        if left_out:
            raise left_out
