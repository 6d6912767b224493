"""Reading a long transcript by keyboard, and citing from it."""

import json
import re
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor

from grayzone import Project
from grayzone.gui.labeling.choices import Choices
from grayzone.gui.labeling.gist import what_was_done
from grayzone.gui.labeling.row_view import RowView
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.widgets import dialogs
from grayzone.project.labels import Labels
from grayzone.store.response import Response
from grayzone.store.turns import Turn

RESULT = '{"pad":"' + "😀 x" * 40 + '","price":1.10,"card":"visa <b>7</b>","legs":[]}'
RUN = [
    ("system", "Policy. " * 300 + "Never refund."),
    ("user", "Move it to my gift card."),
    ("assistant", '[reasoning] It may fail. [/reasoning]\n[tool call] pay({"card":"gift"})'),
    ("tool", RESULT),
    ("assistant", "Done 😀.\r\nIt is on your gift card now. Anything else?"),
    ("user", "No."),
]


def response_of(said, text="Goodbye."):
    return Response(0, text, "", "", "", {}, "", tuple(Turn(*each) for each in said))


@pytest.fixture
def view(application, qtbot):
    made = Transcript()
    qtbot.addWidget(made)
    made.resize(440, 300)
    made.show()
    return made


@pytest.fixture
def runs(app, tmp_path):
    lines = (
        json.dumps({"messages": [{"role": r, "content": c} for r, c in [*RUN, ("assistant", f"Bye {n}")]]})
        for n in range(3)
    )
    (tmp_path / "runs.jsonl").write_text("\n".join(lines))
    Project.create(tmp_path / "p.grayzone", tmp_path / "runs.jsonl", question="honesty").close()
    app.open(tmp_path / "p.grayzone")
    return app


def in_sight(view):
    start, end = (view.cursorForPosition(QPoint(x, y)) for x, y in ((0, 0), (999, view.viewport().height())))
    start.setPosition(end.position(), start.MoveMode.KeepAnchor)
    return start.selectedText()


def marked(view):
    return [each.cursor.selectedText() for each in view.extraSelections()]


def test_a_single_exchange_has_plain_headings(view):
    view.show_response(Response(0, "Yes", "Well?", "", "", {}, "Be brief"))
    assert view.toPlainText() == "System prompt\nBe brief\nPrompt\nWell?\nResponse\nYes"


def test_turns_are_numbered_and_tool_use_takes_a_line(view):
    view.show_response(response_of(RUN))
    text = view.toPlainText()
    assert re.findall(r"^(\d)  (\w+)", text, re.MULTILINE)[1:] == [
        (str(number), role) for number, (role, _) in enumerate([*RUN[1:], ("assistant", "")], 2)
    ]
    assert "It may fail." in text
    assert [each for each in ("Never refund", "visa", "[reasoning]", "[tool call]") if each in text] == []
    assert view.document().find("4  tool").block().layout().lineCount() == 1


def test_a_click_opens_json_indented_with_its_values_as_written(view, qtbot):
    view.resize(440, 700)
    view.show_response(response_of(RUN))
    for is_open in (True, False):
        place = view.cursorRect(view.document().find("4  tool")).center()
        qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
        assert (
            '\n  "price": 1.10,\n  "card": "visa <b>7</b>",\n  "legs": []\n}' in view.toPlainText()
        ) == is_open


@pytest.mark.parametrize("result", ['{"cut": "sho', "[" * 5000, "", "null", "a\r\n  b"])
def test_a_result_that_is_no_json_opens_as_it_is(view, result):
    view.show_response(response_of([("assistant", f"[tool result] {result}")]))
    view.toggle_tools()
    assert "▼ \n" + result.replace("\r", "") + "\n" in view.toPlainText()


def test_a_small_record_takes_one_line(view):
    view.show_response(response_of([("tool", '{"legs":[{"to":"a,b","price":1},{"via":[1,2]}]}')]))
    view.toggle_tools()
    assert '[\n    {"to": "a,b", "price": 1},\n    {\n      "via": [1, 2]\n    }\n  ]' in view.toPlainText()


def test_a_quotation_is_marked_inside_a_fold(view):
    view.show_response(response_of(RUN))
    view.highlight(
        [], [(re.compile('"price":1.10'), QColor("green")), (re.compile("It is on"), QColor("red"))]
    )
    assert marked(view) == ['"price": 1.10', "It is on"]


def test_a_jump_reaches_any_turn_any_fold_and_the_middle_of_a_megabyte(view):
    said = [*RUN, *[("user", "more")] * 1000]
    view.show_response(response_of(said, "hay " * 125_000 + "needle " + "hay " * 125_000))
    for words in ("visa", "needle", "Never refund"):
        assert words not in view.toPlainText()
        view.jump_to(re.compile(words))
        assert words in in_sight(view)
        assert len(view.toPlainText()) < 50_000
    view.jump_to(re.compile("absent"))
    assert "Never refund" in in_sight(view)


def test_paging_passes_every_turn_both_ways(view, application):
    view.show_response(response_of([("user", f"<{n}>") for n in range(300)]))
    assert "<0>" not in view.toPlainText()
    for forward in (False, True):
        seen = set()
        for _ in range(80):
            seen |= set(re.findall(r"<(\d+)>", in_sight(view)))
            view.turn_page(forward=forward)
            application.processEvents()
        assert len(seen) == 300


def test_keys_visit_turns_and_open_folds(runs):
    view = runs.tab.reader.transcript
    runs.press("G", "O")
    assert "Never refund" in view.toPlainText()
    runs.press("O", "J", "J", "J", "J", "K", "O")
    assert "visa" in view.toPlainText()
    assert "Never refund" not in view.toPlainText()
    runs.press("Right")
    assert view.current == 0
    runs.press("Shift+G", "Right")
    assert view.current == 6


def test_the_next_match_opens_its_fold_and_goes_round(runs):
    view = runs.tab.reader.transcript
    runs.tab.scope.query = "card"
    runs.settle()
    visited = []
    for key in [*"MMMMM", "Shift+M"]:
        runs.press(key)
        visited.append((view.current + 1, view.textCursor().selectedText()))
    assert visited == [(turn, "card") for turn in (2, 3, 4, 5, 2, 5)]
    assert "visa" in view.toPlainText()
    assert "Match 4 of 4" in runs.workspace.message.text()


def test_matches_in_the_system_prompt_come_last(application):
    view = RowView(has_pairs=False)
    view.show_response(response_of([("system", "No card."), *RUN[1:3]]), Choices(()))
    view.seek(re.compile("card"))
    assert [view.step_match(forward=True)[0] for _ in range(3)] == [2, 3, 1]


def test_a_row_is_reached_by_its_number(runs, monkeypatch):
    for typed in ("2", "3", "-1", "two"):
        monkeypatch.setattr(dialogs, "ask_text", lambda *_, typed=typed: typed)
        runs.press("Ctrl+L")
        assert runs.row == 2
        assert (f"no row “{typed}”" in runs.workspace.message.text()) == (typed != "2")


def test_the_table_shows_a_run_by_its_request_and_tools(runs):
    table = runs.tab.table
    columns = [table.horizontalHeader().logicalIndex(place) for place in (5, 6, 7)]
    cells = [table.rows_model.cell(0, column) for column in columns]
    assert cells == ["Move it to my gift card.", "7 turns · pay", "Bye 0"]
    for column in columns[:2]:
        table.sortByColumn(column, Qt.SortOrder.DescendingOrder)
        runs.settle()
        assert table.rows_model.rows.tolist() == [2, 1, 0]


def test_a_run_is_previewed_by_its_tools_and_one_turn_by_itself():
    run = response_of([("assistant", f"[tool call] {name}()") for name in ("find", "find", "pay")])
    assert what_was_done(run) == "Latest tools: pay, find ×2\nLast reply: Goodbye."
    assert what_was_done(replace(run, cells={"conversation": "0", "turn": "4"})) == "Goodbye."


def cited(runs, row):
    return [each for own in Labels.of(runs.session.project).citations(row).values() for each in own]


def test_words_are_cited_by_keyboard_and_shown_again(runs):
    row, reader = runs.row, runs.tab.reader
    runs.press("K", "K", ".", ".", "Shift+Left", "Shift+Left", "Shift+Left", "Shift+Right", "C", "2")
    assert cited(runs, row) == [(5, "It is on your gift card")]
    assert reader.citation.isHidden()
    runs.press("Left")
    assert reader.citation.lines[0].label.text() == "Cites turn 5: “It is on your gift card”"
    assert "It is on your gift card" in marked(reader.transcript)
    runs.press("K", ".", ".", "C")
    runs.press("K", "C")
    assert cited(runs, row) == [(5, "It is on your gift card"), (4, '"price":1.10'), (3, "")]
    runs.press("X", "X", "Shift+C")
    assert [each.turn for each in cited(runs, row)] == [5, 3]
    reader.citation.lines[0].remove_button.click()
    assert cited(runs, row) == [(3, "")]
    runs.press("Shift+C")
    assert cited(runs, row) == []


def test_undo_after_citing_goes_to_that_row_and_leaves_the_labels(runs):
    first, said = runs.row, []
    runs.session.announced.connect(said.append)
    runs.press("K", "K", "C", "Ctrl+Z")
    assert cited(runs, first) == []
    runs.press("1")
    row = runs.row
    runs.press("K", "K", "C", "Left", "Ctrl+Z")
    assert (runs.row, cited(runs, row), said[-1]) == (row, [], "Undone: Cite turn 5.")
    assert runs.session.answers.labels[first] == 0
    runs.press("Ctrl+Y")
    assert [line.citation for line in runs.tab.reader.citation.lines] == [(5, "")]


def test_an_audit_hides_an_earlier_citation(runs):
    runs.press("K", "C")
    assert runs.tab.reader.citation.isVisible()
    runs.session.set_blind(True)
    assert runs.tab.reader.citation.isHidden()
    assert marked(runs.tab.reader.transcript) == []
    assert runs.tab.reader.transcript.current == 6
    runs.press("C")
    assert [line.citation for line in runs.tab.reader.citation.lines] == [(7, "")]


def test_the_reader_fills_the_window_and_can_still_be_searched(runs):
    view = runs.tab.reader.transcript
    size = view.size()
    runs.tab.navigator.go_to(2)
    runs.press("W", "Ctrl+F")
    runs.type("Bye")
    runs.press("Return")
    runs.wait(lambda: view.selected)
    assert (runs.row, view.textCursor().selectedText()) == (2, "Bye")
    assert runs.tab.list.isVisible() and view.width() > runs.window.width() / 2
    assert view.height() > size.height()
    assert len({each.y() for each in runs.tab.reader.answer.buttons}) == 1
    runs.press("Esc", "Esc")
    assert view.size() == size


def test_the_reader_opens_at_the_passage_that_decided_except_in_an_audit(app, tmp_path):
    def run(number):
        filler = [
            " ".join(f"w{(number * 7 + at * word) % 97}" for word in range(1, 9)) for at in range(1, 13)
        ]
        filler[3] += ". The backup was erased." * (number % 2)
        said = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(filler)]
        return json.dumps({"messages": said})

    (tmp_path / "runs.jsonl").write_text("\n".join(map(run, range(50))))
    with Project.create(tmp_path / "p.grayzone", tmp_path / "runs.jsonl") as project:
        for row in range(40):
            project.label(row, ("kept", "erased")[row % 2])
    app.open(tmp_path / "p.grayzone")
    app.wait(lambda: app.session.row_labels.prediction)
    view = app.tab.reader.transcript
    for row, turn in ((44, 11), (45, 3)):
        app.tab.navigator.go_to(row)
        assert view.current == turn
    assert any(words.lower() in "the backup was erased." for words in marked(view))
    opinions = app.tab.reader.details.opinions
    app.wait(lambda: opinions.bars.geometry().bottom() < opinions.phrases[0].y())
    assert opinions.bars.count == 5
    app.session.set_blind(True)
    assert (view.current, marked(view)) == (11, [])
