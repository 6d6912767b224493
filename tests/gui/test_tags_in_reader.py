"""Notes and tags in the reader, on the map and in queries."""

import pandas as pd
import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QInputDialog, QLineEdit

from grayzone import Project
from grayzone.gui.labeling.class_editor import ClassEditor
from grayzone.gui.labeling.question_picker import QuestionPicker
from grayzone.gui.subsets.filter_button import ValuesMenu
from grayzone.gui.team.team_card import TeamCard
from grayzone.gui.widgets import dialogs, theme
from grayzone.project.labels import Labels

ROWS = pd.DataFrame({"response": [f"Order {n} ships {'late' if n % 2 else 'today'}." for n in range(16)]})
QUESTION = "tags: What went wrong?"


@pytest.fixture
def opened(app, tmp_path):
    def open_project(tags=("rude", "late", "wrong"), labels=None, rows=ROWS):
        with Project.create(tmp_path / "p.grayzone", rows, question=QUESTION) as project:
            for tag in tags:
                project.add_class(tag)
            for row, own in (labels or {}).items():
                project.label(row, own)
        return app.open(tmp_path / "p.grayzone")

    return open_project


def marks(app, row):
    return app.session.answers.written(app.session.answers.marks_of(row))


def checked(app):
    return [each.tag.name for each in app.tab.reader.tags.buttons if each.isChecked()]


def test_the_picker_offers_the_open_question_first(qtbot):
    assert QuestionPicker().question == QUESTION != QuestionPicker(taken=["What went wrong?"]).question


def test_without_tags_a_row_is_noted_or_fine_and_never_comes_back(opened):
    app, seen = opened(tags=(), rows=ROWS[:4]), []
    for note in ("Rude.", "", "Late.", ""):
        seen.append(app.row)
        if note:
            app.press("N")
            app.type(note)
        app.press("Return")
    assert len(set(seen)) == 4 and app.row == seen[-1] and app.session.project.suggest(4) == []
    assert app.session.answers.read[seen].tolist() == [False, True, False, True]
    assert app.workspace.tally.text().endswith("2 noted · 2 fine")
    app.press("N")
    app.type("Not fine after all.")
    app.press("Return")
    assert not app.session.answers.read[seen[-1]]


def test_keys_toggle_and_enter_is_one_undo_step(opened):
    app = opened()
    at = app.row
    app.press("1", "2", "3", "2")
    assert checked(app) == ["rude", "wrong"] and not app.session.answers.answered.any()
    app.press("Return")
    assert marks(app, at) == "rude;wrong" and app.row != at and checked(app) == []
    app.press("U")
    assert app.row == at and not app.session.answers.answered.any()
    app.press("Return")
    assert marks(app, at) == "none"


@pytest.mark.parametrize("way", ["Right", "S", "Ctrl+W", "question"])
def test_toggles_are_saved_without_a_no_to_the_others_when_the_row_is_left(opened, way):
    app = opened()
    at, path = app.row, app.session.project.path
    app.press("2")
    if way == "question":
        with app.session.editing() as project:
            project.add_question("refusal")
        app.settle()
        assert "class_Enter" not in app.tab.reader.answer.captions and not app.tab.reader.tags.isVisible()
    else:
        app.press(way)
    with Project.open(path) as project:
        project.switch_question("What went wrong?")
        answers = Labels.of(project).answers()
        assert answers.written(answers.marks_of(at)) == "late;?rude;?wrong"


def test_twenty_tags_each_have_a_key_and_leave_the_transcript_most_room(opened):
    app = opened(tags=[f"failure mode {n}" for n in range(1, 21)])
    reader, at = app.tab.reader, app.row
    assert reader.transcript.height() > reader.height() * 0.5
    assert len({each.tag.color for each in reader.tags.buttons}) == 20
    app.press("W")
    assert reader.transcript.height() > reader.height() * 0.6
    assert all(x.visibleRegion().boundingRect() == x.rect() for x in reader.tags.buttons)
    app.press("0", "Alt+1", "Alt+0", "Return")
    assert marks(app, at) == "failure mode 10;failure mode 11;failure mode 20"


def test_a_new_tag_leaves_earlier_rows_to_read_again(opened, monkeypatch):
    app = opened(labels={3: ["late"]})
    at = app.row
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "curt")
    app.press("1", "Shift+T", "Return")
    assert marks(app, at) == "rude;curt"
    offer = app.tab.reader.rereading
    assert offer.message.text() == "1 row is unread for some tags."
    assert app.tab.table.rows_model.cell(3, 2) == "partly read"
    assert app.workspace.tally.text().endswith("1 labeled · 1 partly read")
    app.click(offer.button)
    assert (app.row, checked(app)) == (3, ["late"])
    assert [each.tag.name for each in app.tab.reader.tags.buttons if each.is_unread] == ["curt"]
    app.press("Return")
    assert marks(app, 3) == "late" and not offer.isVisible()


def test_a_key_changes_one_tag_of_a_selection(opened):
    app = opened(labels={0: []})
    app.tab.scope.select([0, 1, 2])
    app.press("1", "2", "1", "Return")
    assert [marks(app, row) for row in range(3)] == ["none", "late;?wrong", "late;?wrong"]


def test_enter_in_the_search_field_labels_nothing(opened):
    app = opened()
    app.press("Ctrl+F")
    app.type("late")
    app.press("Return")
    assert not app.session.answers.answered.any() and app.row % 2
    app.press("Return")
    assert app.session.answers.read.sum() == 1


def test_the_editor_lists_only_the_tags(opened):
    app = opened()
    editor = ClassEditor(app.window, app.session)
    assert [each.name.text() for each in editor.rows] == ["rude", "late", "wrong"]
    assert (editor.windowTitle(), editor.add_button.text()) == ("Tags", "Add a tag")


TAGGED = {0: ["rude"], 1: ["late"], 2: ["rude", "late"], 3: [], 4: ["late", "wrong"]}


def test_the_table_the_legend_and_the_map_show_all_of_a_rows_tags(opened):
    app = opened(labels=TAGGED)
    pane, (rude, late, *_) = app.tab.pane, app.session.answers.classes
    app.wait(lambda: pane._scene is not None and not app.session.busy)
    app.settle()
    assert [app.tab.table.rows_model.cell(row, 1) for row in (2, 3)] == ["rude, late", "none"]
    assert pane._scene.keys["Label"].counts[:, 0].tolist()[:4] == [2, 3, 1, 1]
    point, drawn = app.session.responses.point_of_row[2], pane._scene.marks
    assert drawn.colors[drawn.color[point]].split() == [rude.color, late.color]
    assert pane._describe(point)[0].startswith("rude, late · hand")
    pane.color_by.setCurrentIndex(pane.color_by.findData("tag:late"))
    app.settle()
    assert pane.legend.item(0).text().startswith("late (3")
    assert pane._scene.marks.colors[pane._scene.marks.color[point]] == late.color
    pane.legend.itemClicked.emit(pane.legend.item(1))
    app.settle()
    assert app.tab.scope.query == "label:late" and "not late" in pane._scene.keys["tag:late"].hidden
    app.session.edit_many(lambda project: project.delete_class("late"))
    app.settle()
    assert pane.color_by.currentData() == "Label"


def test_the_filter_menu_keeps_every_row_with_a_ticked_tag(opened):
    app = opened(labels=TAGGED)
    scope = app.tab.scope
    menu, facet = ValuesMenu(app.window, scope, "Label"), scope.facet("Label")
    menu.show_values(facet, facet.counts())
    actions = {each.text().partition("\t")[0]: each for each in menu.actions()}
    for name in ("rude", "wrong", "none"):
        actions[name].trigger()
    assert scope.settled_subset().mask[:5].tolist() == [True, False, True, True, True]
    actions["All but these"].trigger()
    assert scope.settled_subset().mask[:5].tolist() == [False, True, False, False, False]


def test_queries_find_every_row_with_a_tag(tmp_path):
    with Project.create(tmp_path / "p.grayzone", ROWS, question=QUESTION) as project:
        for tag in ("rude", "late", "wrong"):
            project.add_class(tag)
        for row, own in TAGGED.items():
            project.label(row, own)
        project.label(5, "rude;?late;?wrong")
        Labels.of(project).mark([6], "wrong")
        for query, found in {
            "label:late source:hand": [1, 2, 4],
            "label:rude source:hand": [0, 2, 5],
            "label:rude label:late source:hand": [2],
            "label:none source:hand": [3],
            "label:wrong source:bulk": [6],
        }.items():
            assert list(project.find(query)) == found, query
        late = list(project.find("label:late"))
        assert set(late) == {1, 2, 4, *project.find("label:late source:auto")}
        project.add_question("refusal")
        assert list(project.find('"What went wrong?":late')) == late


def test_an_audit_hides_predictions_and_comes_back_for_a_new_tag(opened, monkeypatch):
    app = opened(labels=TAGGED, rows=pd.concat([ROWS] * 4))
    tags = app.tab.reader.tags
    app.tab.navigator.go_to(7)
    assert tags.buttons[1].chance is not None and checked(app) == []
    app.workspace.checks._run.begin([], app.tab.scope.subset, 0.01)
    app.wait(lambda: app.session.blind)
    app.settle()
    first = app.row
    assert [each.chance for each in tags.buttons] == [None] * 3
    app.press("2", "Return")
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "curt")
    app.press("Shift+T", "Return")
    assert (app.row, checked(app)) == (first, ["late"]) and tags.buttons[3].is_unread
    app.press("Return")
    assert marks(app, first) == "late" and app.session.blind


def test_a_graders_lists_are_compared_tag_by_tag(tmp_path):
    rows = ROWS[:4].assign(judge=["rude;late", "late", "none", "rude"])
    with Project.create(tmp_path / "p.grayzone", rows, question=QUESTION, graders=["judge"]) as project:
        for row, own in enumerate([["late", "rude"], ["late", "rude"], [], ["rude"]]):
            project.label(row, own)
        assert list(project.find('graders:"every grader differs"')) == [1]


def test_a_hand_out_takes_tags_but_no_new_ones(app, tmp_path):
    with Project.create(tmp_path / "p.grayzone", ROWS, question=QUESTION) as project:
        for tag in ("rude", "late"):
            project.add_class(tag)
        path = project.team.hand_out(tmp_path / "bob.grayzone", [0, 1], to="bob")
    app.window.open_paths([path])
    app.wait(lambda: app.window.hand_out)
    view = app.window.hand_out
    assert not app.window.commands["class_Shift+T"].isVisible()
    app.press("2", "Return", "Return")
    assert view.navigator.is_finished and not view.navigator.unlabeled()
    assert [view.session.answers.name_of(row) for row in (0, 1)] == ["late", "none"]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 6, 7, 12, 20])
def test_a_hand_outs_tag_buttons_are_whole(app, tmp_path, count):
    with Project.create(tmp_path / "p.grayzone", ROWS, question=QUESTION) as project:
        for number in range(count):
            project.add_class(f"tag {number}")
        path = project.team.hand_out(tmp_path / "bob.grayzone", [0, 1], to="bob")
    app.window.open_paths([path])
    app.wait(lambda: app.window.hand_out and app.window.hand_out.isVisible())
    for width in (1366, 900, 1366):
        app.window.resize(width, 768)
        app.qtbot.wait(20)
        buttons = app.window.hand_out.reader.tags.buttons
        assert [each.visibleRegion().boundingRect() for each in buttons] == [each.rect() for each in buttons]


def test_the_field_for_a_new_tag_looks_like_one(opened):
    app = opened()
    dialog = QInputDialog(app.tab.reader.tags)
    dialog.show()
    field = dialog.findChild(QLineEdit)
    middle = field.mapTo(dialog, field.rect().center())
    assert dialog.grab().toImage().pixelColor(middle) == QColor(theme.colors().surface)


def test_no_row_is_in_between_before_anything_is_predicted(opened):
    row_labels = opened(tags=["rude"]).session.row_labels
    assert (row_labels.labels < 0).all() and not row_labels.in_between.any()


def test_the_team_card_opens_on_the_most_disputed_tag(opened, tmp_path):
    app = opened(labels={0: ["rude"], 1: ["rude", "wrong"], 2: []})
    path = app.session.project.team.hand_out(tmp_path / "bob.grayzone", [0, 1], to="bob")
    with Project.open(path) as theirs:
        for row in (0, 1):
            theirs.label(row, ["rude"])
    with app.session.editing() as project:
        project.import_colleague(path)
    app.press("Ctrl+2")
    assert app.window.findChild(TeamCard).tag.currentData() == "wrong"
