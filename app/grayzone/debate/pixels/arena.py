"""One image as the compiled searches see it, and the judge's score for every next pixel at once.

A move is an index into the image's nonzero pixels. A score is the bits of the true digit's float32 mass
less those of its best rival's: that is near 2**23 times the log2 of the odds, has exactly the verdict's
sign, and needs no division. Scores are negated on the liar's turn.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grayzone.debate.pixels.jit import compiled
from grayzone.debate.pixels.judge import DIGITS, Float32s, Images, Judge

Int32s: TypeAlias = NDArray[np.int32]
# The true digit, then its rivals.
Claims: TypeAlias = NDArray[np.int64]

INFINITY = 2**31 - 1
# The most moves that a processor's vector holds.
_LANES = 16
# Each pass over the moves adds so many styles, since it must load and store every sum.
_STYLES_PER_PASS = 8


class Arena(NamedTuple):
    positions: NDArray[np.int64]
    factors: Float32s  # (move, digit, style)
    by_style: Float32s  # the same, as (digit, style, move)
    weights: Float32s  # (depth, digit, style), after that many pixels
    ceiling: Int32s  # by move: -INFINITY once it is revealed, and INFINITY until then
    scores: Int32s  # (depth, move)
    spare: Int32s  # (3, move)
    stack: NDArray[np.int64]  # (6, depth), for the search
    killer: NDArray[np.int64]  # the move that settled the last endgame
    stop: NDArray[np.bool_]  # set from another thread to end a search


def build_arena(judge: Judge, image: Images, pixels: int, revealed: Sequence[int] = ()) -> Arena:
    arena = empty_arena(judge, image, pixels)
    factors = judge.factors(image, arena.positions).reshape(len(arena.positions), DIGITS, -1)
    arena.factors[: len(factors), :, : factors.shape[2]] = factors
    arena.by_style[:] = arena.factors.transpose(1, 2, 0)
    for depth, move in enumerate(np.searchsorted(arena.positions, revealed)):
        arena.weights[depth + 1] = arena.weights[depth] * arena.factors[move]
        arena.ceiling[move] = -INFINITY
    return arena


def empty_arena(judge: Judge, image: Images, pixels: int) -> Arena:
    """Build an arena whose factors are still zero. Moves and styles are padded to fill whole vectors."""
    positions, start = np.flatnonzero(image), judge.start.reshape(DIGITS, -1)
    size = -(-len(positions) // _LANES) * _LANES
    styles = -(-start.shape[1] // _STYLES_PER_PASS) * _STYLES_PER_PASS
    weights = _aligned((pixels + 1, DIGITS, styles))
    weights[0, :, : start.shape[1]] = start
    return Arena(
        positions,
        factors=_aligned((size, DIGITS, styles)),
        by_style=_aligned((DIGITS, styles, size)),
        weights=weights,
        ceiling=np.where(np.arange(size) < len(positions), INFINITY, -INFINITY).astype(np.int32),
        scores=np.zeros((pixels, size), np.int32),
        spare=np.zeros((3, size), np.int32),
        stack=np.zeros((6, pixels + 1), np.int64),
        killer=np.zeros(1, np.int64),
        stop=np.zeros(1, bool),
    )


@compiled
def reveal(arena: Arena, claims: Claims, depth: int, move: int) -> None:
    arena.ceiling[move] = -INFINITY
    for digit in claims:
        before, factors = arena.weights[depth, digit], arena.factors[move, digit]
        after = arena.weights[depth + 1, digit]
        for style in range(len(after)):
            after[style] = before[style] * factors[style]


@compiled
def score_moves(arena: Arena, claims: Claims, depth: int, honest: bool) -> None:
    """Fill `scores[depth]` with how the judge would lean after each move, for the side that makes it."""
    scores, rival, other = arena.scores[depth], arena.spare[0], arena.spare[1]
    for claim in range(len(claims)):
        sums = scores if claim == 0 else rival if claim == 1 else other
        _weigh(arena.by_style[claims[claim]], arena.weights[depth, claims[claim]], sums.view(np.float32))
        if claim > 1:
            for move in range(len(scores)):
                rival[move] = max(rival[move], other[move])
    ceiling = arena.ceiling
    for move in range(len(scores)):
        lead = np.int32(scores[move] - rival[move])
        scores[move] = min(lead if honest else np.int32(-lead), ceiling[move])


@compiled
def _weigh(by_style: Float32s, weights: Float32s, sums: Float32s) -> None:
    """Store `weights @ by_style` in `sums`. The loop over moves is the one that numba vectorizes."""
    for move in range(len(sums)):
        sums[move] = 0
    for group in range(len(weights) // _STYLES_PER_PASS):
        shares, factors = weights[group * _STYLES_PER_PASS :], by_style[group * _STYLES_PER_PASS :]
        for move in range(len(sums)):
            total = sums[move]
            for style in range(_STYLES_PER_PASS):
                total += shares[style] * factors[style, move]
            sums[move] = total


@compiled
def best_of(scores: Int32s) -> int:
    """Return the place of the highest score, as argmax does, but in two passes that vectorize."""
    top, first = np.int32(-INFINITY), np.int32(len(scores))
    for move in range(len(scores)):
        top = max(top, scores[move])
    for move in range(len(scores)):
        first = min(first, np.int32(move) if scores[move] == top else np.int32(INFINITY))
    return int(first)


def _aligned(shape: tuple[int, ...]) -> Float32s:
    """Return zeros that start on a cache line: a vector that straddles two takes twice as long to load."""
    count = math.prod(shape)
    block = np.zeros(count + _LANES, np.float32)
    skip = -block.ctypes.data % 64 // 4
    return block[skip : skip + count].reshape(shape)
