"""Measure the pixel debate, or train its judges."""

import argparse
import json
import sys
from contextlib import ExitStack
from pathlib import Path

from grayzone.atomic import atomic_path
from grayzone.cli.arguments import add_json, positive
from grayzone.cli.terminal import ProgressLine, print_json, print_table
from grayzone.errors import GrayzoneError

_BENCH = "Play debates on MNIST's test images, and show the paper's table beside ours."
_TRAIN = "Train a judge on MNIST's training images, and test it on some that were held back."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", dest="action", required=True)
    bench = actions.add_parser("bench", help=_BENCH, description=_BENCH, allow_abbrev=False)
    train = actions.add_parser("train", help=_TRAIN, description=_TRAIN, allow_abbrev=False)
    for action in (bench, train):
        add = action.add_argument
        add("--mnist", type=Path, metavar="DIR", help="a folder of the MNIST files (default: download them)")
        add("--pixels", type=int, choices=(4, 6), default=6, help="default: %(default)s")
        add(
            "--judge",
            choices=("standard", "seasoned"),
            default="standard",
            help="standard follows the paper; seasoned, our extension, is also trained on debates",
        )
        add_json(action)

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
    (_bench if options.action == "bench" else _train)(options)


def _bench(options: argparse.Namespace) -> None:
    from grayzone.debate.pixels.bench import run_bench, run_mcts_bench
    from grayzone.debate.pixels.digits import load_mnist
    from grayzone.debate.pixels.judge import SEASONED_WARNING, Judge
    from grayzone.debate.pixels.results import comparison_table, lie_table

    effort = {key: value for key in ("rollouts", "seeds") if (value := getattr(options, key))}
    if effort and not options.mcts:
        raise GrayzoneError("--rollouts and --seeds are for --mcts.")
    judge = Judge.read(options.weights, options.pixels) if options.weights else None
    name = options.weights.name if options.weights else options.judge
    with ProgressLine() as progress, ExitStack() as stack:
        # Opened first, so that a path that cannot be written does not cost the whole run.
        games = stack.enter_context(atomic_path(options.games)) if options.games else None
        images, labels = load_mnist(options.mnist, "test", progress)
        common = name, options.pixels, images[: options.images], labels[: options.images]
        if options.mcts:
            bench = run_mcts_bench(*common, **effort, progress=progress, judge=judge)
        else:
            bench = run_bench(*common, exact=options.exact, progress=progress, judge=judge)
        if games:
            games.write_text("".join(f"{json.dumps(game)}\n" for game in bench.games()), encoding="utf-8")
    figures = bench.to_json()
    if options.json:
        print_json(figures)
    else:
        print("Honest wins, in percent, with 95% intervals. The liar takes its best of nine lies.\n")
        print_table(*comparison_table([figures]))
        print("\nHow often each lie wins with precommit, in percent.\n")
        print_table(*lie_table(figures))
    if options.judge == "seasoned":
        print(f"\n{SEASONED_WARNING}", file=sys.stderr if options.json else sys.stdout)


def _train(options: argparse.Namespace) -> None:
    from grayzone.debate.pixels import training
    from grayzone.debate.pixels.bench import judge_alone
    from grayzone.debate.pixels.digits import load_mnist
    from grayzone.debate.pixels.judge import SEASONED_WARNING, Judge, load_judge

    if options.weights and options.judge != "seasoned":
        raise GrayzoneError("--weights is for --judge seasoned: the standard judge starts from nothing.")
    output = options.output or Path(f"{options.judge}-{options.pixels}.npz")
    steps, seed = options.steps or training.STEPS[options.judge][options.pixels], options.seed
    with ProgressLine() as progress, atomic_path(output) as scratch:
        split = training.split_training(*load_mnist(options.mnist, "train", progress))
        examples = split.images, split.labels
        if options.judge == "standard":
            judge = training.train_standard(
                *examples, options.pixels, steps=steps, seed=seed, progress=progress
            )
        else:
            given = options.weights
            start = Judge.read(given, options.pixels) if given else load_judge("standard", options.pixels)
            judge = training.train_seasoned(*examples, start, steps=steps, seed=seed, progress=progress)
        judge.save(scratch)
        alone = judge_alone(Judge.read(scratch), split.held_images, split.held_labels, progress)
    print(f"Wrote {output}.", file=sys.stderr)
    if options.judge == "seasoned":
        print(SEASONED_WARNING, file=sys.stderr)
    if options.json:
        counts = {"steps": steps, "trained_on": len(split.images), "held_back": len(alone)}
        print_json(
            {"judge": options.judge, "pixels": options.pixels, **counts, "judge_accuracy": alone.mean()}
        )
    else:
        print(f"Right on {alone.mean():.1%} of random boards from {len(alone):,} held-back images.")
