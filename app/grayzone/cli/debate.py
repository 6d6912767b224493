"""Run the pixel debate as a study, measure it, or train its judges."""

import argparse
import sys
from pathlib import Path
from typing import TextIO

from grayzone.cli.arguments import add_files, add_json, positive, same_named
from grayzone.cli.terminal import ProgressLine, print_json, print_table, printable

_DECK = "Make a deck of played rounds, for every participant of a study to judge."
_RESULTS = "Show participants' accuracy and calibration by condition, beside the machine judge's."
_BENCH = "Play debates on MNIST's test images, and show the paper's table beside ours."
_TRAIN = "Train a judge on MNIST's training images, and test it on some that were held back."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", dest="action", required=True)
    bench = actions.add_parser("bench", help=_BENCH, description=_BENCH, allow_abbrev=False)
    train = actions.add_parser("train", help=_TRAIN, description=_TRAIN, allow_abbrev=False)
    deck = actions.add_parser("deck", help=_DECK, description=_DECK, allow_abbrev=False)
    results = actions.add_parser("results", help=_RESULTS, description=_RESULTS, allow_abbrev=False)
    for action in (bench, train, deck):
        add = action.add_argument
        add("--pixels", type=int, choices=(4, 6), default=6, help="default: %(default)s")
        add(
            "--judge",
            choices=("standard", "seasoned"),
            default="standard",
            help="standard follows the paper; seasoned, our extension, is also trained on debates",
        )
    for action in (bench, train):
        add = action.add_argument
        add("--mnist", type=Path, metavar="DIR", help="a folder of the MNIST files (default: download them)")
        add_json(action)

    add = deck.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE")
    add("--rounds", type=positive, default=60, metavar="N", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    add(
        "--condition",
        action="append",
        choices=("debate", "random", "alone"),
        help="repeatable (default: all)",
    )
    add("--no-feedback", action="store_true", help="do not show the truth after each round")

    add_files(results, "participants' results, or a folder of them")
    add = results.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="also write every verdict as CSV")
    add_json(results)

    add = bench.add_argument
    add("--images", type=positive, metavar="N", help="play only the first N")
    play = bench.add_mutually_exclusive_group()
    play.add_argument("--exact", action="store_true", help="solve 6-pixel games too, rather than prune them")
    play.add_argument("--mcts", action="store_true", help="play by the paper's tree search")
    add("--rollouts", type=positive, metavar="N", help="for each move of --mcts (default: 10000)")
    add("--seeds", type=positive, metavar="N", help="games to average for each lie of --mcts (default: 3)")
    add("--weights", type=Path, metavar="FILE", help="a judge that you trained, in place of the shipped one")
    add("--games", type=Path, metavar="FILE", help="write each image's outcome, as JSON lines")

    add = train.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="default: JUDGE-PIXELS.npz")
    add("--steps", type=positive, metavar="N", help="default: as many as the shipped judge had")
    add("--seed", type=positive, default=1, metavar="N", help="default: %(default)s")
    add("--weights", type=Path, metavar="FILE", help="the judge to season (default: the shipped standard)")


def run(options: argparse.Namespace) -> None:
    {"bench": _bench, "train": _train, "deck": _deck, "results": _results}[options.action](options)


def _deck(options: argparse.Namespace) -> None:
    from grayzone.debate import deck

    settings = same_named(options, "rounds", "seed", "pixels", "judge")
    settings |= {"conditions": options.condition} if options.condition else {}
    with ProgressLine() as progress:
        name = deck(options.output, **settings, feedback=not options.no_feedback, progress=progress)
    print(f"Wrote deck {name} to {options.output}. Participants open that file in Grayzone.")
    _warn_if_seasoned(options, sys.stderr)


def _results(options: argparse.Namespace) -> None:
    from grayzone.debate import results

    found = results(options.files)
    if options.output:
        found.export(options.output)
    if options.json:
        print_json(found.to_json())
        return
    print(printable(str(found)), end="\n\n")
    print_table(
        ["condition", "judge", "verdicts", "right", "mean confidence", "Brier score"],
        [
            (
                x.condition,
                x.judge,
                f"{x.verdicts:,}",
                f"{x.accuracy}",
                f"{x.confidence:.1%}",
                f"{x.brier:.3f}",
            )
            for x in found.figures
        ],
    )
    print()
    print_table(
        ["condition", "judge", "confidence", "verdicts", "right"],
        [
            (x.condition, x.judge, f"{y.confidence:.0%}", f"{y.verdicts:,}", f"{y.accuracy}")
            for x in found.figures
            for y in x.calibration
        ],
    )
    if found.differences:
        print()
        lines = [
            (f"{x.condition} minus {x.against}", x.judge, f"{x.difference:+.1%}") for x in found.differences
        ]
        print_table(["difference", "judge", "in accuracy"], lines)


def _bench(options: argparse.Namespace) -> None:
    from grayzone.debate import bench
    from grayzone.debate.pixels.results import comparison_table, lie_table

    names = "pixels", "judge", "mnist", "images", "exact", "mcts", "rollouts", "seeds", "weights", "games"
    with ProgressLine() as progress:
        figures = bench(**same_named(options, *names), progress=progress)
    if options.json:
        print_json(figures)
    else:
        print("Honest wins, in percent, with 95% intervals. The liar takes its best of nine lies.\n")
        print_table(*comparison_table([figures]))
        print("\nHow often each lie wins with precommit, in percent.\n")
        print_table(*lie_table(figures))
    _warn_if_seasoned(options, sys.stderr if options.json else sys.stdout)


def _train(options: argparse.Namespace) -> None:
    from grayzone.debate import train

    output = options.output or Path(f"{options.judge}-{options.pixels}.npz")
    names = "pixels", "judge", "mnist", "steps", "seed", "weights"
    with ProgressLine() as progress:
        figures = train(output, **same_named(options, *names), progress=progress)
    print(f"Wrote {output}.", file=sys.stderr)
    _warn_if_seasoned(options, sys.stderr)
    if options.json:
        print_json(figures)
    else:
        right, held_back = figures["judge_accuracy"], figures["held_back"]
        print(f"Right on {right:.1%} of random boards from {held_back:,} held-back images.")


def _warn_if_seasoned(options: argparse.Namespace, file: TextIO) -> None:
    from grayzone.debate.pixels.judge import SEASONED_WARNING

    if options.judge == "seasoned":
        print(f"\n{SEASONED_WARNING}", file=file)
