"""Train the baselines and, with a local model, a probe on its hidden states."""

import argparse

from grayzone.cli.arguments import add_project
from grayzone.cli.terminal import ProgressLine, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--truth", required=True, metavar="COL", help="a column, or gz_label for your labels")
    parser.add_argument("--positive", required=True, metavar="VALUE", help="the value to detect")
    parser.add_argument("--model", metavar="NAME", help="a Hugging Face chat model, by name or folder")


def run(options: argparse.Namespace) -> None:
    from grayzone.grading.auroc.truth import project_truth
    from grayzone.grading.probes.train import train_graders
    from grayzone.project.project import Project

    with Project.open(options.project, question=options.question) as project, ProgressLine() as progress:
        bench = project._bench
        truth = project_truth(
            bench.responses, bench.question.history.answers(), options.truth, options.positive
        )
        summary = train_graders(bench, truth, options.model, progress)
    print(printable(f"{summary} See them with grayzone auroc."))
