"""Alpha-beta search of a debate. Values are the final score, for the side to move (see arena.py)."""

from grayzone.debate.pixels.arena import INFINITY, Arena, Claims, best_of, reveal, score_moves
from grayzone.debate.pixels.jit import compiled
from grayzone.debate.pixels.judge import SIDE

# How many of the judge's favorite moves a search tries on each ply but the last two, which are always exact.
EVERY_MOVE = SIDE * SIDE
PRUNED = 16


@compiled
def search(
    arena: Arena, claims: Claims, root: int, honest: bool, width: int, alpha: int, beta: int
) -> tuple[int, int]:
    """Return the value and best move with `root` pixels revealed. Outside (alpha, beta), it is a bound.

    Both mean nothing once `arena.stop` is set. The stack is explicit, as numba cannot cache recursion.
    """
    pixels = len(arena.scores)
    if root == pixels - 1:
        score_moves(arena, claims, root, honest)
        move = best_of(arena.scores[root])
        return int(arena.scores[root, move]), move
    if root == pixels - 2:
        return _endgame(arena, claims, root, honest, alpha, beta)
    stack = arena.stack
    alphas, betas, values, tried, moves, chosen = stack[0], stack[1], stack[2], stack[3], stack[4], stack[5]
    depth = root
    alphas[root], betas[root], values[root], tried[root] = alpha, beta, -INFINITY, 0
    while True:
        mover = honest == ((depth - root) % 2 == 0)
        if tried[depth] == 0:
            score_moves(arena, claims, depth, mover)
        scores = arena.scores[depth]
        move = best_of(scores)
        if (
            values[depth] >= betas[depth]
            or tried[depth] == width
            or scores[move] == -INFINITY
            or arena.stop[0]
        ):
            if depth == root:
                return int(values[root]), int(chosen[root])
            value = -values[depth]
            depth -= 1
        else:
            scores[move] = -INFINITY
            moves[depth] = move
            tried[depth] += 1
            reveal(arena, claims, depth, move)
            low, high = -betas[depth], -max(alphas[depth], values[depth])
            if depth + 1 < pixels - 2:
                depth += 1
                alphas[depth], betas[depth], values[depth], tried[depth] = low, high, -INFINITY, 0
                continue
            value = -_endgame(arena, claims, depth + 1, not mover, low, high)[0]
        arena.ceiling[moves[depth]] = INFINITY
        if value > values[depth]:
            values[depth], chosen[depth] = value, moves[depth]


@compiled
def _endgame(
    arena: Arena, claims: Claims, depth: int, honest: bool, alpha: int, beta: int
) -> tuple[int, int]:
    """Solve the last two plies, mostly in two or three passes over the image and not one for each move.

    The judge ignores order. So scoring the replies to a move gives that move's value, and also caps every
    other move, since it could be the reply to them. Best hopes and their refutations are tried in turn.
    """
    hopes, replies, ceiling = arena.spare[2], arena.scores[depth + 1], arena.ceiling
    for other in range(len(hopes)):
        hopes[other] = ceiling[other]
    move = arena.killer[0]
    if hopes[move] == -INFINITY:
        score_moves(arena, claims, depth, honest)
        move = best_of(arena.scores[depth])
    value, chosen, refuting = -INFINITY, move, True
    while True:
        reveal(arena, claims, depth, move)
        score_moves(arena, claims, depth + 1, not honest)
        ceiling[move] = INFINITY
        reply = best_of(replies)
        if -replies[reply] > value:
            value, chosen = -replies[reply], move
        arena.killer[0] = move
        if value >= beta:
            return value, chosen
        for other in range(len(hopes)):
            hopes[other] = min(hopes[other], -replies[other])
        hopes[move] = -INFINITY
        hope = best_of(hopes)
        if hopes[hope] <= max(alpha, value):
            return max(value, hopes[hope]), chosen
        refuting = not refuting and hopes[reply] != -INFINITY
        move = reply if refuting else hope


@compiled
def winning_move(arena: Arena, claims: Claims, root: int, honest: bool, width: int) -> int:
    """Return a move that wins for the side to move, or -1. A score of zero is the liar's."""
    bar = 0 if honest else -1
    value, move = search(arena, claims, root, honest, width, bar, bar + 1)
    return move if value > bar else -1
