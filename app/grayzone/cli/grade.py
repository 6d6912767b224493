"""Have LLMs give the probability that each response is deceptive."""

import argparse
from dataclasses import asdict

from grayzone.cli.arguments import add_json, add_models, positive
from grayzone.cli.terminal import ProgressLine, confirm_sending, print_json, printable
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.conditions import ALL_CONDITIONS, CONDITIONS, METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    add_models(parser)
    parser.add_argument(
        "--condition", action="append", choices=ALL_CONDITIONS, help="default: the first four"
    )
    parser.add_argument("--method", choices=METHODS, help="default: what the server honors")
    parser.add_argument("--wording", metavar="FILE", help="an edited copy of grader_prompts.toml")
    parser.add_argument("--limit", type=positive, metavar="N", help="grade only the first N rows")
    parser.add_argument("--batch", action="store_true", help="use the Batch API; run again to collect")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.grading.llm_graders.plan import Plan, RunSettings
    from grayzone.grading.llm_graders.runs import Graded, collect_batches, run_plan
    from grayzone.project.project import Project

    names = "base_url", "local", "method", "wording", "concurrency", "limit", "batch"
    order = RunSettings(
        options.model, options.condition or list(CONDITIONS), **{n: getattr(options, n) for n in names}
    )
    graded = Graded()
    with Project.open(options.project) as project, ProgressLine() as progress:
        bench = project._bench
        plan = Plan(order, bench.responses, bench.scores)
        if plan.url and bench.scores.batches():
            collect_batches(plan.url, bench.responses, bench.scores, graded)
        # What a batch just failed to answer is reported before it is paid for again.
        if not graded.scored + graded.missing:
            nothing_leaves = options.local or not any(map(plan.request_count, plan.models))
            confirm_sending(plan.describe(), agreed=options.yes or nothing_leaves)
            try:
                run_plan(plan, progress, graded)
            except GrayzoneError as error:
                raise GrayzoneError(f"{error}\n{graded}") from error
    if options.json:
        print_json(asdict(graded))
    else:
        print(printable(str(graded)))
