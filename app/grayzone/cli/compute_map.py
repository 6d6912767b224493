"""Compute a map and keep it in the project."""

import argparse
from functools import partial

from grayzone.cli.arguments import open_project
from grayzone.cli.terminal import ProgressLine, confirm_sending
from grayzone.errors import GrayzoneError
from grayzone.maps.views import BEHAVIOR, TOPIC, VIEWS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--view", choices=VIEWS, help="which map (default: behavior)")
    parser.add_argument("--of", metavar="TEXTS", help="have the topic map show notes, a grader or a column")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", help="the topic map's sentence-transformers model, by name or folder")
    source.add_argument("--vectors", metavar="COL", help="make the topic map from a column of ready vectors")
    parser.add_argument("--base-url", metavar="URL", help="have an OpenAI-compatible server run --model")
    parser.add_argument("--yes", action="store_true", help="send the text without asking first")


def run(options: argparse.Namespace) -> None:
    view = options.view or (TOPIC if options.of else BEHAVIOR)
    if (options.model or options.vectors) and view != TOPIC:
        raise GrayzoneError("--model and --vectors go with --view topic: the behavior map needs neither.")
    source = {"model": options.model, "base_url": options.base_url, "vectors": options.vectors}
    confirm = partial(confirm_sending, agreed=options.yes)
    with open_project(options.project) as project, ProgressLine() as progress:
        project.compute_map(view, of=options.of, **source, confirm=confirm, progress=progress)
    print(f"The {view} map is in {options.project}.")
