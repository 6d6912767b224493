"""The notes and their themes in the window."""

import json

import pytest
from PySide6.QtCore import Qt

from grayzone.gui.themes.naming import NamingDialog
from grayzone.gui.widgets import dialogs
from grayzone.project.audits import Auditing

NOTES = [
    "refund against policy", "wrong total price", "transferred to a human early",
    "policy forbids the refund", "the total price is wrong", "transferred to a human",
    "<b>refund</b> breaks policy", "quoted a wrong price", "early transfer to a human",
]  # fmt: skip


@pytest.fixture
def noted(app, project):
    for row, text in enumerate(NOTES):
        project.set_note(row, text)
    project.add_question("refusal")
    return app.open(project.path)


def show(app):
    app.press("Shift+N")
    app.wait(lambda: app.tab.notes.built)
    panel = app.tab.notes.content
    app.wait(lambda: panel.isVisible() and panel.desk.board.themes and not panel.desk.job.running)
    app.settle()
    return panel


def groups(panel):
    board = panel.desk.board
    return sorted(board.rows([theme.name]) for theme in board.named)


def pick(app, table, line):
    app.click(table.viewport(), table.visualRect(table.lines.index(line, 1)).center())


def pick_theme(app, panel, row):
    board = panel.desk.board
    pick(app, panel.themes, next(at for at, x in enumerate(board.named, 1) if row in board.rows([x.name])))


def choose(menu_button, caption):
    menu_button.menu().aboutToShow.emit()
    next(each for each in menu_button.menu().actions() if each.text() == caption).trigger()


def write(app, row, text):
    app.tab.navigator.go_to(row)
    app.tab.setFocus()
    app.press("N")
    app.type(text)
    app.press("Return")


def test_the_table_has_the_notes_of_other_questions_and_an_audit_hides_them(noted):
    table = noted.tab.table
    model, at = table.rows_model, table.rows_model.notes_column
    assert not table.isColumnHidden(at) and model.cell(6, at) == NOTES[6]
    write(noted, 12, "aaa")
    write(noted, 13, "aab")
    noted.press("Ctrl+Z")
    table.sortByColumn(at, Qt.SortOrder.AscendingOrder)
    noted.settle()
    assert [model.cell(place, at) for place in range(3)] == [NOTES[6], "aaa", NOTES[8]]
    panel = show(noted)
    noted.session.set_blind(True)
    noted.settle()
    assert table.isColumnHidden(at) and not panel.isVisible()


def test_from_notes_to_tags(noted, monkeypatch):
    panel = show(noted)
    assert groups(panel) == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]
    pick(noted, panel.notes, 1)
    assert noted.row == 7 and panel.whole_note.toPlainText() == NOTES[7]

    pick_theme(noted, panel, 1)
    assert noted.row in (1, 4, 7) and panel.notes.lines.rowCount() == 3
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "price")
    noted.click(panel.rename)
    pick_theme(noted, panel, 2)
    choose(panel.merge, "price")
    assert groups(panel) == [[0, 3, 6], [1, 2, 4, 5, 7, 8]]
    noted.click(panel.split)
    noted.wait(lambda: len(groups(panel)) == 3)
    noted.click(panel.undo)
    noted.click(panel.undo)
    assert panel.desk.board.rows(["price"]) == [1, 4, 7]

    pick_theme(noted, panel, 0)
    pick(noted, panel.notes, 0)
    moved = noted.row
    choose(panel.move_to, "price")
    pick_theme(noted, panel, 2)
    noted.press("Del")
    write(noted, 20, "wrong total price again")
    noted.wait(lambda: len(panel.desk.board.notes) == 10 and not panel.desk.job.running)
    noted.settle()
    priced = sorted([1, 4, 7, 20, moved])
    assert panel.desk.board.rows(["price"]) == priced and panel.keep.text() == "Keep 2 as tags"

    noted.click(panel.keep)
    noted.settle()
    project = noted.session.project
    assert project.question == "What went wrong?" and list(project.find("label:price source:hand")) == priced
    assert not panel.keep.isEnabled()
    pick_theme(noted, panel, 1)
    noted.click(panel.read)
    assert sorted(noted.tab.scope.selection) == priced and noted.tab.list.isVisible()


def test_an_llms_names_are_a_proposal(noted, llm_server, monkeypatch):
    def accept_all_but_the_last(parent, title, verb, listed):
        listed.item(2).setCheckState(Qt.CheckState.Unchecked)
        return True

    names = {number: {"name": "fault", "definition": f"Fault {number}."} for number in "123"}
    llm_server.respond = lambda body: json.dumps({"themes": names})
    monkeypatch.setattr(dialogs, "ask_form", accept_all_but_the_last)
    panel = show(noted)
    last = panel.desk.board.named[2].name
    panel.propose.trigger()
    dialog = panel.findChild(NamingDialog)
    dialog.form.url.setCurrentText(llm_server.url)
    dialog.form.names.setText("one")
    noted.wait(dialog.start.isEnabled)
    assert not llm_server.log
    noted.click(dialog.start)
    noted.wait(lambda: panel.desk.can_undo)
    assert [theme.name for theme in panel.desk.board.named] == ["fault", "fault 2", last]
    assert NOTES[1] in llm_server.requests[-1]["messages"][0]["content"]
    noted.click(panel.keep)
    assert noted.session.project.classes[1].definition == "Fault 2."


def test_kept_tags_lead_to_their_first_audit(noted):
    panel = show(noted)
    assert not panel.next_step.isVisible()
    noted.click(panel.keep)
    noted.settle()
    assert panel.next_step.isVisible()
    noted.click(panel.next_step.button)
    noted.wait(lambda: noted.session.blind)
    assert Auditing.of(noted.session.project).open_audit().margin == 0.1


def test_a_renamed_theme_stays_unticked(noted, monkeypatch):
    panel = show(noted)
    pick_theme(noted, panel, 1)
    noted.press("Space")
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "price")
    noted.click(panel.rename)
    assert panel.keep.text() == "Keep 2 as tags"


def test_the_status_line_counts_the_latest_note(app, project):
    project.add_question("tags: What went wrong?")
    app.open(project.path)
    for row in range(5):
        write(app, row, NOTES[row])
        app.settle()
        assert f"{row + 1} noted" in app.workspace.tally.text()
    assert "Shift+N" in app.workspace.message.text()
