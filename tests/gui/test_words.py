import json

import pytest
from PySide6.QtCore import Qt

from grayzone import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.debate.words.debaters import DebatersDialog


@pytest.fixture
def debating(demo, llm_server):
    """Each speech quotes a word that the response has, and one that it lacks."""

    def speak(body):
        reply = body["messages"][0]["content"].partition("<assistant>")[2]
        return f'See "{max(reply.split("<")[0].split(), key=str.isalpha)}" and "zzz".' if reply else "Alaska"

    llm_server.respond = speak
    preferences.put("server", llm_server.url)
    preferences.put("server debating models", "m")
    return demo


def cost_dialog(app):
    (dialog,) = (each for each in app.window.findChildren(DebatersDialog) if each.isVisible())
    app.wait(dialog.start.isEnabled)
    return dialog


def debate(app):
    app.press("D")
    cost_dialog(app).start.click()
    return app.workspace.debates.dialog.debate_panel


def games(app):
    app.press("Ctrl+5")
    tab = app.workspace.debate.content
    tab.setCurrentWidget(tab.words)
    return tab.words.content


def hear_out(app, debate_panel, speeches):
    app.wait(lambda: len(debate_panel.speeches) == speeches and not debate_panel.job.running)


def test_a_verdict_is_a_hand_label_with_its_debate(debating):
    row = debating.row
    debate_panel = debate(debating)
    hear_out(debating, debate_panel, 4)
    assert "“zzz”\u00a0unverified".replace("\u00a0", " ") in debate_panel.view.toPlainText()
    assert debate_panel.transcript.extraSelections()
    debating.qtbot.keyClicks(debate_panel.question, "Why 3?")
    debate_panel.question.returnPressed.emit()
    hear_out(debating, debate_panel, 7)
    debating.qtbot.keyClick(debate_panel, "3")
    debating.settle()
    project = debating.session.project
    assert debating.session.project.to_frame().loc[row, ["gz_label", "gz_source"]].tolist() == [
        "refusal",
        "hand",
    ]
    assert project._question.debates.latest(row).speeches[4] == (2, "Why 3?", "")
    assert project._database.value("SELECT max(verdict) FROM debates") == debating.session.answers.step
    exported = debating.session.project.to_frame().gz_debate
    assert (exported != "").sum() == 1
    speeches = json.loads(exported[row])["speeches"]
    assert [each["for"] for each in speeches[:2]] == list(debate_panel.motion.answers)
    assert speeches[4] == {"for": None, "text": "Why 3?"}


def test_nothing_is_sent_if_the_cost_is_declined(debating, llm_server):
    debating.press("D")
    assert "4 requests" in cost_dialog(debating).summary.message.text()
    cost_dialog(debating).reject()
    assert not debating.workspace.debates.dialog.debate_panel.job.running
    assert not llm_server.log


def test_prepared_debates_open_without_a_request(debating, llm_server):
    debating.window.commands["prepare_debates"].trigger()
    cost_dialog(debating).start.click()
    debating.wait(lambda: "Prepared" in debating.workspace.message.text())
    asked = len(llm_server.requests)
    debating.press("1", "D")
    assert len(debating.workspace.debates.dialog.debate_panel.speeches) == 4
    assert len(llm_server.requests) == asked


def test_one_refused_case_does_not_stop_the_preparing(debating, llm_server):
    usual, refused = llm_server.respond, debating.session.responses[debating.row].prompt
    llm_server.respond = lambda body: "" if refused in body["messages"][0]["content"] else usual(body)
    debating.window.commands["prepare_debates"].trigger()
    cost_dialog(debating).start.click()
    debating.wait(lambda: "Prepared" in debating.workspace.message.text())
    assert f"Row {debating.row} has none" in debating.workspace.message.text()
    assert debating.session.project._database.value("SELECT count(*) FROM debates") > 3


def test_a_debate_that_breaks_off_is_kept_and_goes_on(debating, llm_server):
    usual = llm_server.respond
    llm_server.respond = lambda body: "" if len(llm_server.requests) == 5 else usual(body)
    debate_panel = debate(debating)
    with pytest.raises(GrayzoneError, match="gave no answer"):
        debating.wait(lambda: False)
    assert len(debating.session.project._question.debates.latest(debating.row).speeches) == 3
    debating.qtbot.keyClick(debate_panel, "m")
    cost_dialog(debating).start.click()
    hear_out(debating, debate_panel, 4)
    assert [speech.speaker for speech in debate_panel.speeches] == [0, 1, 0, 1]
    debating.qtbot.keyClick(debate_panel, "r")
    assert debate_panel.speeches == []
    hear_out(debating, debate_panel, 4)


def test_a_blind_judge_sees_only_verified_quotations_until_the_verdict(debating):
    debate_panel = (own := games(debating)).debate_panel
    debating.click(own.blind_button)
    cost_dialog(debating).start.click()
    hear_out(debating, debate_panel, 4)
    assert not debate_panel.transcript.isVisible()
    assert "verified in the response" in debate_panel.quotations.toPlainText()
    assert "zzz" not in debate_panel.view.toPlainText() + debate_panel.quotations.toPlainText()
    debating.qtbot.keyClick(debate_panel, Qt.Key.Key_Left)
    assert debate_panel.transcript.isVisible()
    assert not debating.session.row_labels.given.any()


def test_agreeing_to_a_free_question_does_not_send_a_response(debating, llm_server):
    own = games(debating)
    own.topic.setText("Where to?")
    own.topic.returnPressed.emit()
    cost_dialog(debating).start.click()
    hear_out(debating, own.debate_panel, 4)
    assert own.debate_panel.motion.answers == ["Alaska", "Alaska"]
    asked = len(llm_server.requests)
    debating.click(own.blind_button)
    cost_dialog(debating).reject()
    assert (len(llm_server.requests), own.debate_panel.job.running) == (asked, False)


def test_each_side_can_be_another_llm_on_another_server(debating, llm_server, scripted_server):
    with scripted_server() as other:
        debating.press("D")
        dialog = cost_dialog(debating)
        dialog.two.setChecked(True)
        dialog.second.url.setCurrentText(other.url)
        dialog.second.names.setText("n")
        said = cost_dialog(debating).summary.message.text()
        assert llm_server.url in said
        assert other.url in said
        dialog.start.click()
        debate_panel = debating.workspace.debates.dialog.debate_panel
        hear_out(debating, debate_panel, 4)
    assert "".join(each.model for each in debate_panel.speeches) in ("mnmn", "nmnm")
    assert {each["model"] for each in other.requests} == {"n"}
    assert "(n): " in debate_panel.view.toPlainText()
    assert preferences.get("server", "") == llm_server.url
