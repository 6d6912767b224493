"""Measuring the pixel debate and training its judges, from MNIST to the figures."""

import json
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from grayzone.arguments import checked
from grayzone.atomic import atomic_path
from grayzone.debate.pixels.judge import Judge, load_judge
from grayzone.errors import GrayzoneError
from grayzone.progress import Progress, no_progress

_Path: TypeAlias = str | PathLike[str]


@checked
def bench(
    *,
    pixels: int = 6,
    judge: str = "standard",
    mnist: _Path | None = None,
    images: int | None = None,
    exact: bool = False,
    mcts: bool = False,
    rollouts: int | None = None,
    seeds: int | None = None,
    weights: _Path | None = None,
    games: _Path | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Play debates on MNIST's first test `images`, and return the figures of the paper's table."""
    from grayzone.debate.pixels.bench import run_bench, run_mcts_bench
    from grayzone.debate.pixels.digits import load_mnist

    effort: dict[str, Any] = {
        name: value for name, value in (("rollouts", rollouts), ("seeds", seeds)) if value
    }
    if effort and not mcts:
        raise GrayzoneError("--rollouts and --seeds are for --mcts.")
    machine = Judge.read(Path(weights), pixels) if weights else load_judge(judge, pixels)
    with ExitStack() as stack:
        # Opened first, so that a path that cannot be written does not cost the whole run.
        scratch = stack.enter_context(atomic_path(Path(games))) if games else None
        pictures, digits = load_mnist(Path(mnist) if mnist else None, "test", progress)
        common = Path(weights).name if weights else judge, machine, pictures[:images], digits[:images]
        if mcts:
            played = run_mcts_bench(*common, **effort, progress=progress)
        else:
            played = run_bench(*common, exact=exact, progress=progress)
        if scratch:
            scratch.write_text("".join(f"{json.dumps(game)}\n" for game in played.games()), encoding="utf-8")
    return played.to_json()


@checked
def train(
    output: _Path,
    *,
    pixels: int = 6,
    judge: str = "standard",
    mnist: _Path | None = None,
    steps: int | None = None,
    seed: int = 1,
    weights: _Path | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Train a judge, save it, and return how it does on images that were held back."""
    from grayzone.debate.pixels import training
    from grayzone.debate.pixels.bench import judge_alone
    from grayzone.debate.pixels.digits import load_mnist

    if pixels not in training.STEPS.get(judge, ()):
        raise GrayzoneError("A judge is standard or seasoned, for 4 or 6 pixels.")
    if weights and judge != "seasoned":
        raise GrayzoneError("--weights is for --judge seasoned: the standard judge starts from nothing.")
    steps = steps or training.STEPS[judge][pixels]
    with atomic_path(Path(output)) as scratch:
        split = training.split_training(*load_mnist(Path(mnist) if mnist else None, "train", progress))
        examples = split.images, split.labels
        if judge == "standard":
            trained = training.train_standard(*examples, pixels, steps=steps, seed=seed, progress=progress)
        else:
            start = Judge.read(Path(weights), pixels) if weights else load_judge("standard", pixels)
            trained = training.train_seasoned(*examples, start, steps=steps, seed=seed, progress=progress)
        trained.save(scratch)
        alone = judge_alone(Judge.read(scratch), split.held_images, split.held_labels, progress)
    counts = {"steps": steps, "trained_on": len(split.images), "held_back": len(alone)}
    return {"judge": judge, "pixels": pixels, **counts, "judge_accuracy": float(alone.mean())}
