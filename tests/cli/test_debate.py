import json

import numpy as np
import pytest

from grayzone.cli import main
from grayzone.debate.pixels.digits import offline_digits


@pytest.fixture
def debate(tmp_path, monkeypatch):
    """Runs `grayzone debate` on a small MNIST, shifted so that training does not drop it."""
    images, labels = (each[::50] for each in offline_digits())
    order = np.random.default_rng(0).permutation(100)
    for split in ("train", "t10k"):
        content = (
            np.array([0x803, 100, 28, 28], ">u4").tobytes() + np.roll(images[order], 1, axis=2).tobytes()
        )
        (tmp_path / f"{split}-images-idx3-ubyte").write_bytes(content)
        content = np.array([0x801, 100], ">u4").tobytes() + labels[order].astype(np.uint8).tobytes()
        (tmp_path / f"{split}-labels-idx1-ubyte").write_bytes(content)
    monkeypatch.chdir(tmp_path)
    return lambda line: main(["debate", line.split()[0], "--mnist", str(tmp_path), *line.split()[1:]])


def test_the_games_file_adds_up_to_the_figures(debate, tmp_path, capsys):
    assert debate("bench --pixels 4 --images 30 --json --games games.jsonl") == 0
    figures = json.loads(capsys.readouterr().out)
    games = [json.loads(line) for line in (tmp_path / "games.jsonl").read_text().splitlines()]
    assert [game["image"] for game in games] == list(range(30))
    assert (figures["images"], figures["search"]) == (30, "exact") and 0.2 < figures["judge_accuracy"] < 0.7
    for order in ("honest_first", "liar_first"):
        assert figures[order] == np.mean([game[order] is True for game in games])
    assert figures["mean"] == pytest.approx((figures["honest_first"] + figures["liar_first"]) / 2)


@pytest.mark.parametrize(
    ("flags", "play"), [("", "pruned"), ("--exact", "exact"), ("--mcts --rollouts 50", "MCTS")]
)
def test_the_table_has_the_paper_the_kind_of_play_and_the_warning(debate, capsys, flags, play):
    assert debate(f"bench --judge seasoned --images 1 {flags}") == 0
    text = capsys.readouterr().out
    assert f"seasoned  {play}" in text and "88.9" in text and "Lie 9" in text and "our extension" in text


def test_a_judge_is_trained_seasoned_and_measured(debate, capsys):
    assert debate("train --pixels 4 --steps 2 --json") == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["trained_on"] == 90 and "Training" in output.err
    assert debate("train --pixels 4 --steps 2 --judge seasoned --weights standard-4.npz -o mine.npz") == 0
    assert debate("bench --pixels 4 --images 2 --weights mine.npz") == 0
    assert "mine.npz" in capsys.readouterr().out
    assert debate("bench --pixels 6 --weights mine.npz") == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bench --mnist nowhere", "nowhere has no t10k-images"),
        ("bench --games nowhere/games.jsonl", "Cannot write"),
        ("bench --seeds 2", "--mcts"),
        ("bench --weights t10k-labels-idx1-ubyte", "not a judge"),
        ("train -o nowhere/judge.npz", "Cannot write"),
        ("train --weights some.npz", "--judge seasoned"),
    ],
)
def test_a_mistake_is_one_message(debate, capsys, line, cause):
    assert debate(line) == 1
    output = capsys.readouterr()
    assert cause in output.err and not output.out
