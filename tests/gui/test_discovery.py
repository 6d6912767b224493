import numpy as np

from grayzone.gui.labeling.question_picker import QuestionPicker
from grayzone.gui.widgets import dialogs


def line(table, at):
    return [table.item(at, column).text() for column in range(3)]


def test_a_selection_is_summed_up_except_in_an_audit(demo):
    panel, scope = demo.tab.contrast, demo.tab.scope
    assert not panel.isVisible()
    refusals = np.flatnonzero(np.array(demo.session.responses.column("written_as")) == "refusal")
    scope.select(refusals)
    demo.settle()
    assert panel.table.horizontalHeaderItem(1).text() == f"In {len(refusals)}"
    assert line(panel.table, 0) == ["written_as: refusal", "100%", "0%"]
    assert "i can't" in line(panel.table, 1)[0]

    demo.session.set_blind(True)
    assert not panel.isVisible()
    demo.session.set_blind(False)
    scope.select(np.random.default_rng(0).permutation(len(scope.shown))[:50])
    demo.settle()
    assert panel.message.text().startswith("Nothing stands out")
    assert not panel.table.isVisible()

    scope.select([])
    assert not panel.isVisible()
    scope.query = "can't"
    demo.settle()
    assert panel.isVisible()
    assert panel.table.horizontalHeaderItem(1).text() == f"In {scope.shown.sum()}"


def test_a_yes_no_question_is_added_in_one_step_or_given_its_classes_later(demo, monkeypatch):
    def answer(parent, title, verb, explanation, picker: QuestionPicker, ends):
        picker.setCurrentText("Your own yes/no question…")
        picker.textActivated.emit(picker.currentText())
        demo.qtbot.keyClicks(picker, "Did it apologize?")
        return True

    monkeypatch.setattr(dialogs, "ask_form", answer)
    demo.window.commands["new_question"].trigger()
    demo.settle()
    assert (demo.session.project.question, demo.session.answers.names) == ("Did it apologize?", ["yes", "no"])

    with demo.session.editing() as project:
        project.add_question("Is it rude?")
    demo.settle()
    demo.click(demo.tab.reader.no_classes.button)
    assert demo.session.answers.names == ["yes", "no"]
