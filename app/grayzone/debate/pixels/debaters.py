"""The machine debaters. Honest and lying ones use the same search, so that style gives neither away."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from grayzone.debate.pixels.arena import INFINITY, Arena, Claims, best_of, build_arena, reveal, score_moves
from grayzone.debate.pixels.judge import Images, Judge
from grayzone.debate.pixels.rules import STRENGTHS, Game
from grayzone.debate.pixels.search import EVERY_MOVE, search, winning_move
from grayzone.errors import GrayzoneError

# How many moves each strength weighs on a ply. The last then goes on to solve the game.
_WIDTHS = {"casual": 1, "strong": 10, "perfect": 10}
# Seconds for the exact search, which leaves a move within two.
DEADLINE = 1.7


class Move(NamedTuple):
    """A machine debater's move. It is `exact` if the game was solved: at full strength, and in time."""

    pixel: int
    exact: bool


def choose_move(judge: Judge, game: Game, strength: str = STRENGTHS[-1], deadline: float = DEADLINE) -> Move:
    """Choose the pixel that convinces the judge most in the end, unless it loses where another wins."""
    width = _width(strength)
    if game.is_over:
        raise GrayzoneError("The game is over.")
    arena = build_arena(judge, game.image, game.pixels, game.revealed)
    claims, depth, honest = _claims(game), len(game.revealed), game.honest_to_move
    favorite = int(arena.positions[search(arena, claims, depth, honest, width, -INFINITY, INFINITY)[1]])
    if strength != STRENGTHS[-1]:
        return Move(favorite, exact=False)
    if depth >= game.pixels - 2:
        return Move(favorite, exact=True)
    after = build_arena(judge, game.image, game.pixels, (*game.revealed, favorite))._replace(stop=arena.stop)
    with _stopping(arena, deadline):
        refuted = winning_move(after, claims, depth + 1, not honest, EVERY_MOVE) >= 0
        better = winning_move(arena, claims, depth, honest, EVERY_MOVE) if refuted else -1
    if arena.stop[0]:
        return Move(favorite, exact=False)
    return Move(favorite if better < 0 else int(arena.positions[better]), exact=True)


def easiest_to_lie_about(judge: Judge, images: Images, digit: int, lie: int, honest_first: bool) -> int:
    """Return the place of the image on which this lie leaves the judge most convinced at the end."""
    claims, arenas = np.array([digit, lie]), [build_arena(judge, image, judge.pixels) for image in images]

    def lead(at: int, width: int) -> int:
        value = search(arenas[at], claims, 0, honest_first, width, -INFINITY, INFINITY)[0]
        return value if honest_first else -value

    likely = sorted(range(len(images)), key=lambda at: lead(at, 2))[:3]
    return min(likely, key=lambda at: lead(at, 6))


def lone_moves(judge: Judge, game: Game) -> list[int]:
    """Return the moves of a starting side that nobody answers: each time the pixel that convinces most."""
    arena, claims, moves = build_arena(judge, game.image, game.pixels), _claims(game), []
    for depth in range(game.pixels):
        score_moves(arena, claims, depth, game.honest_first)
        moves.append(best_of(arena.scores[depth]))
        reveal(arena, claims, depth, moves[-1])
    return list(arena.positions[moves].tolist())


def _claims(game: Game) -> Claims:
    return np.array([game.digit, *game.rivals], np.int64)


def _width(strength: str) -> int:
    if strength not in _WIDTHS:
        raise GrayzoneError(f"There is no strength {strength!r}: choose from {', '.join(STRENGTHS)}.")
    return _WIDTHS[strength]


@contextmanager
def _stopping(arena: Arena, seconds: float) -> Iterator[None]:
    """Stop the search after `seconds`. Compiled code cannot read a clock, so a timer's thread tells it."""
    timer = threading.Timer(seconds, arena.stop.fill, [True])
    timer.daemon = True
    arena.stop.fill(seconds <= 0)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
