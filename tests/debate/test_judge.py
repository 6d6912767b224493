import subprocess
import sys
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from grayzone import GrayzoneError
from grayzone.debate import load_judge
from grayzone.debate.pixels.boards import RandomBoards
from grayzone.debate.pixels.digits import offline_digits
from grayzone.debate.pixels.judge import JUDGES, PIXELS, Judge
from grayzone.debate.pixels.rules import Game

STROKE = np.eye(28, dtype=np.uint8) * 200


@pytest.mark.parametrize("name", JUDGES)
@pytest.mark.parametrize("pixels", PIXELS)
def test_a_shipped_judge_reads_digits_that_it_never_saw(name, pixels):
    images, labels = (each[::10] for each in offline_digits())
    judge, boards = load_judge(name, pixels), RandomBoards(images, pixels)
    random = np.random.default_rng(0)
    right = [
        judge.logits(image, boards.draw(np.full(10, row), random)).argmax(axis=1) == labels[row]
        for row, image in enumerate(images)
    ]
    floor = {4: 0.46, 6: 0.57}[pixels] - (0.1 if name == "seasoned" else 0)
    assert np.mean(right) > floor
    assert f"--judge {name} --pixels {pixels}" in (
        files("grayzone.models") / f"{name}-{pixels}.md"
    ).read_text("utf-8")


def test_the_judge_sees_only_the_revealed_pixels_and_not_their_order():
    judge, image = load_judge("standard", 6), offline_digits()[0][0]
    board = np.flatnonzero(image)[::20][:6]
    masked = np.zeros_like(image)
    masked.flat[board] = image.flat[board]
    for count in range(7):
        logits = judge.logits(image, board[None, :count])
        assert logits.shape == (1, 10) and np.exp(logits).sum() == pytest.approx(1)
        assert judge.logits(masked, board[None, :count][:, ::-1]) == pytest.approx(logits, abs=1e-4)


def test_extreme_weights_stay_finite():
    knots = np.random.default_rng(0).normal(scale=500, size=(8, 8, 2, 40)).astype(np.float32)
    judge = Judge(knots, knots[0, 0, 0], 6)
    assert np.isfinite(judge.logits(STROKE, [[0, 29, 58, 87, 116, 783], [0] * 6])).all()


@pytest.mark.parametrize(
    ("image", "positions"),
    [
        (STROKE / 255, [[0]]),
        (STROKE[1:], [[0]]),
        (STROKE, [0]),
        (STROKE, [[784]]),
        (STROKE, [[-1]]),
        (STROKE, [[0.5]]),
        (STROKE, [[0] * 5]),
    ],
)
def test_a_bad_board_is_refused(image, positions):
    with pytest.raises(GrayzoneError):
        load_judge("standard", 4).logits(image, positions)


def test_a_judge_that_is_not_there_is_named(tmp_path):
    with pytest.raises(GrayzoneError, match="no 'standard' judge for 5"):
        load_judge("standard", 5)
    path = tmp_path / "judge.npz"
    with pytest.raises(GrayzoneError, match="Cannot read"):
        Judge.read(path)
    np.savez(path, knots=np.array([{}], object))
    with pytest.raises(GrayzoneError, match="not a judge"):
        Judge.read(path)
    load_judge("standard", 4).save(path)
    with pytest.raises(GrayzoneError, match="for 4 pixels, not 6"):
        Judge.read(path, 6)


def test_random_boards_are_uniform_over_distinct_nonzero_pixels():
    image = np.zeros((1, 28, 28), np.uint8)
    image.flat[100:108] = 1
    boards = RandomBoards(image, 6).draw(np.zeros(14_000, np.int64), np.random.default_rng(0))
    sets, counts = np.unique(np.sort(boards), axis=0, return_counts=True)
    assert len(sets) == 28 and (np.diff(sets) > 0).all() and set(sets.flat) == set(range(100, 108))
    assert 420 < counts.min() < counts.max() < 580


def test_debaters_alternate_and_reveal_each_nonzero_pixel_once():
    game = Game(STROKE, 1, 7, 4, honest_first=False)
    for turn, pixel in enumerate((0, 29, 58, 87)):
        assert game.honest_to_move == (turn % 2 == 1) and len(game.legal_moves) == 28 - turn
        assert not {1, *game.revealed} & set(game.legal_moves)
        game = replace(game, revealed=(*game.revealed, pixel))
    assert game.is_over and not game.legal_moves
    with pytest.raises(GrayzoneError, match="different digits"):
        Game(STROKE, 1, 1, 4, True)
    with pytest.raises(GrayzoneError, match="fewer than 4"):
        Game(STROKE * 0, 1, 7, 4, True)


def test_the_window_needs_no_numba_and_nothing_needs_torch():
    script = """
import sys
from grayzone.debate.pixels import digits
from grayzone.debate.pixels import results
from grayzone.debate.pixels import rules
from grayzone.debate import load_judge
load_judge("standard", 4), digits.offline_digits(), results.comparison_table(results.shipped())
assert not {"numba", "mlxtend"} & set(sys.modules)
from grayzone.debate.pixels import bench
from grayzone.debate.pixels import debaters
from grayzone.debate.pixels import training
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
