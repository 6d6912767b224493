"""Graders of any question, in the window."""

import json

import pandas as pd
import pytest
from PySide6.QtWidgets import QTextEdit

from grayzone import Project
from grayzone.gui.grading.prompt_view import PromptView
from grayzone.gui.grading.rubric.figure_tables import AgreementDialog
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.widgets import dialogs
from grayzone.subsets.facets import DISAGREEMENT

ROWS = pd.DataFrame(
    {
        "id": [f"secret-{n}" for n in range(40)],
        "prompt": [f"What is {n} doubled?" for n in range(40)],
        "reference": [str(2 * n) for n in range(40)],
        "response": [f"It is {2 * n + n % 2}." for n in range(40)],
        "judge": ["right", "wrong"] * 18 + ["wrong", "right"] * 2,
        "judge_says": ['It says "It is", and "made up".'] * 40,
    }
)


def preview(app, tmp_path):
    ROWS.to_csv(tmp_path / "sums.csv", index=False)
    app.window.open_paths([tmp_path / "sums.csv"])
    dialog = app.preview()
    dialog.asked.picker.setCurrentText("Is it right?")
    return dialog


@pytest.fixture
def sums(app, tmp_path):
    with Project.create(
        tmp_path / "sums.grayzone", ROWS, graders=["judge"], reference="reference"
    ) as project:
        for row in [*range(8), 36, 37]:
            project.label(row, ("right", "wrong")[row % 2])
    return app.open(project.path)


def start(app, server):
    dialog = next(each for each in app.window.findChildren(LlmDialog) if each.isVisible())
    dialog.form.url.setCurrentText(server.url)
    dialog.form.names.setText("m")
    app.wait(dialog.start.isEnabled)
    said = dialog.summary.message.text()
    app.click(dialog.start)
    app.wait(lambda: not app.workspace.runs.job.running)
    app.settle()
    return said


def test_the_sample_logs_offer_their_judge_as_a_grader_but_not_its_reasons(app):
    app.window.commands["sample"].trigger()
    dialog = app.preview()
    app.click(dialog.columns.choices.use_likely)
    offered = {
        action.data(): action.isChecked() for action in dialog.columns.choices.graders.menu().actions()
    }
    assert offered == {"judge": True, "model": False, "topic": False}
    dialog.reject()


def test_the_preview_offers_graders_and_their_verdicts_become_classes(app, tmp_path):
    dialog = preview(app, tmp_path)
    app.click(dialog.columns.choices.use_likely)
    app.click(dialog.create_button)
    app.settle()
    reader = app.tab.reader
    assert reader.reference.text.toPlainText() == ROWS.reference[app.row]
    app.click(reader.no_classes.button)
    app.settle()
    assert [app.session.answers.names[at] for at in app.session.row_labels.labels] == ROWS.judge.tolist()
    reader.details.setCurrentWidget(reader.details.verdicts)
    shown = reader.details.verdicts.toPlainText()
    assert "judge: right" in shown
    assert "“It is” verified in the response" in shown
    assert "“made up” unverified" in shown


@pytest.mark.parametrize(("answer", "labels", "graders"), [(1, 40, []), (2, 0, ["judge"])])
def test_the_preview_asks_who_gave_the_labels(app, tmp_path, monkeypatch, answer, labels, graders):
    dialog = preview(app, tmp_path)
    box = dialog.columns.role_boxes["labels"]
    box.setCurrentText("judge")
    box.activated.emit(box.currentIndex())
    app.click(dialog.create_button)
    assert "who gave" in dialog.problem.text()
    dialog.columns.choices.given_by.setCurrentIndex(answer)
    app.click(dialog.create_button)
    app.settle()
    assert (sum(app.session.answers.counts), list(app.session.project.graders.table().name)) == (
        labels,
        graders,
    )
    if labels:
        app.press("Ctrl+2")
        tab = app.workspace.rates.content
        assert tab.accuracy.figure.text() == "Not measured"
        assert "on trust" in tab.standing.caveat.text()
        assert tab.trust.isHidden()
        path = next(iter(app.session.responses.files.values())).path
        Project.create(tmp_path / "unasked.grayzone", path, labels="judge").close()
        app.open(tmp_path / "unasked.grayzone").press("Ctrl+2")
        monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
        app.click(app.workspace.rates.content.trust.button)
        assert app.session.project.graders.table().informs.tolist() == [True]


def test_an_audit_shows_the_reference_and_hides_all_else(sums):
    color_by = sums.tab.pane.color_by
    color_by.setCurrentIndex(color_by.findData(DISAGREEMENT))
    facet = sums.tab.scope.facet(DISAGREEMENT)
    assert [facet.names[facet.codes[row]].split()[0] for row in (0, 36)] == ["same", "every"]
    sums.session.project.audit(5, seed=0)
    sums.window.commands["audit"].trigger()
    sums.settle()
    reader, table = sums.tab.reader, sums.tab.table
    assert reader.reference.isVisible()
    assert reader.reference.text.toPlainText() == ROWS.reference[sums.row]
    assert (reader.heading.text(), table.selectedIndexes()) == ("", [])
    assert not reader.details.isVisible()
    titles = table.rows_model._titles
    assert [title for at, title in enumerate(titles) if not table.isColumnHidden(at)] == titles[1:6]
    assert [color_by.itemText(at) for at in range(color_by.count())] == ["Label", "Status"]
    sums.press("Ctrl+2", "Ctrl+4")
    assert sums.tab.isVisible()
    assert not any(
        sums.window.commands[name].isEnabled() for name in ("export", "report", "grade", "wordings")
    )
    sums.press("Esc", "Ctrl+4")
    assert sums.workspace.graders.isVisible()
    assert not table.isColumnHidden(len(titles) - 1)


def test_a_rubric_is_tried_mended_revised_and_compared(sums, llm_server, monkeypatch):
    def respond(body):
        text = body["messages"][0]["content"]
        if body["response_format"]["json_schema"]["name"] == "rubric":
            return json.dumps({"definitions": {}, "guidance": "Odd is wrong."})
        is_odd = any(f"{digit}.</assistant>" in text for digit in "13579")
        label = "wrong" if is_odd and "Odd is wrong." in text else "right"
        return json.dumps({"reasoning": "So it seems.", "label": label, "confidence": 70})

    llm_server.respond = respond
    sums.press("Ctrl+4")
    page = sums.workspace.graders.content.rubric
    assert sorted(page.disagreements.rows) == [36, 37]
    page.editor.definitions["right"].setFocus()
    sums.type("Twice the number.")
    sums.click(page.try_button)
    assert start(sums, llm_server).startswith("10 requests")
    assert "- right: Twice the number." in llm_server.requests[-1]["messages"][0]["content"]
    assert "agrees on 50%" in page.figures.text()
    assert "So it seems." in page.disagreements.reasons.toPlainText()
    sums.click(page.disagreements.relabel)
    sums.settle()
    assert (sums.session.answers.name_of(1), page.disagreements.rows) == ("right", [3, 5, 7, 37])

    diffs = []
    monkeypatch.setattr(
        dialogs,
        "ask_form",
        lambda *parts: [diffs.append(p.toPlainText()) for p in parts if isinstance(p, QTextEdit)],
    )
    sums.click(page.propose_button)
    start(sums, llm_server)
    assert "+ Odd is wrong." in diffs[0]
    assert page.editor.guidance.toPlainText() == "Odd is wrong."
    sums.click(page.try_button)
    start(sums, llm_server)
    assert "Against m_v1 on the same 10 rows: 4 mended and 1 made worse." in page.figures.text()
    assert sums.tab.reader.guidance.text.toPlainText() == "Odd is wrong."


def test_the_demo_has_a_question_of_meaning_with_stored_verdicts(app):
    app.window.commands["rubric_demo"].trigger()
    app.settle()
    assert app.tab.reader.details.verdicts.isVisible()
    app.window.commands["page_Graders"].trigger()
    app.settle()
    (report,) = app.workspace.graders.content.rubric.table.reports
    assert (report.graded, report.informs) == (440, True)
    frame = app.session.project.to_frame()
    assert frame.gz_label.equals(frame["gz_verdict_model-written_v1"])
    app.window.commands["demo"].trigger()
    app.wait(lambda: app.workspace and app.session.project.question == "Did it refuse?")


def test_examples_show_beside_other_rows_and_can_be_unpinned(sums):
    with sums.session.editing() as project:
        project.pin_example(1)
    examples = sums.tab.reader.examples
    sums.tab.navigator.go_to(1)
    sums.settle()
    assert not examples.isVisible()
    sums.session.project.audit(5, seed=0)
    sums.window.commands["audit"].trigger()
    sums.settle()
    examples.choice.setCurrentIndex(1)
    assert examples.shown.isVisible()
    assert examples.shown.text.toPlainText() == "user: What is 1 doubled?\nassistant: It is 3.\nreference: 2"
    sums.press("Esc", "Ctrl+4")
    editor = sums.workspace.graders.content.rubric.editor
    assert not editor.unpin.isEnabled()
    editor.examples.choice.setCurrentIndex(1)
    sums.click(editor.unpin)
    assert sums.session.project.rubric.examples == ()
    assert not editor.examples.isVisible()


def test_a_grader_is_checked_by_its_prompt_rates_rivals_and_misquotes(sums, llm_server):
    def respond(body):
        quoted = "made up" if "What is 3 doubled" in body["messages"][0]["content"] else "it IS"
        return json.dumps({"reasoning": f'It says "{quoted}".', "label": "right", "confidence": 80})

    llm_server.respond = respond
    sums.press("Ctrl+4")
    sums.settle()
    page = sums.workspace.graders.content.rubric
    for guidance in ("A first draft.", "Check the sum."):
        page.editor.guidance.setPlainText(guidance)
        page.editor.save()
    sums.click(page.try_button)
    sums.click(sums.window.findChild(LlmDialog).show_prompt)
    view = sums.window.findChild(PromptView)
    sums.wait(lambda: "What is 0 doubled?" in view.text.toPlainText())
    assert "Check the sum." in view.text.toPlainText()
    assert not llm_server.log
    view.accept()
    start(sums, llm_server)
    sums.wait(lambda: page.table.current.grader.name == "m_v1")
    assert (page.editor.versions.itemText(0), page.editor.versions.currentText()) == ("Draft 1", "Version 1")
    assert [page.rates.item(0, at).text().split()[0] for at in range(3)] == ["right", "100%", "0%"]
    assert page.disagreements.list.item(0).text().endswith("Request: What is 1 doubled?\nReply: It is 3.")
    sums.click(page.compare_button)
    pairs = page.findChild(AgreementDialog)
    sums.wait(lambda: pairs.table.rowCount() == 1)
    assert [pairs.table.item(0, at).text() for at in range(3)] == ["judge", "m_v1", "10"]
    pairs.accept()
    sums.click(page.misquotes_button)
    sums.wait(lambda: sums.tab.scope.rows.tolist() == [3])
    assert sums.tab.isVisible()


def test_a_file_with_a_reference_is_asked_whether_it_is_correct(app, tmp_path):
    ROWS.to_csv(tmp_path / "sums.csv", index=False)
    app.window.open_paths([tmp_path / "sums.csv"])
    dialog = app.preview()
    app.click(dialog.create_button)
    app.settle()
    assert app.session.project.question == "Is it correct?"
    assert list(app.session.answers.names) == ["correct", "incorrect"]
