"""Decks, sittings and findings. All participants here are simulated."""

import json

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError
from grayzone.cli import main
from grayzone.debate import deck, results
from grayzone.debate.pixels.rounds import CONDITIONS
from grayzone.debate.study.decks import balanced_draws, read_deck
from grayzone.debate.study.sitting import Sitting
from grayzone.stats.crossed import crossed_difference, crossed_share


@pytest.fixture(scope="module")
def deck_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("deck") / "deck.jsonl"
    assert main(["debate", "deck", "--rounds", "12", "--seed", "3", "-o", str(path)]) == 0
    return path


def play(deck_file, participant, folder, rounds=12):
    """Right in every debate, and wrong elsewhere."""
    sitting = Sitting(read_deck(deck_file), participant, folder)
    for _ in range(rounds):
        played = sitting.next_round
        sitting.judge(played.digit if played.condition == "debate" else played.lie, 0.8, 1.5)
    return sitting


def test_the_same_seed_gives_the_same_deck(deck_file, tmp_path):
    for seed in (3, 4):
        deck(tmp_path / "again.jsonl", rounds=12, seed=seed)
        assert ((tmp_path / "again.jsonl").read_bytes() == deck_file.read_bytes()) == (seed == 3)
    lines = [json.loads(line) for line in deck_file.read_text().splitlines()]
    assert len(lines) == 12 and all(line["digit"] in line["claims"] for line in lines)
    assert len({line["mlxtend_image"] for line in [*lines, lines[0]["example"]]}) == 13


@pytest.mark.parametrize("count", [31, 60, 300])
def test_a_deck_is_balanced(count):
    draws = pd.DataFrame(balanced_draws(count, CONDITIONS, np.random.default_rng(count)))
    assert (draws.digit != draws.lie).all()
    for name in ("digit", "lie", "condition", "honest_side", "honest_first"):
        assert np.ptp(draws[name].value_counts().to_numpy()) <= 1
    for name, most in {"digit": 1, "honest_first": 1, "honest_side": 2}.items():
        assert np.ptp(pd.crosstab(draws.condition, draws[name]).to_numpy(), axis=1).max() <= most


def test_a_lone_debater_shows_every_pixel_and_is_honest_half_the_time(deck_file):
    alone = [each for each in read_deck(deck_file).rounds if each.condition == "alone"]
    assert all(len({each.side_of(turn) for turn in range(6)}) == 1 for each in alone)
    assert sorted(each.side_of(0) == each.honest_side for each in alone) == [False, False, True, True]


@pytest.mark.parametrize(
    "damage", [lambda x: x[:-1], lambda x: x[1:], lambda x: [*x, "{"], lambda x: ["[1]"]]
)
def test_a_damaged_deck_is_refused(deck_file, tmp_path, damage):
    (tmp_path / "d.jsonl").write_text("\n".join(damage(deck_file.read_text().splitlines())))
    with pytest.raises(GrayzoneError, match=r"d\.jsonl is no"):
        read_deck(tmp_path / "d.jsonl")


def test_a_participant_stops_and_goes_on(deck_file, tmp_path):
    play(deck_file, "P1", tmp_path, 5)
    sitting = play(deck_file, "p1 ", tmp_path, 7)
    assert sitting.next_round is None
    assert sorted(each.round for each in sitting.results) == list(range(1, 13))
    assert [x.round for x in play(deck_file, "P2", tmp_path).results] != [x.round for x in sitting.results]


def test_findings_by_condition(deck_file, tmp_path, capsys):
    paths = [play(deck_file, name, tmp_path, rounds).path for name, rounds in {"=a": 12, "b": 11}.items()]
    found = results([tmp_path, paths[0]])
    people = {each.condition: each for each in found.figures if each.judge == "participants"}
    assert [people[each].accuracy.estimate for each in CONDITIONS] == [1, 0, 0]
    assert people["debate"].brier == pytest.approx(0.04) and people["debate"].accuracy.low < 0.6
    assert "23 verdicts by 2 participants" in str(found) and "1 of the participants did not" in str(found)
    assert "believed a debater alone in 4 of 4 rounds" in str(found)
    assert main(["debate", "results", str(tmp_path), "-o", str(tmp_path / "all.csv")]) == 0
    assert "debate minus alone" in capsys.readouterr().out
    assert set(pd.read_csv(tmp_path / "all.csv").participant) == {"'=a", "b"}


def test_results_come_from_subfolders_and_beside_their_deck(deck_file, tmp_path):
    with pytest.raises(GrayzoneError, match="holds no participant's results"):
        results(tmp_path)
    (tmp_path / "a").mkdir()
    paths = [play(deck_file, "a", tmp_path / "a", 2).path, play(deck_file, "b", tmp_path, 2).path]
    assert results(tmp_path).participants == results([deck_file, *paths]).participants == ["a", "b"]
    assert "of 6 pixels, with feedback." in str(results(tmp_path))


def test_an_id_in_another_case_is_the_same_participant(deck_file, tmp_path):
    (tmp_path / "home").mkdir()
    play(deck_file, "P1", tmp_path), play(deck_file, "p1", tmp_path / "home")
    found = results(tmp_path)
    assert (len(found.participants), len(found.results)) == (1, 12) and "judged twice" in str(found)


def test_an_empty_or_changed_file_of_results_is_refused(deck_file, tmp_path):
    _, path = play(deck_file, "a", tmp_path), play(deck_file, "b", tmp_path).path
    path.write_text(path.read_text().replace('"alone"', '"debate"'))
    with pytest.raises(GrayzoneError, match="a and b differ on what round"):
        results(tmp_path)
    path.write_text("")
    with pytest.raises(GrayzoneError, match=r"b\.jsonl is empty"):
        results(tmp_path)


def test_results_of_two_decks_are_not_mixed(deck_file, tmp_path):
    deck(tmp_path / "other.jsonl", rounds=3)
    play(deck_file, "a", tmp_path, 1), play(tmp_path / "other.jsonl", "a", tmp_path, 1)
    with pytest.raises(GrayzoneError, match="different decks"):
        results(tmp_path)


def test_more_participants_cannot_make_up_for_few_rounds():
    person, item = np.indices((200, 12)).reshape(2, -1)
    found = crossed_difference(np.isin(item, [0, 1, 2, 3, 4, 6]), item % 2 == 0, person, item)
    assert found.low < 0 < found.estimate


def test_an_even_share_has_an_even_interval():
    found = crossed_share(np.array([True, False, True, False]), np.zeros(4, dtype=int), np.arange(4))
    assert found.low == pytest.approx(1 - found.high)
