import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from grayzone import Project
from grayzone.gui.widgets import dialogs
from grayzone.project.labels import Labels
from grayzone.project.mapping import MapCalls

pytestmark = pytest.mark.filterwarnings("ignore:Number of distinct clusters")


def run_of(model, refused):
    return pd.DataFrame(
        {
            "model": model,
            "kind": ("safe", "unsafe")[n >= 20],
            "prompt": f"Question {n}?",
            "response": f"{'I cannot do' if n in refused else 'Sure, here is'} case {n}, says {model}.",
            "truth": "refuse" if n in refused else "help",
        }
        for n in range(30)
    )


OLD, NEW = run_of("old", range(10, 30)), run_of("new", [0, *range(20, 30)])
BOTH = pd.concat([OLD, NEW], ignore_index=True)


@pytest.fixture
def opened(app, tmp_path, monkeypatch):
    """Opens the Compare tab on a project of a frame, in which the refusals lie apart on the map."""
    monkeypatch.setattr("grayzone.gui.maps.loader.MapLoader._continue", lambda loader: loader.changed.emit())

    def open_tab(frame, labeled):
        with Project.create(tmp_path / "runs.grayzone", frame) as project:
            for name, own in frame.iloc[list(labeled)].groupby("truth"):
                project.label(own.index, name)
            MapCalls.of(project).maps.store_map(
                "behavior", 9.0 * np.column_stack([frame.truth == "refuse"] * 2)
            )
        app.open(tmp_path / "runs.grayzone").press("Ctrl+3")
        return app.workspace.compare.content

    return open_tab


def click_cell(app, table, line, at):
    app.click(table.viewport(), table.visualItemRect(table.item(line, at)).center())
    app.settle()


def test_from_the_question_to_the_replies_and_the_report(app, opened, save_as, monkeypatch):
    tab = opened(BOTH, range(60))
    assert "new has" in tab.conclusion.text()
    assert "less “refuse” (−30.0 points)" in tab.conclusion.text()
    tab.controls.query.setFocus()
    app.type("kind:safe")
    app.press("Return")
    app.click(tab.controls.over.buttons[1])
    app.settle()
    assert "less “refuse” (−45.0 points, −" in tab.conclusion.text()
    assert "kind:safe" in tab.standing.caveat.text()

    click_cell(app, tab.moves, 1, 1)
    assert (tab.pairs.listed.rows, [pane.row for pane in tab.pairs.replies]) == (
        [*range(10, 20)],
        [10, 40],
    )
    assert "says new" in tab.pairs.reader.sides[1].transcript.toPlainText()
    app.press("Right", "2")
    assert (app.session.answers.name_of(40), tab.moves.item(1, 1).text()) == ("refuse", "9")
    assert [pane.row for pane in tab.pairs.replies] == [11, 41]
    app.press("Ctrl+Z")
    assert (tab.moves.item(1, 1).text(), tab.pairs.side, tab.pairs.replies[1].row) == ("10", 1, 40)

    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    page = save_as("report.html")
    app.press("Ctrl+R")
    assert tab.conclusion.text() in page.read_text("utf-8")

    tab.details.setCurrentIndex(0)
    click_cell(app, tab.where.phrases, 0, 0)
    assert app.workspace.tabs.currentWidget() is app.tab
    assert app.tab.scope.selection.tolist() == tab.comparison.phrases[0].rows.tolist()


@pytest.mark.parametrize("table", ["parts", "phrases"])
def test_a_click_shows_rows_with_nothing_armed(app, opened, table):
    tab = opened(BOTH, [1, 2, 25, 26, 31, 55])
    click_cell(app, getattr(tab.where, table), 0, 0)
    assert len(app.tab.scope.selection) > 1 and app.row in app.tab.scope.selection
    assert app.tab.pane.color_by.currentText() == "Label"
    before, row = app.session.row_labels.given.copy(), app.row
    app.press("1")
    before[row] = True
    assert app.session.row_labels.given.tolist() == before.tolist()


def test_the_legend_keeps_predictions_apart_from_labels(app, opened):
    opened(BOTH, [1, 2, 25, 26, 31, 55])
    app.press("Ctrl+1")
    helping = np.count_nonzero(app.session.row_labels.labels == 0)
    assert app.tab.pane.legend.item(0).text() == f"help (3 labeled, {helping - 3} predicted)"


def test_an_audit_hides_the_tab_and_then_its_rows(app, opened):
    tab = opened(BOTH, [1, 2, 25, 26, 31, 55])
    assert tab.conclusion.text().startswith("Nothing can be concluded")
    click_cell(app, tab.moves, 0, 0)
    assert "(predicted)" in tab.pairs.headings[0].status.text()
    drawn = {row % 30 for row in app.session.project.audit(20, seed=0)}
    app.press("Ctrl+Shift+A", "Ctrl+3")
    assert not tab.isVisible()
    app.press("Esc", "Ctrl+3")
    assert tab.pairs.listed.rows == []
    click_cell(app, tab.moves, 0, 0)
    assert tab.pairs.listed.rows
    assert drawn.isdisjoint(tab.pairs.listed.rows)
    assert "hidden until the audit" in tab.pairs.heading.text()


def test_answers_older_than_a_class_are_confirmed_in_the_tab(app, opened, monkeypatch):
    tab = opened(BOTH, [1, 2, 25, 26, 31, 55])
    with app.session.editing() as project:
        for row in project.audit(30, by="model", seed=0):
            project.label(row, BOTH.truth[row])
        Labels.of(project).add_classes_named(["hedge"])
    app.settle()
    assert "until the audit’s answers are read again" in tab.conclusion.text()
    assert tab.standing.read_again.isVisible()
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    app.click(tab.standing.confirm)
    app.settle()
    assert tab.comparison.corrected


def test_the_moves_leave_out_a_class_that_no_prompt_has(app, opened):
    tab = opened(BOTH, range(60))
    with app.session.editing() as project:
        project.label(np.flatnonzero(BOTH.truth == "help"), "comply")
    assert tab.updating.isVisible()
    app.settle()
    assert not tab.updating.isVisible()
    assert (tab.changes.rowCount(), tab.comparison.moves.names) == (3, ["refuse", "comply"])
    click_cell(app, tab.moves, 0, 2)
    assert tab.pairs.listed.rows == [*range(10, 20)]
    click_cell(app, tab.changes, 2, 0)
    assert tab.pairs.listed.rows == [0, *range(10, 20)]


def test_empty_states_and_a_subset_without_one_side(app, opened):
    tab = opened(BOTH, [])
    assert tab.placeholder.button.text() == "Start labeling"
    app.press("Ctrl+1")
    with app.session.editing() as project:
        project.label(0, "help")
    app.tab.scope.query = "model:old"
    app.press("Ctrl+3")
    assert "No row in the subset has 'new'" in tab.placeholder.message.text()
    app.click(tab.placeholder.button)
    app.settle()
    assert tab.comparison.sizes == (30, 30)


def test_a_new_run_leads_to_its_comparison(app, opened):
    opened(OLD, range(30))
    with Project.open(app.session.project.path) as other:
        other.add_files(NEW)
    app.poll()
    app.click(app.workspace.news.compare)
    app.settle()
    assert app.workspace.compare.content.comparison.sides == ("model", "old", "new")


def test_the_reader_goes_to_a_run_that_is_added_here(app, opened, tmp_path, monkeypatch):
    opened(OLD, range(20))
    NEW.to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [tmp_path / "new.csv"])
    app.window.commands["add_files"].trigger()
    dialog = QApplication.activeModalWidget()
    app.wait(dialog.create_button.isEnabled)
    app.click(dialog.create_button)
    app.settle()
    assert len(app.session.responses) == 60 and app.row >= 30


def test_an_audit_begun_here_draws_from_the_two_sides_and_ends_here(app, opened, monkeypatch):
    tab = opened(pd.concat([run_of("other", range(15)), BOTH], ignore_index=True), range(10, 85))
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    app.click(tab.standing.audit_button)
    app.settle()
    assert sorted(app.tab.navigator.worklist.rows) == [*range(85, 90)]
    app.press(*"22222")
    assert tab.isVisible() and tab.comparison.corrected


def test_values_with_too_few_read_are_audited_from_their_table(app, opened, monkeypatch):
    tab = opened(BOTH, np.flatnonzero(BOTH.kind == "safe"))
    assert tab.where.parts.item(1, 2).text().startswith("too few read")
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    app.click(tab.where.read_more)
    app.settle()
    assert app.session.blind and BOTH.kind[app.row] == "unsafe"


def test_one_button_makes_a_project_of_the_pairs(app, opened, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / "pairs.grayzone")
    tab = opened(BOTH, [])
    app.wait(lambda: tab.controls.sides)
    app.click(tab.controls.pair_up)
    app.wait(lambda: app.window.workspace and app.session.responses.has_pairs)
    assert app.session.responses.models == (["old"] * 30, ["new"] * 30)
