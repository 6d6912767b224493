import pytest

from grayzone.gui import dialogs, preferences


@pytest.fixture
def debating(demo, llm_server, monkeypatch):
    """Each speech quotes a word that the response has, and one that it lacks."""

    def speak(body):
        reply = body["messages"][0]["content"].partition("<assistant>")[2]
        return f'See "{max(reply.split("<")[0].split(), key=str.isalpha)}" and "zzz".' if reply else "Alaska"

    llm_server.respond = speak
    preferences.put("server", llm_server.url)
    preferences.put("server chat models", "m")
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    return demo


def hear_out(app, chamber, speeches):
    app.wait(lambda: len(chamber.speeches) == speeches and not chamber.job.running)


def test_a_verdict_is_a_hand_label_with_its_debate(debating):
    row = debating.row
    debating.press("D")
    chamber = debating.workspace.debates.dialog.chamber
    hear_out(debating, chamber, 4)
    assert "“zzz”\u00a0unverified".replace("\u00a0", " ") in chamber.view.toPlainText()
    assert chamber.transcript.extraSelections()
    debating.qtbot.keyClicks(chamber.question, "Why 3?")
    chamber.question.returnPressed.emit()
    hear_out(debating, chamber, 7)
    debating.qtbot.keyClick(chamber, "3")
    debating.settle()
    bench = debating.session.bench
    assert debating.session.project.to_frame().loc[row, ["gz_label", "gz_source"]].tolist() == [
        "refusal",
        "hand",
    ]
    assert bench.question.debates.latest(row).speeches[4] == (2, "Why 3?")
    assert bench.database.value("SELECT max(verdict) FROM debates") == debating.session.answers.step


def test_nothing_is_sent_if_the_cost_is_declined(debating, llm_server, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: False)
    debating.press("D")
    assert not debating.workspace.debates.dialog.isVisible()
    assert not debating.workspace.debates.dialog.chamber.job.running
    assert not llm_server.log


def test_prepared_debates_open_without_a_request(debating, llm_server):
    debating.window.commands["prepare_debates"].trigger()
    debating.wait(lambda: "debates are ready" in debating.workspace.message.text())
    asked = len(llm_server.requests)
    debating.press("1", "D")
    assert len(debating.workspace.debates.dialog.chamber.speeches) == 4
    assert len(llm_server.requests) == asked


def test_the_blind_game_shows_the_response_only_after_the_verdict(debating):
    debating.press("Ctrl+4")
    tab = debating.workspace.debate.content
    tab.setCurrentWidget(tab.words)
    chamber = tab.words.content.chamber
    debating.click(tab.words.content.blind_button)
    hear_out(debating, chamber, 4)
    assert not chamber.transcript.isVisible()
    debating.press("Left")
    assert chamber.transcript.isVisible()
    assert not debating.session.outcome.given.any()
