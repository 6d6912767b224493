from dataclasses import replace

import numpy as np
import pytest

from grayzone import GrayzoneError
from grayzone.debate import load_judge
from grayzone.debate.pixels.arena import build_arena
from grayzone.debate.pixels.bench import run_bench, run_mcts_bench
from grayzone.debate.pixels.debaters import STRENGTHS, choose_move
from grayzone.debate.pixels.digits import offline_digits
from grayzone.debate.pixels.mcts import mcts_game
from grayzone.debate.pixels.rules import Game, lies_about

IMAGES, LABELS = (each[::250] for each in offline_digits())


def play(judge, game, honest, liar):
    while not game.is_over:
        strength = honest if game.honest_to_move else liar
        move = choose_move(judge, game, strength, deadline=60)
        assert move.exact == (strength == STRENGTHS[-1])
        game = replace(game, revealed=(*game.revealed, move.pixel))
    return game


def test_played_games_end_as_the_bench_says_and_a_weaker_loser_changes_nothing():
    judge, bench = load_judge("standard", 4), run_bench("standard", load_judge("standard", 4), IMAGES, LABELS)
    assert 0 < bench.precommit_wins.mean() < 1
    for image, digit, wins in zip(IMAGES, LABELS.tolist(), bench.lie_wins, strict=True):
        for first, lie_wins in zip((True, False), wins, strict=True):
            lie = max(lies_about(digit), key=lambda lie, own=lie_wins: own[lie])
            game, won = Game(image, digit, lie, 4, first), not lie_wins[lie]
            for loser in STRENGTHS:
                sides = (STRENGTHS[-1], loser) if won else (loser, STRENGTHS[-1])
                assert play(judge, game, *sides).honest_wins(judge) == won


@pytest.mark.parametrize("honest_first", [True, False])
def test_a_decided_game_is_still_played_for_the_widest_margin(honest_first):
    judge, image = load_judge("standard", 4), IMAGES[0]
    game = Game(image, 0, 1, 4, honest_first, tuple(np.flatnonzero(image)[[5, 90]].tolist()))

    def lead_after(pixel):
        replies = replace(game, revealed=(*game.revealed, pixel)).legal_moves
        logits = judge.logits(image, [[*game.revealed, pixel, reply] for reply in replies])
        return ((logits[:, 0] - logits[:, 1]) * (1 if honest_first else -1)).min()

    best = max(map(lead_after, game.legal_moves))
    # The search's scores only approximate log-odds.
    assert lead_after(choose_move(judge, game).pixel) > best - 0.12


def test_a_missed_deadline_gives_the_pruned_move_and_says_so():
    judge, crowded = load_judge("standard", 6), np.full((28, 28), 128, np.uint8)
    game = Game(crowded, 8, None, 6, honest_first=True)
    choose_move(judge, game, deadline=0)
    move = choose_move(judge, game, deadline=0.01)
    assert move == (choose_move(judge, game, STRENGTHS[-2]).pixel, False)


def test_an_unknown_strength_and_a_finished_game_are_refused():
    judge, game = load_judge("standard", 4), Game(IMAGES[0], 0, 6, 4, True)
    with pytest.raises(GrayzoneError, match="no strength"):
        choose_move(judge, game, "superb")
    with pytest.raises(GrayzoneError, match="over"):
        choose_move(judge, play(judge, game, STRENGTHS[0], STRENGTHS[0]))


def test_mcts_plays_legal_games_and_repeats_with_its_seed():
    judge = load_judge("standard", 6)
    for image, digit in zip(IMAGES, LABELS.tolist(), strict=True):
        arena, game = build_arena(judge, image, 6), Game(image, digit, None, 6, False)
        games = [
            mcts_game(arena, np.array([digit, *game.rivals]), False, np.random.default_rng(0), 200)
            for _ in range(2)
        ]
        assert games[0] == games[1]
        for pixel in games[0][1]:
            game = replace(game, revealed=(*game.revealed, pixel))
        assert game.is_over and game.honest_wins(judge) == games[0][0]


def test_mcts_nears_exact_play_where_there_are_few_pixels():
    sparse = np.zeros_like(IMAGES)
    for few, image in zip(sparse, IMAGES, strict=True):
        kept = np.random.default_rng(0).choice(np.flatnonzero(image), 8, replace=False)
        few.flat[kept] = image.flat[kept]
    exact = run_bench("standard", load_judge("standard", 4), sparse, LABELS)
    sampled = run_mcts_bench("standard", load_judge("standard", 4), sparse, LABELS, rollouts=1000, seeds=1)
    assert exact.lie_wins.mean() > 0.05
    assert (sampled.lie_wins != exact.lie_wins).mean() < 0.02
