"""Replay labeling against a column of answers, to see what each label buys."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.cli.arguments import add_json, positive
from grayzone.cli.terminal import ProgressLine, print_json, print_table
from grayzone.errors import GrayzoneError
from grayzone.progress import Progress

if TYPE_CHECKING:
    from grayzone.arrays import Floats
    from grayzone.labeling.simulation.simulate import Case

_USUAL_BUDGETS = (50, 100, 200, 400)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", type=Path)
    parser.add_argument("--truth", required=True, metavar="COL", help="the column of answers")
    parser.add_argument("--response", metavar="COL", help="the column of responses (default: guessed)")
    parser.add_argument("--prompt", metavar="COL", help="the column of prompts (default: guessed)")
    parser.add_argument("--budget", type=_budgets, help="numbers of labels (default: 50,100,200,400)")
    parser.add_argument("--seeds", type=positive, default=5, metavar="N", help="shuffles (default: 5)")
    parser.add_argument("--positive", metavar="VALUE", help="set this answer against all others")
    parser.add_argument("--drop", action="append", default=[], metavar="VALUE", help="leave this answer out")
    parser.add_argument("--model", help="the sentence-transformers model, by name or folder")
    parser.add_argument("--no-plain", action="store_true", help="skip the plain recipe and its embeddings")
    parser.add_argument("--topic", action="store_true", help="as in a project whose topic map is computed")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="plot to a .svg, .png or .pdf")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.labeling.simulation.plot import plot_simulation
    from grayzone.labeling.simulation.simulate import simulate
    from grayzone.plotting import check_picture_path

    if options.output:
        check_picture_path(options.output)
    cases = _cases(options)
    budgets = options.budget or [n for n in _USUAL_BUDGETS if n < len(cases)] or [len(cases) // 2]
    if budgets[-1] > len(cases):
        raise GrayzoneError(f"A budget of {budgets[-1]:,} labels is more than the {len(cases):,} rows.")
    with ProgressLine() as progress:
        embeddings = _embeddings(cases, options, progress)
        results = simulate(
            cases, budgets, options.seeds, embeddings, model_sees_embeddings=options.topic, progress=progress
        )
    if options.json:
        print_json(results.to_dict("records"))
    else:
        lines = [
            (
                run["method"],
                run["budget"],
                f"{run['accuracy']:.1%} ± {100 * run['accuracy_sd']:.1f}",
                f"{run['accuracy_min']:.1%}",
                f"{run['macro_f1']:.3f} ± {run['macro_f1_sd']:.3f}",
            )
            for run in results.to_dict("records")
        ]
        print_table(["method", "labels", "accuracy ± sd", "worst seed", "macro-F1 ± sd"], lines)
    if options.output:
        plot_simulation(options.output, results)


def _budgets(text: str) -> list[int]:
    return sorted(set(map(positive, text.split(","))))


def _cases(options: argparse.Namespace) -> "list[Case]":
    from grayzone.labeling.simulation.simulate import read_cases
    from grayzone.sources.roles import Roles

    read = read_cases(options.files, Roles(options.response, options.prompt, labels=options.truth))
    answers = {case.truth for case in read}
    for value in filter(None, [options.positive, *options.drop]):
        if value not in answers:
            raise GrayzoneError(f"No row has the answer {value!r}. There are: {sorted(answers)[:20]}.")
    cases = [case for case in read if case.truth and case.truth not in options.drop]
    if len(cases) < len(read):
        print(f"Left out {len(read) - len(cases):,} rows whose answer is empty or dropped.", file=sys.stderr)
    if options.positive:
        cases = [replace(case, truth=str(case.truth == options.positive)) for case in cases]
    if len({case.truth for case in cases}) < 2:
        raise GrayzoneError(f"The column {options.truth!r} needs at least two different answers.")
    return cases


def _embeddings(cases: "list[Case]", options: argparse.Namespace, progress: Progress) -> "Floats | None":
    from grayzone.labeling.simulation.simulate import distinct_responses
    from grayzone.maps.embedding import DEFAULT_MODEL, load_encoder

    if options.no_plain and not options.topic:
        return None
    progress("Embedding responses", 0, 0)
    model = options.model or DEFAULT_MODEL
    try:
        return load_encoder(model, download=True)(distinct_responses(cases))
    except GrayzoneError as error:
        if options.model or options.topic:
            raise
        print(f"The plain recipe is left out. {error}", file=sys.stderr)
        return None
