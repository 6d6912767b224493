"""Replay labeling against a column of answers, to see what each label buys."""

import argparse
from pathlib import Path

from grayzone.cli.arguments import add_files, add_json, add_pointer, pointer_settings, positive, same_named
from grayzone.cli.terminal import (
    ProgressLine,
    print_aside,
    print_json,
    print_table,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument("--truth", required=True, metavar="COL", help="the column of answers")
    parser.add_argument(
        "--question", default="", metavar="KIND", help="'scale 1-5', 'pair' or 'tags' (default: classes)"
    )
    parser.add_argument(
        "--response", action="append", metavar="COL", help="twice for a pair (default: guessed)"
    )
    parser.add_argument("--models", nargs=2, metavar="COL", help="the models that gave a pair's A and B")
    parser.add_argument("--prompt", metavar="COL", help="the column of prompts (default: guessed)")
    parser.add_argument(
        "--grader",
        action="append",
        default=[],
        dest="graders",
        metavar="COL",
        help="a column of a grader's scores or verdicts",
    )
    parser.add_argument("--reference", metavar="COL", help="the column to compare the responses with")
    parser.add_argument("--budget", type=_budgets, help="numbers of labels (default: 50,100,200,400)")
    parser.add_argument("--seeds", type=positive, default=5, metavar="N", help="shuffles (default: 5)")
    parser.add_argument("--positive", metavar="VALUE", help="set this answer against all others")
    parser.add_argument("--drop", action="append", default=[], metavar="VALUE", help="leave this answer out")
    parser.add_argument("--model", help="the sentence-transformers model, by name or folder")
    parser.add_argument("--no-plain", action="store_true", help="skip the plain recipe and its embeddings")
    parser.add_argument("--topic", action="store_true", help="as in a project whose topic map is computed")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="plot to a .svg, .png or .pdf")
    add_json(parser)
    add_pointer(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone import simulate

    with ProgressLine() as progress:
        results = simulate(
            options.files,
            options.truth,
            **same_named(options, "question", "response", "models", "prompt", "graders", "reference"),
            **same_named(options, "seeds", "positive", "drop", "model", "topic", "output"),
            **pointer_settings(options),
            budgets=options.budget,
            plain=not options.no_plain,
            progress=progress,
        )
    print_aside(*results.attrs["remarks"])
    if options.json:
        print_json(results.to_dict("records"))
    else:
        figure, title = ("macro_f1", "macro-F1")
        if "mean_absolute_error" in results:
            figure, title = "mean_absolute_error", "mean absolute error"
        lines = [
            (
                run["method"],
                run["budget"],
                f"{run['accuracy']:.1%} ± {100 * run['accuracy_sd']:.1f}",
                f"{run['accuracy_min']:.1%}",
                f"{run[figure]:.3f} ± {run[f'{figure}_sd']:.3f}",
            )
            for run in results.to_dict("records")
        ]
        print_table(["method", "labels", "accuracy ± sd", "worst seed", f"{title} ± sd"], lines)


def _budgets(text: str) -> list[int]:
    return sorted(set(map(positive, text.split(","))))
