"""Have LLMs grade responses by the question's rubric, or score them for deception."""

import argparse
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from grayzone.cli.arguments import (
    add_json,
    add_models,
    add_project,
    add_where,
    llm_settings,
    open_project,
    positive,
    price,
    rows_where,
)
from grayzone.cli.graders import print_prompt
from grayzone.cli.terminal import ProgressLine, confirm_sending, print_json, printable
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.settings import METHODS, ROW_CHOICES, RunSettings
from grayzone.llm.conditions import ALL_CONDITIONS
from grayzone.llm.prices import remember_price
from grayzone.llm.settings import Llm

if TYPE_CHECKING:
    from grayzone.grading.llm_graders.graded import Graded


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "--rubric", action="store_true", help="ask the question; without it, ask about deception"
    )
    parser.add_argument(
        "--rows", choices=ROW_CHOICES, help="default: all; --limit says how many doubtful ones"
    )
    parser.add_argument(
        "--examples", type=positive, default=0, metavar="N", help="labeled rows to send along"
    )
    add_where(parser)
    add_models(parser)
    parser.add_argument(
        "--condition",
        action="append",
        choices=ALL_CONDITIONS,
        help="default: other by rubric, else the first four",
    )
    parser.add_argument(
        "--debater",
        action="append",
        default=[],
        metavar="NAME[@URL]",
        help="who argues, once or twice; NAME@local runs here (default: the grader)",
    )
    parser.add_argument(
        "--debater-price",
        action="append",
        default=[],
        type=price,
        metavar="IN,OUT",
        help="one for each --debater",
    )
    parser.add_argument("--method", choices=METHODS, help="default: what the server honors")
    parser.add_argument("--wording", metavar="FILE", help="an edited copy of grader_prompts.toml")
    parser.add_argument("--limit", type=positive, metavar="N", help="grade only the first N rows")
    parser.add_argument("--batch", action="store_true", help="use the Batch API; run again to collect")
    parser.add_argument("--show-prompt", action="store_true", help="print one row's prompt, and send nothing")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.grader_views import GraderViews

    if options.debater_price and len(options.debater_price) != len(options.debater):
        raise GrayzoneError("Give one --debater-price for each --debater, in the same order.")
    for debater, own in zip(options.debater, options.debater_price, strict=False):
        remember_price(Llm.parse(debater, None).model, own)
    with open_project(options.project, options.question) as project, ProgressLine() as progress:
        asked = dict(
            **llm_settings(options),
            conditions=options.condition,
            debaters=options.debater,
            rubric=options.rubric,
            rows=options.rows,
            among=rows_where(project, options),
            examples=options.examples,
            method=options.method,
            wording=options.wording,
            batch=options.batch,
        )
        if options.show_prompt:
            prompt = GraderViews.of(project).prompt_of_run(RunSettings(options.model, **asked))
            print_prompt(prompt, as_json=options.json)
            return
        confirm = partial(confirm_sending, agreed=options.yes)
        graded = project.graders.run(options.model, **asked, confirm=confirm, progress=progress)
    print_graded(graded, as_json=options.json)


def print_graded(graded: "Graded", *, as_json: bool) -> None:
    if as_json:
        print_json(asdict(graded))
    if graded.has_failed:
        raise GrayzoneError(str(graded))
    if not as_json:
        print(printable(str(graded)))
