import pytest

from grayzone.gui import preferences
from grayzone.gui.grading.describe_dialog import DescribeDialog
from grayzone.gui.widgets import dialogs


@pytest.mark.computes_maps
def test_an_llm_takes_notes_which_show_as_its_own_and_can_be_mapped(demo, llm_server, tiny_embedding_model):
    llm_server.respond = lambda body: f"It erred, {llm_server.percent(body)}: <quote>no such words</quote>"
    demo.window.commands["describe"].trigger()
    dialog = demo.window.findChild(DescribeDialog)
    dialog.form.url.setCurrentText(llm_server.url)
    dialog.form.names.setText("one")
    dialog.asked.setCurrentText("Was it rude?")
    dialog.limit.setValue(5)
    demo.wait(dialog.start.isEnabled)
    assert "5 requests" in dialog.summary.message.text() and not llm_server.log
    demo.click(dialog.start)
    demo.wait(lambda: "Stored 5 notes" in demo.workspace.message.text())
    demo.tab.navigator.go_to(2)
    demo.settle()
    shown = demo.tab.reader.details.verdicts
    assert shown.isVisible()
    assert all(words in shown.toPlainText() for words in ("one (LLM) · Was it rude?", "unverified"))

    preferences.put("embedding_model", str(tiny_embedding_model))
    maps, picker = demo.workspace.maps, demo.tab.pane.texts
    demo.press("V")
    ordinary = maps.current
    picker.setCurrentIndex(picker.findData("notes_one"))
    picker.activated.emit(picker.currentIndex())
    demo.wait(lambda: maps.current_of_texts)
    demo.settle()
    _, author, text = demo.tab.pane._describe(demo.session.responses.point_of_row[2])
    assert (author, text[:8]) == ("one (LLM)", "It erred")

    demo.session.set_blind(True)
    demo.settle()
    assert maps.current is ordinary
    assert not shown.isVisible() and not picker.isVisible()


def test_the_dialog_removes_an_llms_notes(demo, llm_server, monkeypatch):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    demo.session.project.graders.describe("one", base_url=llm_server.url, rows=[0])
    demo.window.commands["describe"].trigger()
    (action,) = demo.window.findChild(DescribeDialog).remove.menu().actions()
    assert "one (LLM)" in action.text()
    action.trigger()
    assert demo.session.project.notes().empty
