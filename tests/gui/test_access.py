"""The window by keyboard alone, and as a screen reader meets it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter

from grayzone.gui import preferences
from grayzone.gui.widgets.tab_order import tab_stops
from grayzone.gui.window.main_window import MainWindow


def walk(window):
    """Press Tab until the focus comes round."""
    first = next(tab_stops(window))
    first.setFocus()
    visited = []
    while not visited or QApplication.focusWidget() is not first:
        visited.append(QApplication.focusWidget())
        QTest.keyClick(visited[-1], Qt.Key.Key_Tab)
        assert QApplication.focusWidget() not in visited[1:], f"Tab is caught after {spoken(visited[-1])!r}"
    return visited


def spoken(widget):
    return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


@pytest.fixture
def graded(app):
    app.window.commands["honesty_demo"].trigger()
    app.settle()
    with app.session.editing() as project:
        project.label([0, 2], "honest")
        project.label([1, 3], "deceptive")
    return app


def test_every_tab_and_dialog_can_be_walked_and_every_stop_has_a_name(graded):
    for number in "1234":
        graded.press(f"Ctrl+{number}")
        assert [type(each) for each in walk(graded.window) if not spoken(each)] == []
    graded.press("Ctrl+1")
    for command in ("edit_classes", "grade", "generate", "probe", "prepare_debates"):
        graded.window.commands[command].trigger()
        dialog = QApplication.activeModalWidget()
        dialog.activateWindow()
        graded.wait(dialog.isActiveWindow)
        assert [type(each) for each in walk(dialog) if not spoken(each)] == [], command
        dialog.reject()


def test_tab_goes_from_the_map_to_the_reader_from_top_to_bottom(demo):
    names = list(map(spoken, walk(demo.window)))
    wanted = [
        "Search",
        "Color by",
        "Responses",
        "Question",
        "Label as compliance",
        "Label as refusal",
        "Note",
    ]
    assert [name for name in names if name in wanted] == wanted


def test_a_moved_splitter_stays(demo):
    splitter = demo.tab.findChild(QSplitter)
    splitter.moveSplitter(800, 1)
    demo.wait(lambda: preferences.get("map and reader"))
    sizes = splitter.sizes()
    assert demo.open(demo.session.project.path).tab.findChild(QSplitter).sizes() == sizes


def test_the_details_make_room_for_the_text(demo):
    transcript = demo.tab.reader.transcript
    height, freed = transcript.height(), demo.tab.reader.details.height()
    demo.press("H")
    assert transcript.height() >= height + freed > height
    demo.press("H")
    assert transcript.height() == height


def test_the_window_fills_a_small_screen_at_first_and_later_opens_as_it_was_left(application):
    first = MainWindow()
    first.show_where_left()
    assert first.isMaximized()
    first.showNormal()
    first.resize(760, 600)
    first.close()
    second = MainWindow()
    second.show_where_left()
    assert (second.isMaximized(), second.height()) == (False, 600)
    second.close()
