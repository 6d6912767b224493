"""Have models reply to scenarios, and put the replies in a project."""

import argparse
from pathlib import Path

from grayzone.cli.arguments import add_models, positive
from grayzone.cli.terminal import ProgressLine, confirm_sending, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="FILE|PROJECT", help="whose prompts to reply to")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="PROJECT", help="made or added to"
    )
    add_models(parser)
    parser.add_argument("--limit", type=positive, metavar="N", help="reply only to the first N scenarios")


def run(options: argparse.Namespace) -> None:
    from grayzone.generating.generate import generate_into, plan_generation
    from grayzone.grading.llm_graders.plan import RunSettings

    settings = {name: getattr(options, name) for name in ("base_url", "local", "concurrency", "limit")}
    generation = plan_generation(RunSettings(options.model, **settings), options.source, options.output)
    confirm_sending(generation.describe(), agreed=options.yes or options.local)
    with ProgressLine() as progress:
        summary = generate_into(generation, options.output, progress)
    print(printable(summary))
