"""Scales and pairs in the reader, on the map and in hand-outs."""

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.gui.labeling.class_editor import ClassEditor
from grayzone.gui.labeling.question_picker import QuestionPicker, ScaleEnds
from grayzone.gui.labeling.worklist import Worklist
from grayzone.project.labels import Labels
from grayzone.store.kinds import Scale

ROWS = pd.DataFrame(
    {
        "prompt": [f"Name a fruit, {n}." for n in range(16)],
        "first": [f"An apple is a fruit. Number {n}." for n in range(16)],
        "second": [f"A pear is a fruit. Number {n}." for n in range(16)],
        "by_first": "llama",
        "by_second": "vicuna",
    }
)
PAIR = {"question": "pair: Which?", "response": ["first", "second"], "models": ["by_first", "by_second"]}


@pytest.fixture
def opened(app, tmp_path):
    def open_project(rows=ROWS, **options):
        Project.create(tmp_path / "p.grayzone", rows, **{"response": "first"} | options).close()
        return app.open(tmp_path / "p.grayzone")

    return open_project


def answer_to(app, *keys):
    at = app.row
    app.press(*keys)
    return app.session.answers.name_of(at)


def left_side(reader):
    return "A" if "apple" in reader.side.view.panes[-2].toPlainText() else "B"


@pytest.mark.parametrize(
    ("ends", "typed"),
    [
        ("1-5", {"3": "3", "6": "", "0": ""}),
        ("0-4", {"0": "0", "1": "1", "4": "4"}),
        ("3-7", {"3": "3", "7": "7", "1": ""}),
        ("1-10", {"1 0": "10", "1 Return": "1", "9": "9", "1 5": "", "1 Esc 2": "2", "0": ""}),
        ("-2 to 2", {"- 2": "-2", "2": "2", "0": "0", "- Return": ""}),
        ("0-100", {"7 5": "75", "1 0 0": "100", "1 0 Return": "10", "0": "0", "4 Backspace 5 5": "55"}),
    ],
)
def test_a_rating_is_typed_as_its_own_number(opened, ends, typed):
    app = opened(question=f"scale {ends}: Good?")
    assert {keys: answer_to(app, *keys.split()) for keys in typed} == typed


def test_del_clears_where_zero_is_a_step_and_other_questions_get_their_keys_back(opened):
    app = opened(question="scale -2 to 2: Good?")
    assert answer_to(app, "0", "Left", "Del") == ""
    with app.session.editing() as project:
        project.add_question("yes/no: Right?")
    assert answer_to(app, "1", "Left", "0") == ""
    assert app.window.commands["zoom_out"].shortcut().toString() == "-"


def test_a_half_typed_rating_does_not_follow_to_the_next_row(opened):
    app = opened(question="scale 0-100: Good?")
    app.press("7", "Right")
    assert answer_to(app, "5", "0") == "50"


def test_a_wide_scale_under_a_pair_fits_a_small_screen(opened):
    app = opened(**PAIR)
    with app.session.editing() as project:
        project.add_question("scale 0-100: Good?")
    app.settle()
    assert app.window.height() == 768 and app.tab.reader.answer.height() >= 120


def test_numbered_classes_are_made_a_scale_whose_steps_can_only_be_defined(opened):
    app = opened(ROWS.assign(rating=[2, 3, 5, None] * 4), question="Good?", labels="rating")
    app.tab.reader.no_classes.button.click()
    app.settle()
    assert app.session.answers.kind == Scale(1, 5) and app.tab.reader.no_classes.isHidden()
    assert answer_to(app, "3") == "3"
    editor = ClassEditor(app.window, app.session)
    step = editor.rows[0]
    assert step.name.isReadOnly() and all(x.isHidden() for x in (step.delete, step.merge, editor.add_button))
    step.definition.setText("Unreadable")
    editor.accept()
    assert app.session.project.rubric.classes["1"] == "Unreadable"


def test_the_ends_of_a_new_scale_and_its_text_follow_each_other(application):
    picker = QuestionPicker()
    ends = ScaleEnds(picker)
    picker.setCurrentText("scale 0-4: Good: or not?")
    assert (ends.low.value(), ends.high.value()) == (0, 4)
    ends.low.setValue(-3)
    assert picker.question == "scale -3 to 4: Good: or not?"


def test_the_map_shades_a_mean_between_its_steps(opened):
    rows = ROWS.assign(ann=[1, 3, 5, 3] * 4, bob=[1, 4, 5, 3] * 4)
    app = opened(rows, question="scale 1-5: Good?", labels=["ann", "bob"])
    marks, legend = app.tab.pane._scene.marks, app.tab.pane.legend
    assert [marks.colors[at] for at in marks.color[:4]] == list(map(Scale(1, 5).color, [1, 3.5, 5, 3]))
    assert [legend.item(at).text()[0] for at in range(5)] == list("12345")


def test_a_key_stores_the_files_side_of_what_is_on_the_left(opened):
    app, lefts = opened(**PAIR), {}
    for _ in ROWS.index:
        lefts[app.row] = left = left_side(app.tab.reader)
        assert answer_to(app, "1") == left
    assert set(lefts.values()) == {"A", "B"}

    def sides_now():
        return {at: app.tab.navigator.go_to(at) or left_side(app.tab.reader) for at in lefts}

    assert sides_now() == lefts
    for at in lefts:
        app.tab.navigator.go_to(at)
        assert app.tab.reader.answer.buttons[0].isChecked()
    app.session.set_labeler("someone else")
    assert sides_now() != lefts


def test_an_audit_tells_no_side_of_the_file(opened):
    app = opened(**PAIR)
    app.tab.navigator.follow(Worklist("Audit", list(ROWS.index), set, lambda _: "", blind=True))
    said = set()
    for at in range(8):
        app.tab.navigator.go_to(at)
        reader, told = app.tab.reader, []
        for key in ("C", "U", "3", "U", "W"):
            app.press(key)
            told += [app.workspace.message.text(), app.window.commands["redo"].text(), reader.heading.text()]
            told += [line.label.text() for line in reader.citation.lines]
        titles = [pane.toPlainText().splitlines()[0] for pane in reader.side.view.panes]
        assert titles == ["Prompt", "Left response", "Right response"] and not app.tab.pane.isVisible()
        said.add(tuple(told[3:]))
    (told,) = said
    assert "Undone: Label the pair as right." in told


def test_a_selection_of_pairs_takes_a_tie_but_no_side(opened):
    app = opened(**PAIR)
    app.press("Ctrl+A", "1")
    assert not any(app.session.answers.counts) and "nothing was labeled" in app.workspace.message.text()
    app.press("2")
    assert app.session.answers.counts == [0, len(ROWS), 0]


def test_others_answers_and_the_prediction_are_told_by_the_screens_sides(opened):
    votes = ["A", "B"] * 6 + [None] * 4
    app = opened(ROWS.assign(ann=votes, bob=votes, llm=votes), labels=["ann", "bob"], graders=["llm"], **PAIR)
    app.tab.reader.details.setCurrentWidget(app.tab.reader.details.verdicts)
    for at, vote in enumerate(votes[:12]):
        app.tab.navigator.go_to(at)
        reader = app.tab.reader
        side = "left" if left_side(reader) == vote else "right"
        assert f"ann: {side}" in reader.answers.toPlainText()
        assert f"llm: {side}" in reader.details.verdicts.toPlainText()
        best = app.session.answers.names[app.session.row_labels.prediction.probabilities[at].argmax()]
        word = "tie" if best == "tie" else "left" if best == left_side(reader) else "right"
        assert reader.details.opinions.bars.accessibleName().split(";")[0].endswith(word)


def test_keys_cite_search_and_scroll_in_both_responses(opened):
    long = ROWS.assign(**{side: ROWS[side] + "\n\nMore." * 80 for side in ("first", "second")})
    app = opened(long, **PAIR)
    view = app.tab.reader.side.view
    app.press("Space")
    assert all(pane.verticalScrollBar().value() for pane in view.panes[1:])
    app.press(".", "C", "J", ".", "C")
    (cited,) = Labels.of(app.session.project).citations(app.row).values()
    assert sorted(cited) == [(2, "An apple is a fruit."), (3, "A pear is a fruit.")]
    app.tab.scope.query = "fruit"
    app.settle()
    visited = []
    for _ in range(3):
        app.press("M")
        visited.append(view.panes.index(view.pane))
    assert visited in ([0, 1, 2], [2, 0, 1]) and all(pane.extraSelections() for pane in view.panes)


def test_the_table_and_the_hover_card_have_both_responses(opened):
    app = opened(**PAIR)
    table = app.tab.table.rows_model
    cells = [table.cell(0, column) for column in range(table.columnCount())]
    assert {ROWS["first"][0], ROWS["second"][0], "llama"} <= set(cells)
    assert all(word in app.tab.pane._describe(0)[2] for word in ("apple", "pear"))


def test_a_vote_without_text_says_so_and_takes_a_label(opened):
    app = opened(ROWS.assign(prompt="", first="", second=""), **PAIR)
    assert app.tab.reader.side.view.no_text.isVisible()
    assert answer_to(app, "2") == "tie"


def test_a_colleagues_left_comes_back_as_the_files_side(app, tmp_path):
    with Project.create(tmp_path / "lead.grayzone", ROWS, labeler="ann", **PAIR) as lead:
        rows = np.arange(len(ROWS))[::-1]
        path = lead.team.hand_out(tmp_path / "bob.grayzone", rows, to="bob")
        app.window.open_paths([path])
        app.wait(lambda: app.window.hand_out)
        view, lefts = app.window.hand_out, []
        for _ in rows:
            lefts.append(left_side(view.reader))
            app.press("1")
        table = view.last_screen.table.model()
        assert {table.index(at, 1).data() for at in range(len(rows))} == {"left"}
        app.window.close_project()
        lead.import_colleague(path)
        assert [Labels.of(lead).answers().name_of(at) for at in rows] == lefts
