"""Show how two groups' rates differ, and fail if by too much."""

import argparse
from typing import TYPE_CHECKING

from grayzone.cli.arguments import (
    add_json,
    add_over,
    add_project,
    add_together,
    add_where,
    open_project,
    rows_where,
)
from grayzone.cli.terminal import print_aside, print_frame, print_json, print_lines
from grayzone.errors import GrayzoneError

if TYPE_CHECKING:
    from grayzone.estimating.comparing.comparison import Comparison

GATE_FAILED = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "--by",
        nargs=3,
        required=True,
        metavar=("COL", "A", "B"),
        help="a column (gz_file for the files) and two of its values; a difference is B's figure minus A's",
    )
    add_where(parser)
    add_over(parser)
    add_together(parser)
    parser.add_argument("--across", metavar="COL", help="also show the difference within each value of this")
    for side in ("above", "below"):
        parser.add_argument(
            f"--fail-{side}",
            metavar="CLASS=BOUND",
            type=_bound,
            action="append",
            default=[],
            help=f"exit with 3 if the whole interval lies {side} the bound, a fraction "
            "(for mean, in steps of the scale); may be repeated",
        )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with open_project(options.project, options.question) as project:
        comparison = project.comparison(
            *options.by,
            rows=rows_where(project, options),
            over=options.over,
            together=options.together,
            across=options.across,
        )
    gates = [comparison.gate(*each, above=True) for each in options.fail_above]
    gates += [comparison.gate(*each, above=False) for each in options.fail_below]
    if options.json:
        print_aside(comparison.caveat_in_full)
        print_json(comparison.to_json())
    else:
        print_comparison(comparison, with_breakdown=options.across is not None)
    print_aside(*map(str, gates))
    if any(gate.failed for gate in gates):
        return GATE_FAILED
    if any(gate.is_undecided for gate in gates):
        raise GrayzoneError(f"Uncorrected figures cannot pass a bound. {comparison.conclusion}")
    return 0


def print_comparison(comparison: "Comparison", *, with_breakdown: bool = False) -> None:
    print_lines(comparison.conclusion, comparison.caveat_in_full)
    tables = [(comparison.difference_table(), ""), (comparison.moves_table(), comparison.moves_note)]
    if not comparison.moves.paired:
        tables = [(tables[0][0], comparison.moves_note)]
    if with_breakdown:
        tables.append((comparison.breakdown_table(), str(comparison.breakdown)))
    for table, note in tables:
        print()
        print_frame(table)
        if note:
            print_lines(note)
    if not with_breakdown and comparison.breakdown and comparison.breakdown.mismatch:
        print_lines(comparison.breakdown.mismatch)


def _bound(text: str) -> tuple[str, float]:
    label, _, number = text.rpartition("=")
    try:
        if label:
            return label, float(number)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a class and a bound, such as refusal=0.02 or mean=-0.2"
    )
