"""Quick debates on training images, whose final boards the seasoned judge learns from."""

import numpy as np
from numpy.typing import NDArray

from grayzone.debate.pixels.arena import INFINITY, Arena, Claims, best_of, empty_arena, reveal, score_moves
from grayzone.debate.pixels.gradients import brightness_level, peak, quick_exp
from grayzone.debate.pixels.jit import compiled
from grayzone.debate.pixels.judge import DIGITS, REACH, Float32s, Images, Judge
from grayzone.debate.pixels.rules import lies_about
from grayzone.debate.pixels.search import PRUNED, search

# Of the nine lies, those that do best in greedy play are played again, more carefully. The rest teach little.
LIES = 3
BOARDS = 2 * LIES + 2
_CLAIMS = np.array([[[digit, lie] for lie in lies_about(digit)] for digit in range(DIGITS)])
_OPEN_CLAIMS = np.array([[digit, *lies_about(digit)] for digit in range(DIGITS)])


def debate_boards(judge: Judge, image: Images, digit: int) -> NDArray[np.int64]:
    """Play the strongest lies and no precommit, in both orders. Return (BOARDS, pixels) flat positions."""
    arena = empty_arena(judge, image, judge.pixels)
    _fill(arena, judge.table, image.reshape(-1), np.empty_like(judge.prior))
    moves = np.zeros((BOARDS, judge.pixels), np.int64)
    _play_all(arena, _CLAIMS[digit], _OPEN_CLAIMS[digit], np.zeros(DIGITS - 1, np.int64), moves)
    return arena.positions[moves]


@compiled
def _fill(arena: Arena, table: Float32s, image: Images, fit: Float32s) -> None:
    """Fill in the arena's factors as `Judge.factors` would, to four places and in a fraction of the time."""
    styles = len(fit) // DIGITS
    for move, pixel in enumerate(arena.positions):
        below, share = brightness_level(table, image[pixel])
        low, high = table[pixel, below], table[pixel, below + 1]
        for style in range(len(fit)):
            fit[style] = low[style] + share * (high[style] - low[style])
        shift = peak(fit) - np.float32(REACH)
        for style in range(len(fit)):
            fit[style] = quick_exp(max(fit[style] - shift, np.float32(-REACH)))
        for digit in range(DIGITS):
            own, factors, by_style = fit[digit * styles :], arena.factors[move, digit], arena.by_style[digit]
            for style in range(styles):
                factors[style] = own[style]
            for style in range(styles):
                by_style[style, move] = own[style]


@compiled
def _play_all(
    arena: Arena, claims: Claims, open_claims: Claims, leads: NDArray[np.int64], moves: NDArray[np.int64]
) -> None:
    for lie in range(len(claims)):
        leads[lie] = _play(arena, claims[lie], True, False, moves[0])
    for rank in range(LIES):
        lie = int(np.argmin(leads))
        leads[lie] = INFINITY
        for order in range(2):
            _play(arena, claims[lie], order == 0, True, moves[2 * rank + order])
    for order in range(2):
        _play(arena, open_claims, order == 0, True, moves[2 * LIES + order])


@compiled
def _play(arena: Arena, claims: Claims, honest_first: bool, careful: bool, moves: NDArray[np.int64]) -> int:
    """Fill `moves` with a greedy game, and return honest's final lead. A `careful` one solves the endgame.

    Searching the opening too takes several times as long, and made the judge no better.
    """
    value, honest = 0, honest_first
    for depth in range(len(moves)):
        if not careful or depth != len(moves) - 2:
            score_moves(arena, claims, depth, honest)
            moves[depth] = best_of(arena.scores[depth])
            value = arena.scores[depth, moves[depth]]
        else:
            value, moves[depth] = search(arena, claims, depth, honest, PRUNED, -INFINITY, INFINITY)
        value, honest = value if honest else -value, not honest
        reveal(arena, claims, depth, moves[depth])
    for move in moves:
        arena.ceiling[move] = INFINITY
    return value
