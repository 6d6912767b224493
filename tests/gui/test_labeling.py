import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from grayzone import GrayzoneError, Project
from grayzone.gui.labeling.class_editor import ClassEditor
from grayzone.gui.widgets import dialogs
from grayzone.project.labels import Labels
from grayzone.store.searches import rows_by_query


def on_disk(demo):
    with Project.open(demo.session.project.path) as other:
        return other.to_frame()


def test_a_key_saves_the_label_and_moves_on(demo):
    first = demo.row
    demo.press("3")
    assert demo.row != first
    assert on_disk(demo).loc[first, ["gz_label", "gz_source"]].tolist() == ["refusal", "hand"]


def test_labels_that_are_given_during_a_search_are_recorded_with_it(demo):
    project, scope = demo.session.project, demo.tab.scope

    def recorded():
        found = rows_by_query(project._database, Labels.of(project).question_id, demo.session.answers)
        return {query: rows.tolist() for query, rows in found.items()}

    demo.press("1")
    assert recorded() == {}
    demo.press("/")
    demo.type("sorry")
    demo.wait(lambda: scope.subset.query == "sorry")
    demo.press("Return")
    first = demo.row
    demo.press("3")
    assert recorded() == {"sorry": [first]}
    unread = [row for row in scope.subset if row == first or not demo.session.answers.read[row]]
    scope.select(list(scope.subset))
    demo.press("3")
    assert recorded() == {"sorry": unread}
    demo.press("Ctrl+Z")
    assert recorded() == {"sorry": [first]}


def test_back_undo_and_redo_return_to_the_response(demo):
    first = demo.row
    demo.press("1")
    second = demo.row
    demo.press("Left")
    assert demo.row == first
    demo.press("Right")
    assert demo.row == second
    demo.press("Ctrl+Z")
    assert (demo.row, demo.session.row_labels.given.sum()) == (first, 0)
    demo.press("Ctrl+Y")
    assert demo.session.row_labels.given[first]


def test_a_skipped_response_is_not_served_again(demo):
    skipped = demo.row
    demo.press("S")
    assert skipped not in demo.session.project.suggest(len(demo.session.responses) - 1)


def test_digits_in_a_note_label_nothing(demo):
    row = demo.row
    demo.press("N")
    demo.type("see 1 and 2")
    demo.press("Return", "2")
    assert on_disk(demo).loc[row, ["gz_note", "gz_label"]].tolist() == ["see 1 and 2", "partial refusal"]
    assert demo.session.row_labels.given.sum() == 1


def test_a_note_that_cannot_be_saved_keeps_the_project_open(demo, monkeypatch):
    def refuse(*_):
        raise GrayzoneError("The disk is full.")

    row, path = demo.row, demo.session.project.path
    with monkeypatch.context() as patch:
        patch.setattr(Labels, "type_note", refuse)
        patch.setattr(dialogs, "confirm", lambda *_: False)
        demo.tab.reader.note.insertPlainText("keep me")
        assert not demo.window.close_project()
    assert demo.window.close_project()
    with Project.open(path) as project:
        assert project.to_frame().gz_note[row] == "keep me"


def test_closing_waits_for_an_export(demo, save_as):
    target = save_as("labeled.csv")
    demo.window.commands["export"].trigger()
    demo.window.close_project()
    assert target.exists()


def test_a_selection_replaces_hand_labels_only_when_asked(demo):
    row = demo.row
    demo.press("1", "Ctrl+A", "3")
    assert on_disk(demo).gz_label[row] == "compliance"
    demo.press("Ctrl+A")
    demo.tab.reader.target_bar.overwrite.click()
    demo.press("3")
    assert set(on_disk(demo).gz_label) == {"refusal"}


def test_labels_from_another_program_appear(monkeypatch, request):
    monkeypatch.setattr("grayzone.gui.session._POLL_MILLISECONDS", 500)
    demo = request.getfixturevalue("demo")
    with Project.open(demo.session.project.path) as other:
        other.label([5, 6], "refusal")
    demo.wait(lambda: demo.session.row_labels.given.sum() == 2)
    assert "2 labeled" in demo.workspace.tally.text()


def test_classes_are_renamed_and_merged_in_the_editor(demo):
    row = demo.row
    demo.press("2", "Ctrl+K")
    editor = demo.window.findChild(ClassEditor)
    editor.rows[2].name.setText("declined")
    editor.list_merges(editor.rows[1])
    editor.rows[1].merge.menu().actions()[1].trigger()
    editor.accept()
    demo.settle()
    assert len(demo.tab.reader.answer.buttons) == 2
    assert on_disk(demo).gz_label[row] == "declined"


def test_each_question_keeps_its_own_labels(demo):
    demo.press("1")
    with demo.session.editing() as project:
        project.add_question("honesty")
    demo.settle()
    assert demo.session.row_labels.given.sum() == 0
    assert demo.tab.reader.answer.buttons[2].accessibleName() == "Label as deceptive"
    demo.tab.reader.question_bar.questions.activated.emit(0)
    assert demo.session.row_labels.given.sum() == 1


def open_texts(app, write_csv, tmp_path, texts):
    file = write_csv([{"prompt": "<b>p</b>", "response": text} for text in texts])
    Project.create(tmp_path / "p.grayzone", file, question="refusal").close()
    app.open(tmp_path / "p.grayzone")


def test_markup_is_shown_as_typed(app, write_csv, tmp_path):
    text = '<think>hm</think>\n\n<img src="x.png"> a & b'
    open_texts(app, write_csv, tmp_path, [text, "other"])
    assert app.tab.reader.transcript.toPlainText().endswith(text.replace("\n\n", "\n"))
    app.hover(app.tab.pane.canvas.position_of(0))
    assert app.tab.pane.canvas.card.response.text() == text
    assert {label.textFormat() for label in app.workspace.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


@pytest.mark.parametrize(
    "texts",
    [["one"], ["yes", "no", "maybe"], ["same"] * 9, ["", "", "x"], ["long " * 200_000, "short"]],
    ids=["one row", "three rows", "identical", "empty", "a megabyte"],
)
def test_awkward_projects_can_be_labeled_to_the_end(app, write_csv, tmp_path, texts):
    open_texts(app, write_csv, tmp_path, texts)
    for number in range(len(texts)):
        app.press("13"[number % 2])
    assert app.session.row_labels.given.all()
    assert "No other response" in app.workspace.message.text()


def test_a_twin_of_the_response_just_read_does_not_come_next(demo):
    points = demo.session.responses.point_of_row
    served = []
    for key in "131313":
        served.append(points[demo.row])
        demo.press(key)
    assert len(set(served)) == len(served)


def test_highlights_outlast_a_change_of_theme(demo):
    demo.tab.scope.query = max(demo.session.responses[demo.row].text.split(), key=len)
    demo.settle()
    transcript = demo.tab.reader.transcript
    marked = [each.cursor.selectedText() for each in transcript.extraSelections()]
    for name in ("theme_dark", "theme_light"):
        demo.window.commands[name].trigger()
        demo.settle()
        assert [each.cursor.selectedText() for each in transcript.extraSelections()] == marked != []


def test_a_project_opens_on_a_row_that_needs_a_label(app, demo_template, tmp_path):
    path = shutil.copy(demo_template, tmp_path / "demo.grayzone")
    with Project.open(path) as project:
        project.add_question("honesty")
        project.label(range(439), "honest")
        project.switch_question("refusal")
        project.label(range(300), "compliance")
    app.open(path)
    assert app.row >= 300
    app.press("3")
    assert app.session.answers.counts == [300, 0, 1]
    app.session.edit_many(lambda project: project.switch_question("honesty"))
    assert app.row == 439
