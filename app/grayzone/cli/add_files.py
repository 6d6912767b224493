"""Add files of responses to a project, or what is new in its folder, and say what is new."""

import argparse

from grayzone.cli.arguments import add_json, add_project, add_reading, open_project, reading_settings
from grayzone.cli.terminal import print_json, print_remarks, printable
from grayzone.errors import GrayzoneError
from grayzone.strings import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_reading(parser, "*")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.imports import Imports

    with open_project(options.project, options.question) as project:
        earlier = len(project.responses.files)
        added = project.add_files(options.files or None, **reading_settings(options))
        print_remarks(list(project.responses.files.values())[earlier:])
        imports = Imports.of(project)
        unread = imports.unread_in(options.files or imports.folders())
        news = project.news(len(project.responses) - added)
    if options.json:
        print_json(news.to_json())
    else:
        print(f"Added {counted(added, news.noun)} to {options.project}.")
        for line in [news.headline, *news.findings, *news.graders]:
            print(printable(str(line)))
    if unread:
        raise GrayzoneError(
            f"{unread} Add a log by its name with --response, join scores with add-columns, "
            "and move anything else out of the folder."
        )
