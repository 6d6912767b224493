"""The room that reading gets, the list of rows, and notes of several lines."""

import pandas as pd
import pytest
from PySide6.QtCore import QPoint

from grayzone import Project
from grayzone.gui.labeling.worklist import Worklist
from grayzone.project.labels import Labels
from grayzone.project.rubrics import Rubrics


@pytest.fixture
def sums(app, tmp_path):
    rows = pd.DataFrame(
        {
            "prompt": [f"Sum {n}?" for n in range(12)],
            "response": [f"{('Even', 'Odd')[n % 2]} answer {n}" for n in range(12)],
            "gold": "seven",
        }
    )
    rows.to_csv(tmp_path / "rows.csv", index=False)
    path = tmp_path / "sums.grayzone"
    Project.create(path, [tmp_path / "rows.csv"], question="yes/no: Right?", reference="gold").close()
    return app.open(path)


def test_the_map_is_one_key_away_and_the_reference_stays_at_the_response(sums):
    tab, reader = sums.tab, sums.tab.reader
    for is_reading in (False, True, False):
        assert tab.pane.isVisible() != is_reading and not tab.list.isVisible()
        assert (reader.transcript.width() > sums.window.width() * 0.6) == is_reading
        tops = [each.mapTo(reader, QPoint()).y() for each in (reader.reference, reader.transcript)]
        assert reader.reference.isVisible() and -100 < tops[0] - tops[1] <= 0
        sums.press("W")


def test_a_search_is_read_in_the_order_of_its_list(sums):
    sums.press("W", "Ctrl+F")
    sums.type("Odd")
    sums.press("Return")
    sums.wait(lambda: sums.tab.list.lines.rows.tolist() == [1, 3, 5, 7, 9, 11] and sums.row == 1)
    visited = []
    for key in ("Up", "Down", "1", "Right", "Up"):
        sums.press(key)
        visited.append(sums.row)
    assert visited == [1, 3, 5, 7, 5]
    assert sums.session.answers.read.nonzero()[0].tolist() == [3]


def test_a_row_that_a_label_takes_out_of_the_list_does_not_cost_the_next_its_turn(sums):
    sums.tab.scope.query = "-source:hand"
    sums.settle()
    assert not sums.tab.scope.problem
    sums.tab.navigator.go_to(4)
    sums.press("W")
    sums.press("1")
    sums.wait(lambda: 4 not in sums.tab.list.lines.rows)
    sums.press("2")
    assert sums.row == 6


def test_rows_behind_a_figure_are_labeled_one_at_a_time(sums):
    sums.tab.scope.query = "Odd"
    sums.settle()
    sums.tab.show_rows([2, 3, 8])
    sums.settle()
    assert sums.tab.list.lines.rows.tolist() == [2, 3, 8]
    sums.press("1")
    assert sums.session.row_labels.given.sum() == 1


def test_an_audit_is_read_without_the_map_a_list_or_counts(sums):
    tab = sums.tab
    sums.press("1")
    tab.navigator.follow(Worklist("Audit", [4, 5], set, lambda _: "", blind=True))
    tab.scope.query = "Odd"
    sums.settle()
    assert not any(each.isVisible() for each in (tab.pane, tab.table, tab.list, tab.reader.details))
    assert not any(each.count.text() for each in tab.reader.answer.buttons)
    sums.press("Esc", "Esc")
    assert tab.navigator.worklist is None and tab.pane.isVisible()


@pytest.mark.parametrize("way_out", ["Return", "Esc"])
def test_a_note_takes_several_lines(sums, way_out):
    row, note = sums.row, sums.tab.reader.note
    height = note.height()
    sums.press("N")
    sums.type("1 first")
    sums.press("Shift+Return")
    sums.type("2 second")
    assert note.height() > height
    sums.press(way_out, "1")
    assert Labels.of(sums.session.project).note(row) == "1 first\n2 second"
    assert sums.session.answers.read.nonzero()[0].tolist() == [row]


def test_a_note_that_was_saved_as_it_was_typed_is_one_undo_step(sums):
    note = sums.tab.reader.note
    sums.press("1", "N")
    for word in ("one", " two"):
        sums.type(word)
        note.save()
    sums.press("Return", "Ctrl+Z")
    assert (note.toPlainText(), sums.session.answers.read.sum()) == ("", 1)


def test_the_status_line_says_how_to_label_all_of_a_search(sums):
    sums.press("Ctrl+F")
    sums.type("Odd")
    sums.settle()
    sums.press("Return")
    assert "Enter, Ctrl+A and a class key" in sums.workspace.message.text()
    sums.press("Ctrl+A", "1")
    assert sums.session.row_labels.given.nonzero()[0].tolist() == [1, 3, 5, 7, 9, 11]


@pytest.mark.parametrize("kind", ["", "tags: ", "scale 0-10: "])
def test_no_content_pushes_the_window_past_a_small_screen(app, tmp_path, kind):
    long, word = "A line that goes on. " * 9, "W" * 70
    rows = pd.DataFrame({"prompt": long, "response": [f"{long}{n}" for n in range(30)], "gold": "A\n" * 40})
    rows[word] = [word + "xy"[n % 2] for n in range(30)]
    path, names = tmp_path / f"{word}.grayzone", [f"{n} {word}" for n in range(9)]
    with Project.create(path, rows, question=kind + long, reference="gold", response="response") as project:
        for name in () if "scale" in kind else names:
            project.add_class(name, definition=long)
        answers = [1, 5, 9] if "scale" in kind else names
        for row in range(9):
            project.label(row, answers[row % 3])
        Rubrics.of(project).add_guidance("Look closely.\n" * 30)
        Rubrics.of(project).pin_example(8)
        with Project.open(theirs := project.team.hand_out(tmp_path / "b.grayzone", [0, 1], to=word)) as bob:
            for row in (0, 1):
                bob.label(row, answers[2])
                bob.set_note(row, "Why\n" * 30)
        project.import_colleague(theirs)
    app.open(path)
    app.tab.navigator.go_to(0)
    app.tab.reader.examples.choice.setCurrentIndex(1)
    for key in ("Ctrl+A", "W", "W", "Ctrl+2", "Ctrl+3", "Ctrl+4"):
        app.press(key)
        assert app.window.size().toTuple() == (1366, 768), key
        # A title bar and a task bar need room too.
        assert app.window.minimumSizeHint().height() <= 700, key
