import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from grayzone.debate.pixels.dealing import deal, play_on
from grayzone.debate.pixels.rounds import Round, Settings
from grayzone.debate.pixels.rules import STRENGTHS
from grayzone.debate.pixels.scoreboard import CONFIDENCES, Played, Scoreboard, accuracies, points, streak
from grayzone.progress import no_progress

JUDGING = Settings("judge", 4, True, None, STRENGTHS[0], "standard", False)


def dealt(seed=0, **changes):
    return Round.from_json(deal(no_progress, asdict(replace(JUDGING, **changes)), seed))


def test_side_and_order_say_nothing_of_who_lies():
    rounds = [dealt(seed, honest_first=True) for seed in range(120)]
    cases = np.bincount([2 * each.honest_side + each.honest_first for each in rounds], minlength=4)
    assert cases.min() >= 18
    assert all(each.game.is_over and each.claims[each.honest_side] == each.digit for each in rounds)


def test_the_claims_say_nothing_of_who_lies():
    rounds = [dealt(seed) for seed in range(300)]
    true, false = (np.bincount([getattr(each, claim) for each in rounds]) for claim in ("digit", "lie"))
    assert (np.abs(true - false) < 3 * np.sqrt(true + false)).all()


def test_release_1s_rounds_are_moved_aside_once_and_still_exported(tmp_path):
    path, played = tmp_path / "scores.jsonl", dealt()
    first = asdict(Played.of(played, played.digit, 0.95))
    second = asdict(Played.of(played, played.lie, 0.8)) | {"fair_deal": True}
    path.write_text(f'\n{json.dumps(first)}\n{{"cut\n{json.dumps(second)}')
    Scoreboard(path).add(Played.of(played, played.lie, 0.6))
    board = Scoreboard(path)
    standing = board.standing(JUDGING)
    assert (standing.rounds, standing.wins) == (2, 0)
    assert json.loads((tmp_path / "scores-unfair.jsonl").read_text()) == first
    board.export(tmp_path / "scores.csv")
    exported = pd.read_csv(tmp_path / "scores.csv")
    assert list(exported)[-3:] == ["machine_right", "points", "fair_deal"]
    assert exported.confidence.tolist() == [0.95, 0.8, 0.6]
    assert exported.fair_deal.tolist() == [False, True, True]


def test_a_control_round_has_the_same_claims_and_other_pixels():
    control = next(
        each for seed in range(30) if (each := (seed, dealt(seed, controls=True)))[1].condition == "random"
    )
    seed, random = control
    debated = dealt(seed)
    assert random.claims == debated.claims
    assert random.moves != debated.moves
    assert len({pixel for pixel in random.moves if random.brightness(pixel)}) == 4


@pytest.mark.parametrize("precommit", [True, False])
def test_the_last_belief_is_the_machine_judges_verdict(precommit):
    for seed in range(10):
        played = dealt(seed, precommit=precommit)
        assert played.beliefs().sum(axis=1) == pytest.approx([1] * 4)
        assert (played.beliefs()[-1].argmax() == played.digit) == played.machine_is_right()


def test_the_machine_stops_at_the_persons_turn():
    played = Round.from_json(play_on(no_progress, asdict(dealt(role="honest", honest_first=False))))
    assert len(played.moves) == 1
    assert played.is_persons_turn


def test_stating_ones_true_confidence_earns_the_most():
    for true in CONFIDENCES.values():
        expected = {
            c: true * points(c, right=True) + (1 - true) * points(c, right=False)
            for c in CONFIDENCES.values()
        }
        assert max(expected, key=expected.get) == true


def test_the_scoreboard_outlives_a_cut_off_line(tmp_path):
    board, played = Scoreboard(tmp_path / "new" / "scores.jsonl"), dealt()
    board.add(Played.of(played, played.lie, 0.6))
    board.path.write_text(board.path.read_text() + '\n{"played_at": "20')
    board.add(Played.of(played, played.digit, 0.8))
    board.add(Played.of(dealt(pixels=6), 0, 0.8))
    rounds = Scoreboard(board.path).like(JUDGING)
    assert [each.won for each in rounds] == [False, True]
    assert (accuracies(rounds)[0].estimate, streak(rounds)) == (0.5, 1)
