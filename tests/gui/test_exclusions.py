"""The window asks before rows leave under an exclusion that matches nothing."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from grayzone.gui.widgets import dialogs


@pytest.fixture
def asked(monkeypatch):
    """The questions, each of which is answered with Cancel."""
    questions = []
    monkeypatch.setattr(dialogs, "choose", lambda _, question, *verbs: questions.append(question))
    return questions


def test_every_way_out_asks_and_stops_at_cancel(demo, asked, save_as):
    path, voice = save_as("out.csv"), demo.session.responses.column("voice")[0]
    demo.tab.scope.query = f"-voice:{voice},nosuch"
    demo.settle()
    demo.tab.scope.select(demo.tab.scope.rows[:3])
    ways = ["export", "export_part", "report", "grade", "hand_out", "debate", "prepare_debates"]
    for way in ways:
        demo.window.commands[way].trigger()
    demo.settle()
    assert len(asked) == len(ways) and all("No row has voice:nosuch." in each for each in asked)
    assert not path.exists()


def test_a_sound_exclusion_asks_nothing(demo, asked, save_as):
    path = save_as("out.csv")
    demo.tab.scope.query = f"-voice:{demo.session.responses.column('voice')[0]}"
    demo.window.commands["export"].trigger()
    demo.wait(path.exists)
    assert asked == []


def test_going_on_anyway_exports(demo, save_as, monkeypatch):
    monkeypatch.setattr(dialogs, "choose", lambda _, question, verb: verb)
    path = save_as("out.csv")
    demo.tab.scope.query = "-voice:nosuch"
    demo.window.commands["export"].trigger()
    demo.wait(path.exists)
    assert "gz_label" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_Space])
def test_a_stray_key_cancels_the_question(demo, key):
    QTimer.singleShot(0, lambda: QTest.keyClick(QApplication.activeModalWidget().focusWidget(), key))
    assert not dialogs.confirm(demo.window, "Send the private rows too?", "Go on anyway")
