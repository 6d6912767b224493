"""Make a project from files of responses."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("-o", "--output", required=True, metavar="PROJECT", help="the project to make")
    parser.add_argument("--response", metavar="COL", help="the column of responses (default: guessed)")
    parser.add_argument("--prompt", metavar="COL", help="the column of prompts (default: guessed)")
    parser.add_argument("--id", metavar="COL", help="the column of ids (default: guessed)")
    parser.add_argument("--system", metavar="COL", help="the column of system prompts (default: guessed)")
    parser.add_argument("--labels", metavar="COL", help="a column of existing labels to take in")
    parser.add_argument("--question", help="the first question: refusal, honesty, or a title of your own")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing project")


def run(options: argparse.Namespace) -> None:
    from grayzone.project import DEFAULT_QUESTION, Project
    from grayzone.sources.table import counted

    with Project.create(
        options.output,
        options.files,
        response=options.response,
        prompt=options.prompt,
        id=options.id,
        labels=options.labels,
        system=options.system,
        question=options.question or DEFAULT_QUESTION,
        overwrite=options.overwrite,
    ) as project:
        for file in project._bench.responses.files.values():
            roles = f"responses from {file.response_column!r}"
            roles += f", prompts from {file.prompt_column!r}" if file.prompt_column else ", no prompts"
            print(" ".join([f"{file.name}: {roles}.", *file.remarks]), file=sys.stderr)
        print(f"Imported {counted(len(project.responses), 'response')} into {options.output}.")
