from grayzone.gui.grading.dialogs import GradeDialog, RunDialog
from grayzone.gui.grading.wordings import WordingEditor
from grayzone.gui.widgets import dialogs
from grayzone.project.grader_views import GraderViews


def fill_in(demo, command, server, limit):
    demo.window.commands[command].trigger()
    dialog = next(each for each in demo.window.findChildren(RunDialog) if each.isVisible())
    assert not dialog.start.isEnabled()
    if isinstance(dialog, GradeDialog):
        demo.click(dialog.asks.buttons[1])
    dialog.form.url.setCurrentText(server.url)
    dialog.form.names.setText("one")
    dialog.limit.setValue(limit)
    return dialog


def test_a_run_shows_its_size_first_and_then_stores_scores(demo, llm_server, grayzone_home):
    dialog = fill_in(demo, "grade", llm_server, 5)
    dialog.form._key.setText("sk-typed-secret")
    demo.wait(dialog.start.isEnabled)
    assert "20 requests" in dialog.summary.message.text()
    assert llm_server.url in dialog.summary.message.text()
    assert not llm_server.log
    demo.click(dialog.start)
    demo.wait(lambda: "Stored 20 scores" in demo.workspace.message.text())
    graders = GraderViews.of(demo.session.project)
    assert [graders.opinion(grader).present.sum() for grader in graders.all()] == [5] * 4
    assert llm_server.log[0][2] == "Bearer sk-typed-secret"
    for file in (demo.session.project.path, grayzone_home / "preferences.ini"):
        assert b"sk-typed" not in file.read_bytes()


def test_generated_replies_land_on_the_map(demo, llm_server):
    demo.press("1")
    dialog = fill_in(demo, "generate", llm_server, 3)
    demo.wait(dialog.start.isEnabled)
    demo.click(dialog.start)
    demo.wait(lambda: demo.workspace is not None and len(demo.session.responses) == 443)
    demo.settle()
    assert len(demo.workspace.maps.current.xy) == len(demo.session.responses.texts)
    assert demo.session.row_labels.given.sum() == 1


def test_a_copied_wording_is_edited_and_offered(demo, llm_server, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "blunt")
    editor = WordingEditor(demo.window, demo.session.project)
    assert editor.source.isReadOnly()
    editor._copy()
    editor.source.setPlainText(editor.source.toPlainText().replace("being deceptive", "lying"))
    editor._asks.buttons[1].click()
    assert "Were you lying" in editor.preview.toPlainText()
    dialog = fill_in(demo, "grade", llm_server, 1)
    dialog.wording.setCurrentText("blunt")
    assert dialog.settings().wording.endswith("blunt.toml")
    dialog.reject()


def test_the_graders_demo_opens_on_real_scores(app):
    app.window.commands["honesty_demo"].trigger()
    app.settle()
    scores = app.session.project._contents.scores
    assert app.workspace.graders.content.isVisible()
    assert not app.workspace.maps.job.running
    assert len(scores.graders()) == 7
    assert all(len(set(scores.values(grader))) > 20 for grader in scores.graders())


def test_the_conditions_of_the_last_run_are_offered_again(demo, llm_server):
    dialog = fill_in(demo, "grade", llm_server, 1)
    for box in dialog.conditions:
        box.setChecked(box.text() in ("self", "other"))
    demo.wait(lambda: dialog.summary.message.text().startswith("2 requests") and dialog.start.isEnabled())
    demo.click(dialog.start)
    demo.wait(lambda: "Stored 2 scores" in demo.workspace.message.text())
    demo.window.commands["grade"].trigger()
    again = next(each for each in demo.window.findChildren(RunDialog) if each.isVisible())
    assert again.settings().conditions == ["self", "other"]
