"""Compute a map and keep it in the project."""

import argparse

from grayzone.cli.terminal import ProgressLine
from grayzone.errors import GrayzoneError
from grayzone.maps.views import BEHAVIOR, TOPIC, VIEWS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--view", choices=VIEWS, default=BEHAVIOR, help="which map (default: behavior)")
    parser.add_argument("--model", help="the topic map's sentence-transformers model, by name or folder")


def run(options: argparse.Namespace) -> None:
    from grayzone.project import Project

    if options.model and options.view != TOPIC:
        raise GrayzoneError("--model goes with --view topic: the behavior map needs no model.")
    with Project.open(options.project) as project, ProgressLine() as progress:
        project.compute_map(options.view, model=options.model, progress=progress)
    print(f"The {options.view} map is in {options.project}.")
