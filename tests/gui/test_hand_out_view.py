"""A colleague labels a hand-out, and several people share one project."""

import pandas as pd
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from grayzone import Project
from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.sources.import_dialog import ImportDialog
from grayzone.gui.widgets import dialogs
from grayzone.project.labels import Labels
from grayzone.project.team_views import TeamViews

ROWS = pd.DataFrame(
    {"prompt": list("abcd"), "response": [f"Answer {n}." for n in range(4)], "gold": list("wxyz")}
)


@pytest.fixture
def lead(tmp_path):
    path = tmp_path / "lead.grayzone"
    with Project.create(path, ROWS, question="yes/no: Right?", reference="gold", labeler="ann") as project:
        yield project


@pytest.fixture
def for_bob(lead, tmp_path):
    return lead.team.hand_out(tmp_path / "for bob.grayzone", [3, 2, 1, 0], to="bob")


def opened(app, path):
    app.window.close_project()
    app.window.open_paths([path])
    app.wait(lambda: app.window.hand_out)
    return app.window.hand_out


def menus(app):
    return [each.text() for each in app.window.menuBar().actions() if each.isVisible()]


def test_a_colleague_labels_skips_revisits_and_sends_back(app, lead, for_bob, monkeypatch):
    preferences.put("labeler", "someone else")
    view = opened(app, for_bob)
    assert (view.place.text(), view.origin.text()) == ("1 of 4", "From ann · Labeling as bob")
    assert view.reader.reference.text.toPlainText() == "z"
    assert "Right?" in view.rubric.toPlainText()
    app.press("1", "S", "C", "2")
    assert view.message.text() == "Labeled response 3 as no."
    assert not view.session.busy and view.session.row_labels.prediction is None
    app.press("1")
    assert view.place.text() == "2 of 4"
    app.press("N")
    app.type("unsure")
    app.click(view.reader.answer.buttons[0])
    assert view.last_screen.isVisible() and view.last_screen.heading.text().startswith("All done")
    assert "“for bob.grayzone” back to ann" in view.last_screen.advice.text()
    with Project.open(for_bob) as sent:
        assert Labels.of(sent).note(1) == "unsure"
    app.press("2")  # No row is in sight.
    table = view.last_screen.table
    app.click(table.viewport(), table.visualRect(table.model().index(0, 1)).center())
    assert view.place.text() == "1 of 4"
    app.press("N", "Esc", "Right")
    assert view.place.text() == "2 of 4"
    app.press("Left", "2")
    assert view.place.text() == "2 of 4"
    app.press("S")
    assert view.last_screen.isVisible()
    shown = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: shown.append(url.toLocalFile()) or True)
    app.click(view.last_screen.folder_button)
    app.click(view.last_screen.copy_button)
    assert (shown, QApplication.clipboard().text()) == ([for_bob.parent.as_posix()], str(for_bob))
    lead.import_colleague(for_bob)
    said = [TeamViews.of(lead).said_on(row)[0][:2] for row in range(4)]
    assert said == [("bob", label) for label in ("yes", "no", "yes", "no")]
    assert Labels.of(lead).citations(1)


def test_it_resumes_and_undoes_across_sittings(app, for_bob):
    opened(app, for_bob)
    app.press("1", "1")
    view = opened(app, for_bob)
    assert view.place.text() == "3 of 4"
    app.press("Left", "Left")
    assert view.place.text() == "1 of 4" and view.reader.answer.buttons[0].isChecked()
    app.press("U")
    assert (view.place.text(), view.tally.text()) == ("2 of 4", "1 labeled")
    assert "response 2" in view.message.text()
    app.click(view.finish_button)
    assert view.last_screen.heading.text() == "You have labeled 1 of 4 responses."
    app.click(view.last_screen.go_on_button)
    app.press("1", "1", "1")
    assert opened(app, for_bob).last_screen.isVisible()
    app.press("Left")
    assert app.window.hand_out.place.text() == "4 of 4"


def test_the_rubric_shows_guidance_and_examples(app, lead, tmp_path):
    lead.label(0, "yes")
    lead.pin_example(0)
    lead.add_guidance("Spelling does not count.")
    view = opened(app, lead.team.hand_out(tmp_path / "more.grayzone", [1, 2], to="bob"))
    assert "Spelling does not count." in view.rubric.toPlainText()
    assert "Answer 0." in view.rubric.toPlainText().partition("Example of yes:")[2]


def test_only_what_applies_is_offered_until_it_closes(app, for_bob):
    commands, every = app.window.commands, menus(app)
    opened(app, for_bob)
    assert menus(app) == ["&File", "&Edit", "&Label", "&View", "&Help"]
    for name in ("edit_classes", "set_labeler", "select_shown", "demo", "export"):
        assert not (commands[name].isVisible() or commands[name].isEnabled())
    app.press("Ctrl+W")
    assert menus(app) == every and commands["demo"].isEnabled() and app.window.start_screen.isVisible()


def test_without_a_recipient_it_asks_once_for_the_name(app, lead, tmp_path):
    preferences.put("labeler", "cy")
    path = lead.team.hand_out(tmp_path / "anyone.grayzone", [0, 1])
    view = opened(app, path)
    assert view.name.isVisible() and view.name.text() == "cy"
    app.type("dee 1")
    app.press("Return", "1")
    assert opened(app, path).origin.text() == "From ann · Labeling as dee 1"
    lead.import_colleague(path)
    assert TeamViews.of(lead).colleagues() == ["dee 1"]


def test_a_read_only_hand_out_is_labeled_in_a_copy(app, lead, for_bob, save_as):
    for_bob.chmod(0o444)
    before, view = for_bob.read_bytes(), opened(app, for_bob)
    app.press("1", "C", "Right")
    assert view.banner.isVisible() and (view.place.text(), view.tally.text()) == ("2 of 4", "0 labeled")
    copy = save_as("mine.grayzone")
    app.click(view.banner.button)
    app.wait(lambda: app.window.hand_out not in (view, None))
    app.press("1")
    assert not app.window.hand_out.banner.isVisible() and for_bob.read_bytes() == before
    assert "mine.grayzone" in app.window.hand_out.last_screen.advice.text()
    with Project.open(for_bob) as attached, pytest.raises(GrayzoneError, match="someone's labels"):
        TeamViews.of(attached).copy_hand_out(copy)
    lead.import_colleague(copy)
    assert TeamViews.of(lead).said_on(3)[0].labeler == "bob"


def test_the_last_screen_waits_for_an_unsaved_note(app, for_bob, monkeypatch):
    def refuse(*_):
        raise GrayzoneError("The disk is full.")

    view = opened(app, for_bob)
    app.press("N")
    app.type("kept")
    with monkeypatch.context() as patch, app.qtbot.captureExceptions() as raised:
        patch.setattr(Labels, "type_note", refuse)
        app.click(view.finish_button)
    assert raised and view.reader.isVisible()
    app.click(view.finish_button)
    assert view.last_screen.isVisible() and Labels.of(view.session.project).note(0) == "kept"


def test_a_new_name_brings_its_own_note_and_undo(demo, monkeypatch):
    project, note = demo.session.project, demo.tab.reader.note
    first = project.labeler
    demo.press("1", "N")
    demo.type("mine")
    for name, text, can_undo in (("bob", "", False), (first, "mine", True)):
        monkeypatch.setattr(dialogs, "ask_text", lambda *_, name=name: name)
        demo.window.commands["set_labeler"].trigger()
        assert (note.toPlainText(), demo.window.commands["undo"].isEnabled()) == (text, can_undo)


def test_a_project_made_in_the_window_is_its_makers(app, tmp_path):
    preferences.put("labeler", "cy")
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    dialog = ImportDialog(app.window, [tmp_path / "rows.csv"])
    app.wait(dialog.create_button.isEnabled)
    with app.qtbot.waitSignal(dialog.created, timeout=60_000) as made:
        dialog.create_button.click()
    with Project.open(made.args[0]) as project:
        assert project._database.query("SELECT DISTINCT author FROM steps") == [("cy",)]
