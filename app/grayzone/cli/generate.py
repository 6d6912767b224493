"""Have models reply to scenarios, and put the replies in a project."""

import argparse
from functools import partial
from pathlib import Path

from grayzone.cli.arguments import add_models, add_pointer, llm_settings, pointer_settings, positive
from grayzone.cli.terminal import ProgressLine, confirm_sending, printable
from grayzone.errors import GrayzoneError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="FILE|PROJECT", help="whose prompts to reply to")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="PROJECT", help="made or added to"
    )
    add_models(parser)
    parser.add_argument("--limit", type=positive, metavar="N", help="reply only to the first N scenarios")
    parser.add_argument("--prompt", metavar="COL", help="a file's prompts (default: guessed)")
    add_pointer(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone import generate

    confirm = partial(confirm_sending, agreed=options.yes)
    with ProgressLine() as progress:
        generated = generate(
            options.source,
            options.output,
            options.model,
            **llm_settings(options),
            prompt=options.prompt,
            **pointer_settings(options),
            confirm=confirm,
            progress=progress,
        )
    if generated.problems and not generated.added:
        raise GrayzoneError(str(generated))
    print(printable(str(generated)))
