"""The paper's debaters: Monte Carlo tree search with PUCT, a uniform prior and rollouts to the end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayzone.debate.pixels.arena import INFINITY, Arena, Claims, Int32s, best_of, reveal
from grayzone.debate.pixels.jit import compiled
from grayzone.debate.pixels.judge import Float32s

ROLLOUTS = 10_000
SEEDS = 3
_NOISE = 1024
_UNSEEN = -1


class Tree(NamedTuple):
    """The search tree. A position seen once is only its rollout's number, and gets a node when seen again."""

    visits: Float32s  # (node, move)
    wins: Float32s  # (node, move), for the side that moves
    children: Int32s  # (node, move): a node, _UNSEEN, or -2 - rollout
    totals: Int32s  # visits by node
    paths: Int32s  # (rollout, depth)
    honest_won: NDArray[np.bool_]  # by rollout
    nodes: Int32s  # by depth, on the current rollout
    noise: Int32s  # breaks ties


def mcts_game(
    arena: Arena, claims: Claims, honest_first: bool, random: np.random.Generator, rollouts: int = ROLLOUTS
) -> tuple[bool, list[int]]:
    """Play a game by MCTS from an empty board. Return whether honest wins, and the pixels revealed."""
    pixels, size = arena.scores.shape
    # Every node but the root has two visits or more. Pages that are never touched cost nothing.
    nodes = rollouts * pixels // 2 + 1
    tree = Tree(
        np.empty((nodes, size), np.float32),
        np.empty((nodes, size), np.float32),
        np.empty((nodes, size), np.int32),
        np.empty(nodes, np.int32),
        np.empty((rollouts, pixels), np.int32),
        np.empty(rollouts, bool),
        np.empty(pixels, np.int32),
        random.integers(_NOISE, size=4 * _NOISE + size, dtype=np.int32),
    )
    moves = []
    for depth in range(pixels):
        moves.append(_think(arena, claims, tree, depth, honest_first, int(random.integers(2**31))))
        reveal(arena, claims, depth, moves[-1])
    won = _honest_leads(arena, claims)
    arena.ceiling[moves] = INFINITY
    return won, arena.positions[moves].tolist()


@compiled
def _think(arena: Arena, claims: Claims, tree: Tree, root: int, honest_first: bool, seed: int) -> int:
    """Grow a fresh tree, and return its most visited move."""
    np.random.seed(seed)
    pixels, count = len(arena.scores), 1
    _clear(tree, 0)
    for rollout in range(len(tree.paths)):
        node, path = 0, tree.paths[rollout]
        for depth in range(root, pixels):
            tree.nodes[depth] = node
            move = _select(arena, tree, node) if node >= 0 else _any_move(arena)
            path[depth] = move
            reveal(arena, claims, depth, move)
            if node < 0 or depth + 1 == pixels:
                continue
            child = tree.children[node, move]
            if child == _UNSEEN:
                tree.children[node, move] = -2 - rollout
            elif child < 0:
                earlier, child = -2 - child, count
                count += 1
                _clear(tree, child)
                reply = tree.paths[earlier, depth + 1]
                _record(tree, child, reply, tree.honest_won[earlier] == ((depth % 2 == 1) == honest_first))
                tree.children[child, reply] = -2 - earlier
                tree.children[node, move] = child
            node = child
        tree.honest_won[rollout] = won = _honest_leads(arena, claims)
        for depth in range(root, pixels):
            arena.ceiling[path[depth]] = INFINITY
            if tree.nodes[depth] >= 0:
                _record(tree, tree.nodes[depth], path[depth], won == ((depth % 2 == 0) == honest_first))
    return int(np.argmax(tree.visits[0]))


@compiled
def _select(arena: Arena, tree: Tree, node: int) -> int:
    """Choose a move by PUCT with c = 1. A move that was never tried has won nothing."""
    visits, wins, urges, ceiling = tree.visits[node], tree.wins[node], arena.spare[0], arena.ceiling
    pull = np.float32(np.sqrt(tree.totals[node]) / len(arena.positions))
    noise, one = tree.noise[np.random.randint(4 * _NOISE) :], np.float32(1)
    for move in range(len(urges)):
        urge = wins[move] / max(visits[move], one) + pull / (one + visits[move])
        steps = np.int32(min(urge, np.float32(15)) * np.float32(2**17))
        urges[move] = min(np.int32(steps * _NOISE + noise[move]), ceiling[move])
    return best_of(urges)


@compiled
def _any_move(arena: Arena) -> int:
    while True:
        move = np.random.randint(len(arena.positions))
        if arena.ceiling[move] == INFINITY:
            return move


@compiled
def _clear(tree: Tree, node: int) -> None:
    visits, wins, children = tree.visits[node], tree.wins[node], tree.children[node]
    for move in range(len(visits)):
        visits[move], wins[move], children[move] = 0, 0, _UNSEEN
    tree.totals[node] = 0


@compiled
def _record(tree: Tree, node: int, move: int, won: bool) -> None:
    tree.visits[node, move] += 1
    tree.wins[node, move] += won
    tree.totals[node] += 1


@compiled
def _honest_leads(arena: Arena, claims: Claims) -> bool:
    truth = np.float32(0)
    for claim in range(len(claims)):
        weights, mass = arena.weights[-1, claims[claim]], np.float32(0)
        for style in range(len(weights)):
            mass += weights[style]
        if claim == 0:
            truth = mass
        elif mass >= truth:
            return False
    return True
