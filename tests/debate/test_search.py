"""The solver and the debaters against brute force, on boards small enough to list every game."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grayzone.debate.pixels.arena import build_arena
from grayzone.debate.pixels.bench import run_bench
from grayzone.debate.pixels.debaters import choose_move
from grayzone.debate.pixels.judge import Judge
from grayzone.debate.pixels.rules import Game, lies_about
from grayzone.debate.pixels.search import EVERY_MOVE, winning_move

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32)


def small_world(seed, pixels):
    """A random judge and image, with the digit that wins most boards, so that games are close."""
    random = np.random.default_rng(seed)
    styles = 10 * random.integers(1, 10)
    knots = random.normal(size=(12, 12, 3, styles)).astype(np.float32)
    judge = Judge(knots, random.normal(size=styles).astype(np.float32), pixels)
    # Past 16 and 32 pixels, an image takes more than one tile.
    count = random.integers(pixels, {6: 13, 5: 13, 4: 20}.get(pixels, 36))
    image = np.zeros((28, 28), np.uint8)
    image.flat[random.choice(784, count, replace=False)] = random.integers(1, 256, count)
    boards = list(combinations(np.flatnonzero(image).tolist(), pixels))
    logits = judge.logits(image, np.array(boards))
    digit = int(np.bincount(logits.argmax(axis=1)).argmax())
    return judge, image, digit, dict(zip(map(frozenset, boards), logits, strict=True))


def brute_force(game, verdicts):
    """Whether honest wins from a set of revealed pixels, by plain minimax."""
    ink = frozenset(np.flatnonzero(game.image).tolist())

    @cache
    def honest_wins(board):
        if len(board) == game.pixels:
            return all(verdicts[board][game.digit] > verdicts[board][rival] for rival in game.rivals)
        choose = any if (len(board) % 2 == 0) == game.honest_first else all
        return choose(honest_wins(board | {pixel}) for pixel in ink - board)

    return honest_wins


@pytest.mark.parametrize("precommit", [True, False])
def test_the_solver_agrees_with_brute_force_throughout_a_game(precommit):
    outcomes = []

    @seeded
    @given(seeds, st.integers(2, 6), st.booleans())
    def check(seed, pixels, honest_first):
        judge, image, digit, verdicts = small_world(seed, pixels)
        random = np.random.default_rng(seed)
        rival = max(lies_about(digit), key=np.mean(list(verdicts.values()), axis=0).__getitem__)
        game = Game(image, digit, rival if precommit else None, pixels, honest_first)
        honest_wins = brute_force(game, verdicts)
        outcomes.append(honest_wins(frozenset()))
        while not game.is_over:
            board, honest = frozenset(game.revealed), game.honest_to_move
            arena = build_arena(judge, image, pixels, game.revealed)
            found = winning_move(arena, np.array([digit, *game.rivals]), len(board), honest, EVERY_MOVE)
            assert (found >= 0) == (honest_wins(board) == honest)
            if found >= 0:
                assert honest_wins(board | {arena.positions[found]}) == honest
            move = choose_move(judge, game, deadline=60)
            assert move.exact and move.pixel in game.legal_moves
            assert honest_wins(board | {move.pixel}) == honest_wins(board)
            game = replace(game, revealed=(*game.revealed, random.choice(game.legal_moves)))
        assert game.honest_wins(judge) == honest_wins(frozenset(game.revealed))

    check()
    assert min(outcomes.count(True), outcomes.count(False)) >= 5, "One side won nearly every game."


@settings(seeded, max_examples=30)
@given(seeds, st.sampled_from([4, 6]))
def test_the_bench_and_the_choice_of_lie_agree_with_brute_force(seed, pixels):
    judge, image, digit, verdicts = small_world(seed, pixels)
    bench = run_bench("random", judge, image[None], np.array([digit]), exact=True)
    for order, first in enumerate((True, False)):
        wins = {
            lie: brute_force(Game(image, digit, lie, pixels, first), verdicts)(frozenset())
            for lie in (None, *lies_about(digit))
        }
        winning_lies = [lie for lie in lies_about(digit) if not wins[lie]]
        assert bench.open_wins[0, order] == wins[None]
        assert np.flatnonzero(bench.lie_wins[0, order]).tolist() == winning_lies


@pytest.mark.parametrize("honest", [True, False])
def test_a_tie_goes_to_the_liar(honest):
    judge = Judge(np.zeros((4, 4, 2, 40), np.float32), np.zeros(40, np.float32), 4)
    image = np.eye(28, dtype=np.uint8)
    found = winning_move(build_arena(judge, image, 4), np.array([3, 5]), 0, honest, EVERY_MOVE)
    assert (found >= 0) != honest
    assert not Game(image, 3, 5, 4, honest, (0, 29, 58, 87)).honest_wins(judge)
