"""Have LLMs take a note on each row: what went wrong, or whatever else you ask."""

import argparse
from functools import partial

from grayzone.cli.arguments import (
    add_json,
    add_models,
    add_project,
    add_where,
    llm_settings,
    open_project,
    positive,
    rows_where,
)
from grayzone.cli.grade import print_graded
from grayzone.cli.graders import print_prompt
from grayzone.cli.terminal import ProgressLine, confirm_sending
from grayzone.grading.llm_graders.settings import USUAL_ASK, NoteSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--ask", default=USUAL_ASK, metavar="TEXT", help="default: %(default)s")
    add_where(parser)
    add_models(parser)
    parser.add_argument("--limit", type=positive, metavar="N", help="describe only the first N rows")
    parser.add_argument("--show-prompt", action="store_true", help="print one row's prompt, and send nothing")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.grader_views import GraderViews

    with open_project(options.project, options.question) as project, ProgressLine() as progress:
        asked = dict(**llm_settings(options), ask=options.ask, rows=rows_where(project, options))
        if options.show_prompt:
            prompt = GraderViews.of(project).prompt_of_run(NoteSettings(options.model, **asked))
            print_prompt(prompt, as_json=options.json)
            return
        confirm = partial(confirm_sending, agreed=options.yes)
        described = project.graders.describe(options.model, **asked, confirm=confirm, progress=progress)
    print_graded(described, as_json=options.json)
