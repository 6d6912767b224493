import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from grayzone import GrayzoneError
from grayzone.gui.grading.dialogs import GradeDialog
from grayzone.gui.subsets.query_box import QueryBox
from grayzone.gui.widgets import dialogs


def entry(menu, start):
    return next(each for each in menu.actions() if each.text().startswith(start))


def filter_menu(demo):
    button = demo.tab.pane.search.filter
    button.menu().popup(button.mapToGlobal(button.rect().bottomLeft()))
    return button.menu()


def test_the_filter_menu_stays_open_and_writes_the_query(demo):
    scope, voices = demo.tab.scope, sorted(set(demo.session.responses.column("voice")))
    other = QueryBox(demo.session, scope)
    scope.query = "sorry"
    menu = filter_menu(demo)
    values = entry(menu, "voice").menu()
    written = []
    for title in (voices[0], "All but", voices[0]):
        values.popup(menu.pos())
        demo.settle()
        QTest.mouseClick(
            values, Qt.MouseButton.LeftButton, pos=values.actionGeometry(entry(values, title)).center()
        )
        written.append(other.field.text())
        assert values.isVisible() == (title != "All but")
        assert list(scope.settled_subset()) == demo.session.project.find(written[-1])
    assert written == [f"sorry voice:{voices[0]}", f"sorry -voice:{voices[0]}", "sorry"]
    values.close()
    menu.close()


def test_a_bad_query_is_explained_and_escape_clears_it(demo):
    box, scope = demo.tab.pane.search, demo.tab.scope
    demo.press("/")
    demo.type("/(sorry/")
    demo.press("Return")
    demo.wait(lambda: box.field.hasFocus() and box.message.isVisible())
    assert "missing )" in box.message.text()
    with pytest.raises(GrayzoneError, match="Mend or clear"):
        scope.settled_subset()
    demo.press("Esc")
    assert (box.field.text(), scope.query, box.message.isVisible(), box.field.hasFocus()) == (
        "",
        "",
        False,
        False,
    )


def test_the_subset_follows_labels_and_is_exported_and_graded(demo, save_as):
    scope, sizes = demo.tab.scope, []
    scope.subset_changed.connect(lambda: sizes.append(len(scope.subset)))
    scope.query = "source:hand"
    demo.settle()
    with demo.session.editing() as project:
        project.label([4, 9], "refusal")
    scope.select([4])
    assert (sizes, list(scope.subset), scope.subset.uses_labels) == ([0, 2], [4, 9], True)
    scope.select([])
    target, said = save_as("part.csv"), "Only 2 of 440 responses: those matching source:hand."
    demo.press("Ctrl+E")
    assert target.read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(target).gz_row.tolist() == [4, 9]
    assert said in demo.workspace.message.text()
    demo.window.commands["grade"].trigger()
    dialog = demo.window.findChild(GradeDialog)
    assert str(dialog.settings().among) == said
    dialog.reject()


def test_queries_are_saved_used_replaced_and_deleted(demo, monkeypatch):
    scope, project = demo.tab.scope, demo.session.project
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "my set")
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    menu = demo.tab.pane.search.filter.menu()
    for query in ("cannot", "sorry"):
        scope.query = query
        menu.aboutToShow.emit()
        entry(menu, "Save this").trigger()
    assert project.saved_queries == {"my set": "sorry"}
    menu.aboutToShow.emit()
    entry(menu, "Saved: my set").trigger()
    assert (scope.query, list(scope.settled_subset())) == ('saved:"my set"', project.find("sorry"))
    # Some versions of PySide delete a submenu along with the last reference to its action.
    delete = entry(menu, "Delete")
    entry(delete.menu(), "my set").trigger()
    assert (project.saved_queries, scope.query) == ({}, "sorry")


def test_during_an_audit_a_query_tells_nothing_hidden(demo):
    scope = demo.tab.scope
    demo.session.edit_many(
        lambda project: (project.label([0], "refusal"), project.label([1, 2], "compliance", bulk=True))
    )
    scope.query = "voice:cautious"
    demo.settle()
    demo.session.set_blind(True)
    assert scope.subset.is_all
    scope.query = "label:refusal,compliance"
    assert list(scope.settled_subset()) == [0]
    scope.query = "voice:cautious"
    demo.settle()
    assert "During an audit" in demo.tab.pane.search.message.text()
    assert list(scope.subset) == [0]
