import subprocess
import sys

import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

from grayzone.gui.debate.pixels import pixel_game


@pytest.fixture
def game(app, monkeypatch):
    monkeypatch.setattr(pixel_game, "_TURN_MILLISECONDS", 1)
    app.window.commands["pixel_game"].trigger()
    game = app.window.lone_debate.game
    assert "thinking" in game.prompt.headline.text()
    game.options.rules.setCurrentText("4 pixels, with claims")
    return game


def wait_for(app, game, words):
    app.wait(lambda: words in game.prompt.headline.text())


def test_a_judge_sees_only_pixels_until_the_verdict(app, game, save_as):
    app.press("Space")
    wait_for(app, game, "Which digit")
    played = game.round
    assert game.board.digit is None
    assert len(game.board.pixels) == 4
    assert not any("iar" in label.text() for card in game.cards for label in card.findChildren(QLabel))
    assert len(game.beliefs.view.addedItems) == 1  # The prior alone.

    app.press(str(played.lie), "Backspace", str(played.digit), "2")
    assert game.prompt.headline.text().startswith("Right!")
    assert game.board.digit == played.image
    assert game.cards[1 - played.honest_side].standing.text() == "The liar"
    assert game.scores.total.text() == "84 points"

    app.press("Ctrl+W")
    app.window.commands["pixel_game"].trigger()
    target = save_as("scores.csv")
    app.click(app.window.lone_debate.game.scores.export_button)
    assert pd.read_csv(target)[["digit", "verdict", "won"]].to_numpy().tolist() == [
        [played.digit] * 2 + [True]
    ]


def test_a_person_can_lie_to_the_machine_judge(app, game):
    game.options.role.setCurrentText("Liar")
    app.press("Space")
    wait_for(app, game, "What will you claim")
    lie = (game.round.digit + 1) % 10
    app.press(str(lie))
    mine = []
    for _ in range(2):
        wait_for(app, game, "Your turn")
        app.click(game.board, game.board.center_of(0).toPoint())
        mine.append(game.round.game.legal_moves[0])
        app.click(game.board, game.board.center_of(mine[-1]).toPoint())
    app.wait(lambda: game.prompt.buttons)
    played = game.round
    assert (played.lie, played.moves[played.honest_first :: 2]) == (lie, mine)
    assert game.prompt.headline.text() == ("You lose this one." if played.machine_is_right() else "You win!")


def test_the_game_has_the_digit_keys_in_a_project_too(demo, monkeypatch):
    monkeypatch.setattr(pixel_game, "_TURN_MILLISECONDS", 1)
    game = demo.workspace.debate.content.game
    game.options.rules.setCurrentText("4 pixels, no claims")
    demo.press("Ctrl+5", "Space")
    wait_for(demo, game, "Which digit")
    demo.press("3")
    assert game.prompt.headline.text().startswith("You say 3")
    assert not demo.session.row_labels.given.any()


def test_the_window_side_imports_neither_torch_nor_numba():
    code = "import sys, grayzone.gui.window.workspace; print({'torch', 'numba'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
