"""Make a project from files of responses."""

import argparse

from grayzone.cli.arguments import add_columns, named_columns
from grayzone.cli.terminal import print_remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("-o", "--output", required=True, metavar="PROJECT", help="the project to make")
    add_columns(parser)
    parser.add_argument("--question", help="the first question: refusal, honesty, or a title of your own")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing project")


def run(options: argparse.Namespace) -> None:
    from grayzone.project.project import DEFAULT_QUESTION, Project
    from grayzone.strings import counted

    with Project.create(
        options.output,
        options.files,
        **named_columns(options),
        question=options.question or DEFAULT_QUESTION,
        overwrite=options.overwrite,
    ) as project:
        print_remarks(project._bench.responses.files.values())
        given = sum(project._bench.question.history.answers().counts)
        labels = f" and {counted(given, 'label')}" * bool(given)
        print(f"Imported {counted(len(project.responses), 'response')}{labels} into {options.output}.")
