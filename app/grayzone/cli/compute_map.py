"""Compute a map and keep it in the project."""

import argparse

from grayzone.cli.terminal import ProgressLine, confirm_sending
from grayzone.errors import GrayzoneError
from grayzone.maps.views import BEHAVIOR, TOPIC, VIEWS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--view", choices=VIEWS, default=BEHAVIOR, help="which map (default: behavior)")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", help="the topic map's sentence-transformers model, by name or folder")
    source.add_argument("--vectors", metavar="COL", help="make the topic map from a column of ready vectors")
    parser.add_argument("--base-url", metavar="URL", help="have an OpenAI-compatible server run --model")
    parser.add_argument("--yes", action="store_true", help="send the text without asking first")


def run(options: argparse.Namespace) -> None:
    from grayzone.maps.topic_sources import TopicSource, compute_map, describe_hosted
    from grayzone.project.project import Project

    if (options.model or options.vectors) and options.view != TOPIC:
        raise GrayzoneError("--model and --vectors go with --view topic: the behavior map needs neither.")
    if options.base_url and not options.model:
        raise GrayzoneError("--base-url needs --model, the server's name for its embedding model.")
    with Project.open(options.project) as project, ProgressLine() as progress:
        if options.base_url:
            confirm_sending(describe_hosted(project._bench, options.base_url), agreed=options.yes)
        source = TopicSource(options.model, options.base_url or None, vectors=options.vectors)
        compute_map(project._bench, options.view, source, progress, download=True)
    print(f"The {options.view} map is in {options.project}.")
