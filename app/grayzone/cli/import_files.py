"""Make a project from files of responses."""

import argparse

from grayzone.cli.arguments import add_reading, reading_settings
from grayzone.cli.terminal import print_aside, print_remarks
from grayzone.strings import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="PROJECT", help="the project to make")
    add_reading(parser)
    parser.add_argument(
        "--question",
        help="the first question: refusal, honesty, correctness, a title, 'yes/no: TITLE', "
        "'scale 1-5: TITLE' or 'pair: TITLE'",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing project")


def run(options: argparse.Namespace) -> None:
    from grayzone import Project
    from grayzone.project.labels import Labels

    settings = {"question": options.question or None, "overwrite": options.overwrite}
    with Project.create(options.output, options.files, **reading_settings(options), **settings) as project:
        print_remarks(project.responses.files.values())
        answers, noun = Labels.of(project).answers(), project.responses.noun
        given = int((answers.labels >= 0).sum())
        labels = f" and {counted(given, 'label')}" if given else ""
        print(f"Imported {counted(len(project.responses), noun)}{labels} into {options.output}.")
        if trust := answers.trust:
            instead = (
                " If a model gave them, name the column with --grader instead." if options.labels else ""
            )
            print_aside(trust + instead)
