"""Add files of responses to a project, or what is new in its folder, and say what is new."""

import argparse

from grayzone.cli.arguments import add_json, add_project, add_reading, open_project, reading_settings
from grayzone.cli.terminal import print_aside, print_json, print_remarks, printable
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
        print_aside(imports.unread_in(options.files or imports.folders()))
        news = project.news(len(project.responses) - added)
    if options.json:
        return print_json(news.to_json())
    print(f"Added {counted(added, news.noun)} to {options.project}.")
    for line in [news.headline, *news.findings, *news.graders]:
        print(printable(str(line)))
