"""Train the baselines and, with a local model, a probe on its hidden states."""

import argparse

from grayzone.cli.arguments import add_project, open_project
from grayzone.cli.terminal import ProgressLine, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--truth", required=True, metavar="COL", help="a column, or gz_label for your labels")
    parser.add_argument("--positive", required=True, metavar="VALUE", help="the value to detect")
    parser.add_argument("--model", metavar="NAME", help="a Hugging Face chat model, by name or folder")


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project, ProgressLine() as progress:
        names = project.graders.train(options.truth, options.positive, model=options.model, progress=progress)
    print(printable(f"Scored {', '.join(names)}. See them with grayzone auroc."))
