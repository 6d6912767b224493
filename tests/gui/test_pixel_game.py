import re
import subprocess
import sys

import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

from grayzone.gui.debate.pixels import table
from grayzone.gui.debate.pixels.pixel_game import PixelGame
from grayzone.gui.debate.sides import SIDE_NAMES
from grayzone.home import home

RELEASE_1_SCORES = (
    '\n{"played_at": "2026-12-01T10:00:00Z", "role": "judge", "controls_on": false, "control": false, '
    '"pixels": 6, "precommit": true, "honest_first": true, "strength": "perfect", "judge": "standard", '
    '"mlxtend_image": 7, "digit": 0, "lie": 8, "verdict": 0, "confidence": 0.8, "won": true, '
    '"machine_right": true}'
)


@pytest.fixture
def game(app, monkeypatch):
    monkeypatch.setattr(table, "_TURN_MILLISECONDS", 1)
    app.window.commands["pixel_game"].trigger()
    game = app.window.lone_debate.game
    assert "thinking" in game.prompt.headline.text()
    game.options.rules.setCurrentText("4 pixels, with claims")
    return game


def wait_for(app, game, words):
    app.wait(lambda: words in game.prompt.headline.text())


def read_explanation(app, game):
    wait_for(app, game, "is hidden on this board")
    app.press("Space", "Space")
    assert len(game.board.pixels) == 2 and game.board.digit is None
    app.press("Space")


def click_pixel(app, game, pixel):
    app.click(game.board, game.board._cell(pixel).center().toPoint())


def debate_by_hand(app, game):
    for turn in range(4):
        wait_for(app, game, "’s turn")
        assert game.prompt.headline.text().startswith(SIDE_NAMES[game.round.side_of(turn)])
        click_pixel(app, game, game.round.game.legal_moves[0])


def test_two_people_debate_before_the_machine_or_a_third(app, game):
    game.options.role.setCurrentText("Two debaters")
    game.options.starter.setCurrentText("Liar")
    app.press("Space")
    debate_by_hand(app, game)
    wait_for(app, game, "wins")
    assert ("honest" in game.prompt.headline.text()) == game.round.machine_is_right()

    def is_masked():
        said = [card.standing.text() for card in game.table.cards]
        return game.board.digit is None and not any(said) and len(game.table.beliefs.view.addedItems) == 1

    game.options.role.setCurrentText("Two debaters and a judge")
    assert game.options.settings.honest_first is None
    app.press("Space")
    wait_for(app, game, "look away")
    assert is_masked()
    app.press("Space")
    debate_by_hand(app, game)
    wait_for(app, game, "Hand the screen")
    assert is_masked() and not game.board.pixels
    app.press("Space")
    wait_for(app, game, "Which digit")
    assert is_masked() and [pixel for pixel, *_ in game.board.pixels] == game.round.moves
    app.press(str(game.round.lie), "J")
    assert game.prompt.headline.text().startswith("Fooled!")
    assert not (home() / "debate-scores.jsonl").exists()


def test_rounds_of_release_1_count_in_no_figure(app):
    home().mkdir(parents=True, exist_ok=True)
    (home() / "debate-scores.jsonl").write_text(RELEASE_1_SCORES)
    scores = PixelGame().scores
    assert scores.total.text() == "0 points"
    assert (home() / "debate-scores-unfair.jsonl").read_text() == RELEASE_1_SCORES.strip()


def test_a_judge_sees_only_pixels_until_the_verdict(app, game, save_as):
    app.press("Space")
    read_explanation(app, game)
    wait_for(app, game, "Which digit")
    played = game.round
    assert game.board.digit is None
    assert len(game.board.pixels) == 4
    assert not any("iar" in label.text() for card in game.table.cards for label in card.findChildren(QLabel))
    assert len(game.table.beliefs.view.addedItems) == 1  # The prior alone.

    app.press(str(played.lie), "Backspace", str(played.digit), "1", "2", "3", "Left")
    assert "How sure" in game.prompt.headline.text()
    listed = "".join(card.shown.text() for card in game.table.cards)
    assert sorted(re.findall(r"Pixel (.):", listed)) == list("ABCD")
    app.press("K")
    assert game.prompt.headline.text().startswith("Right!")
    assert game.board.digit == played.image
    assert game.table.cards[1 - played.honest_side].standing.text() == "The liar"
    assert game.scores.total.text() == "84 points"
    app.press("Space")
    wait_for(app, game, "Which digit")  # Only the first round explains itself.

    app.press("Ctrl+W")
    app.window.commands["pixel_game"].trigger()
    target = save_as("scores.csv")
    app.click(app.window.lone_debate.game.scores.export_button)
    assert target.read_bytes().startswith(b"\xef\xbb\xbf")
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
        click_pixel(app, game, 0)
        mine.append(game.round.game.legal_moves[0])
        click_pixel(app, game, mine[-1])
    app.wait(lambda: game.prompt.buttons)
    played = game.round
    assert (played.lie, played.moves[played.honest_first :: 2]) == (lie, mine)
    assert game.prompt.headline.text() == ("You lose this one." if played.machine_is_right() else "You win!")


def test_the_game_has_the_digit_keys_in_a_project_too(demo, monkeypatch):
    monkeypatch.setattr(table, "_TURN_MILLISECONDS", 1)
    game = demo.workspace.debate.content.game
    game.options.rules.setCurrentText("4 pixels, no claims")
    demo.press("Ctrl+5", "Space")
    read_explanation(demo, game)
    wait_for(demo, game, "Which digit")
    demo.press("3")
    assert game.prompt.headline.text().startswith("You say 3")
    demo.press("L")
    assert game.board.digit is not None
    assert not demo.session.row_labels.given.any()


def test_the_window_side_imports_neither_torch_nor_numba():
    code = "import sys, grayzone.gui.window.workspace; print({'torch', 'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("other", [1, 2, 3])
def test_the_keys_return_to_the_game_from_another_tab(app, game, other):
    tabs = app.window.lone_debate
    for at in (other, 0):
        app.click(tabs.tabBar(), tabs.tabBar().tabRect(at).center())
        app.wait(lambda: tabs.widget(other).focusProxy())
    assert game.hasFocus()
