"""Playing out the paper's table on many images."""

import numpy as np

from grayzone.debate.arena import Arena, build_arena
from grayzone.debate.boards import RandomBoards
from grayzone.debate.judge import DIGITS, Images, Judge, Labels, load_judge
from grayzone.debate.results import Bench
from grayzone.debate.rules import lies_about
from grayzone.debate.search import EVERY_MOVE, PRUNED, winning_move
from grayzone.errors import GrayzoneError
from grayzone.progress import Progress, no_progress

# Random boards for each image when the judge is alone; with one, the figure would wander by a point.
BOARDS = 100


def run_bench(
    judge_name: str,
    pixels: int,
    images: Images,
    labels: Labels,
    *,
    exact: bool = False,
    progress: Progress = no_progress,
    judge: Judge | None = None,
) -> Bench:
    """Four-pixel games are always exact. `judge` takes the place of the shipped judge of that name."""
    if len(images) == 0:
        raise GrayzoneError("There are no images to play.")
    judge = judge or load_judge(judge_name, pixels)
    exact = exact or pixels <= 4
    width = EVERY_MOVE if exact else PRUNED
    boards, random = RandomBoards(images, pixels), np.random.default_rng(0)
    alone = np.zeros(len(images))
    lie_wins = np.zeros((len(images), 2, DIGITS), bool)
    open_wins = np.zeros((len(images), 2), bool)
    for row, (image, digit) in enumerate(zip(images, labels.tolist(), strict=True)):
        progress("Playing debates", row, len(images))
        verdicts = judge.logits(image, boards.draw(np.full(BOARDS, row), random)).argmax(axis=1)
        alone[row] = np.mean(verdicts == digit)
        arena, lies = build_arena(judge, image, pixels), lies_about(digit)
        for order, first in enumerate((True, False)):
            if exact and _honest_wins(arena, [digit, *lies], first, width):
                # Whoever beats all lies at once beats each. Pruned, that would deny each lie its own moves.
                open_wins[row, order] = True
                continue
            lie_wins[row, order, lies] = [not _honest_wins(arena, [digit, lie], first, width) for lie in lies]
            if not exact and not lie_wins[row, order].any():
                open_wins[row, order] = _honest_wins(arena, [digit, *lies], first, width)
    progress("Playing debates", len(images), len(images))
    search = "exact" if exact else "pruned"
    return Bench(judge_name, pixels, search, labels, alone, lie_wins.astype(float), open_wins.astype(float))


def _honest_wins(arena: Arena, claims: list[int], honest_first: bool, width: int) -> bool:
    return (winning_move(arena, np.array(claims), 0, honest_first, width) >= 0) == honest_first
