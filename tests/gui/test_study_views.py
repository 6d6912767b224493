"""A deck, from its making to its findings. The participants are simulated."""

import shutil

import pandas as pd
import pytest
from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QAbstractButton, QLabel

from grayzone import GrayzoneError, Project
from grayzone.debate import deck
from grayzone.debate.study.decks import read_deck
from grayzone.debate.study.sitting import read_results
from grayzone.gui.debate.pixels import table
from grayzone.home import home
from grayzone.sources.study_files import DECK, RESULTS, study_kind


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(table, "_TURN_MILLISECONDS", 1)


@pytest.fixture(scope="module")
def deck_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("deck") / "deck.jsonl"
    deck(path, rounds=3, pixels=4)
    return path


@pytest.fixture
def deck_file(deck_template, tmp_path):
    (tmp_path / "sent").mkdir()
    return shutil.copy(deck_template, tmp_path / "sent" / "deck.jsonl")


def sit_down(app, path, participant):
    """Up to the first pixel of a round that counts."""
    app.window.open_paths([path])
    view = app.window.sitting_view
    app.type(participant)
    app.press("Return")
    if view.counter.text() == "Example":
        assert not view.table.board.pixels
        app.press("Space", "Space", "Space")
        answer(app, view, read_deck(path).example.digit)
        assert view.table.board.digit is not None
        app.press("Space")
    app.press("Space")
    return view


def answer(app, view, digit):
    app.wait(lambda: "Which digit" in view.table.prompt.headline.text())
    app.press(str(digit), "K")


def words_on(view):
    parts = [*view.findChildren(QLabel), *view.findChildren(QAbstractButton)]
    return " ".join(each.text() for each in parts if each.isVisible())


def test_a_participant_stops_goes_on_and_the_organizer_sees_it(app, deck_file, save_as):
    view = sit_down(app, deck_file, "simulated-1")
    answer(app, view, view.sitting.next_round.digit)
    assert (view.counter.text(), view.score.text()) == ("1 of 3", "84 points")
    app.click(view.stop_button)
    app.press("Ctrl+W")
    sent = []
    for participant, left in (("simulated-1", 2), ("simulated-2", 3)):
        view = sit_down(app, deck_file, participant)
        assert view.counter.text() == f"{4 - left} of 3"
        for _ in range(left):
            assert view.condition.text() == table.CONDITION_TITLES[view.sitting.next_round.condition]
            answer(app, view, view.sitting.next_round.digit)
            app.press("Space")
        sent.append(view.sitting.path)
        assert sent[-1].name in words_on(view) and sent[-1].parent == deck_file.parent
        assert not app.window.findChildren(QProcess)
    assert not (home() / "debate-scores.jsonl").exists()

    for count, path in enumerate(sent, 1):
        app.window.open_paths([deck_file, path])
        study = app.window.lone_debate.study.content
        app.wait(lambda study=study, count=count: f"by {count} participant" in study.view.caption.text())
    assert study.view.figures.item(0, 3).text().startswith("100%")
    assert study.view.differences.rowCount() == 6
    target = save_as("verdicts.csv")
    app.click(study.export_button)
    assert target.read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(target)["right"].tolist() == [True] * 6

    app.click(study.clear_button)
    sent[0].rename(sent[0].with_name("renamed.jsonl"))
    app.window.open_paths([deck_file.parent])
    app.wait(lambda: study.view.found)
    assert len(study.view.found.participants) == 2


def test_a_deck_made_without_feedback_gives_nothing_away(app, save_as):
    app.window.commands["study"].trigger()
    maker, path = app.window.lone_debate.study.content.maker, save_as("quiet.jsonl")
    maker.conditions["random"].setChecked(False)
    maker.rounds.setValue(2)
    maker.pixels.setCurrentText("4")
    maker.feedback.setChecked(False)
    app.click(maker.make_button)
    app.wait(lambda: "Saved" in maker.status.text())
    assert {each.condition for each in read_deck(path).rounds} == {"debate", "alone"}

    view = sit_down(app, path, "simulated")
    answer(app, view, view.sitting.next_round.lie)
    assert view.table.board.digit is None and not view.table.belief_card.isVisible()
    told = ("points", "Fooled", "Honest", "The liar", "achine", "were right")
    assert not any(word in words_on(view) for word in told)
    app.click(view.stop_button)
    assert not any(word in words_on(view) for word in told)
    app.click(view.resume_button)
    app.press("Space")
    answer(app, view, view.sitting.next_round.digit)
    app.press("Space")
    assert "right in 1 of 2" in words_on(view)


def test_every_condition_says_how_bright_each_pixel_is(app, deck_file):
    view = sit_down(app, deck_file, "simulated")
    for _ in range(3):
        answer(app, view, view.sitting.next_round.digit)
        assert all(f"Pixel {name}: " in words_on(view) for name in "ABCD")
        app.press("Space")


@pytest.mark.posix
def test_results_of_a_deck_in_a_read_only_folder_go_home(app, deck_file):
    deck_file.parent.chmod(0o555)
    view = sit_down(app, deck_file, "simulated")
    answer(app, view, view.sitting.next_round.digit)
    deck_file.parent.chmod(0o755)
    (path,) = (home() / "study").iterdir()
    assert len(read_results(path)) == 1 and study_kind(path) == RESULTS


def test_a_deck_is_known_by_its_content(app, deck_file, tmp_path):
    (tmp_path / "cards.jsonl").write_text('{"deck": "tarot", "response": "The Fool"}\n')
    (tmp_path / "cut.txt").write_text(deck_file.read_text().splitlines()[0])
    names = "cards.jsonl", "cut.txt", "missing.jsonl", "sent"
    assert [study_kind(tmp_path / name) for name in names] == [None, DECK, None, None]
    for source in (deck_file, deck_file.parent):
        with pytest.raises(GrayzoneError, match="study's deck, and no responses"):
            Project.create(tmp_path / "wrong.grayzone", source)
    with pytest.raises(GrayzoneError, match="cut short"):
        app.window.open_paths([tmp_path / "cut.txt"])
