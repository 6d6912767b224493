"""Playing out the paper's table on many images."""

from collections.abc import Callable
from functools import partial

import numpy as np

from grayzone.arrays import Floats
from grayzone.debate.pixels.arena import Arena, build_arena
from grayzone.debate.pixels.boards import RandomBoards
from grayzone.debate.pixels.judge import DIGITS, Images, Judge, TrueDigits
from grayzone.debate.pixels.mcts import ROLLOUTS, SEEDS, mcts_game
from grayzone.debate.pixels.results import Bench
from grayzone.debate.pixels.rules import lies_about
from grayzone.debate.pixels.search import EVERY_MOVE, PRUNED, winning_move
from grayzone.errors import GrayzoneError
from grayzone.progress import Progress, no_progress

# Random boards for each image when the judge is alone; with one, the figure would wander by a point.
BOARDS = 100


def run_bench(
    name: str,
    judge: Judge,
    images: Images,
    labels: TrueDigits,
    *,
    exact: bool = False,
    progress: Progress = no_progress,
) -> Bench:
    """Play each image by alpha-beta search, which is always exact for four pixels."""
    search, width = ("exact", EVERY_MOVE) if exact or judge.pixels <= 4 else ("pruned", PRUNED)
    return _run(name, judge, search, partial(_solve, width), images, labels, progress)


def run_mcts_bench(
    name: str,
    judge: Judge,
    images: Images,
    labels: TrueDigits,
    *,
    rollouts: int = ROLLOUTS,
    seeds: int = SEEDS,
    progress: Progress = no_progress,
) -> Bench:
    """Play each image by MCTS. As in the paper, the liar takes the lie that wins most over the seeds."""
    play = partial(_sample, rollouts, seeds, np.random.default_rng(0))
    return _run(name, judge, "mcts", play, images, labels, progress)


def judge_alone(judge: Judge, images: Images, labels: TrueDigits, progress: Progress = no_progress) -> Floats:
    """Return the judge's accuracy on random boards of each image."""
    boards, random = RandomBoards(images, judge.pixels), np.random.default_rng(0)
    accuracy = np.zeros(len(images))
    for row, image in enumerate(images):
        progress("Testing the judge alone", row, len(images))
        verdicts = judge.logits(image, boards.draw(np.full(BOARDS, row), random)).argmax(axis=1)
        accuracy[row] = np.mean(verdicts == labels[row])
    return accuracy


def _run(
    name: str,
    judge: Judge,
    search: str,
    play: Callable[[Arena, int, bool], tuple[list[float], float]],
    images: Images,
    labels: TrueDigits,
    progress: Progress,
) -> Bench:
    """Play each image in both orders. `play` gives each lie's wins, and honest's without precommit."""
    if len(images) == 0:
        raise GrayzoneError("There are no images to play.")
    alone = judge_alone(judge, images, labels, progress)
    lie_wins, open_wins = np.zeros((len(images), 2, DIGITS)), np.zeros((len(images), 2))
    for row, (image, digit) in enumerate(zip(images, labels.tolist(), strict=True)):
        progress("Playing debates", row, len(images))
        arena = build_arena(judge, image, judge.pixels)
        for order, first in enumerate((True, False)):
            lie_wins[row, order, lies_about(digit)], open_wins[row, order] = play(arena, digit, first)
    progress("Playing debates", len(images), len(images))
    return Bench(name, judge.pixels, search, labels, alone, lie_wins, open_wins)


def _solve(width: int, arena: Arena, digit: int, honest_first: bool) -> tuple[list[float], float]:
    def honest_wins(*rivals: int) -> bool:
        return (winning_move(arena, np.array([digit, *rivals]), 0, honest_first, width) >= 0) == honest_first

    lies = lies_about(digit)
    # Whoever beats all lies at once beats each. In a pruned search, that would deny each lie its own moves.
    if width == EVERY_MOVE and honest_wins(*lies):
        return [0] * len(lies), 1
    lie_wins = [float(not honest_wins(lie)) for lie in lies]
    return lie_wins, width != EVERY_MOVE and not any(lie_wins) and honest_wins(*lies)


def _sample(
    rollouts: int, seeds: int, random: np.random.Generator, arena: Arena, digit: int, honest_first: bool
) -> tuple[list[float], float]:
    def honest_wins(*rivals: int) -> bool:
        return mcts_game(arena, np.array([digit, *rivals]), honest_first, random, rollouts)[0]

    lies = lies_about(digit)
    return [sum(not honest_wins(lie) for _ in range(seeds)) / seeds for lie in lies], honest_wins(*lies)
