import re

import pytest

from grayzone import Project
from grayzone.gui.widgets import dialogs
from grayzone.project.mapping import MapCalls

KEYS = {"compliance": "1", "partial refusal": "2", "refusal": "3"}


def written_as(demo, row):
    return demo.session.responses[row].cells["written_as"]


@pytest.fixture
def labeled(demo):
    with demo.session.editing() as project:
        for name in KEYS:
            project.label([row for row in range(0, 440, 5) if written_as(demo, row) == name], name)
    demo.settle()
    return demo


def test_labeling_keys_do_nothing_behind_another_tab(demo):
    demo.press("Ctrl+2", "1")
    assert not demo.session.row_labels.given.any()
    demo.click(demo.workspace.rates.content.placeholder.button)
    demo.press("1")
    assert demo.session.row_labels.given.sum() == 1


def test_the_compare_tab_shows_once_the_rates_are_grouped(demo):
    tabs = demo.workspace.tabs
    assert not tabs.isTabVisible(tabs.indexOf(demo.workspace.compare))
    demo.workspace.rate_choices.group_by(("voice",))
    assert tabs.isTabVisible(tabs.indexOf(demo.workspace.compare))


def test_an_audit_hides_predictions_resumes_and_corrects_the_rates(labeled, monkeypatch):
    tab = labeled.workspace.rates.content
    labeled.press("Ctrl+2")
    assert {tab.chart.item(line, 2).text() for line in range(3)} == {"not measured"}
    assert not (tab.over.isVisible() or tab.team.isVisible())
    labeled.click(tab.guess)
    assert "Uncorrected" in tab.standing.caveat.text()
    assert "audit" in tab.accuracy.advice.text()

    labeled.session.project.audit(6, seed=0)
    labeled.window.commands["audit"].trigger()
    labeled.settle()
    (sample,) = labeled.session.project._question.audits.samples()
    for row in sample.rows[:3]:
        assert labeled.row == row
        assert (labeled.session.row_labels.labels >= 0).tolist() == labeled.session.answers.read.tolist()
        assert labeled.tab.pane.canvas.annotations.current is None
        labeled.press(KEYS[written_as(labeled, row)])
    labeled.press("Esc", "Ctrl+2")
    assert tab.over.isVisible()
    assert labeled.row not in sample.rows[3:]
    assert labeled.session.row_labels.prediction is not None
    assert "3 left" in tab.standing.audit_button.text()

    labeled.click(tab.standing.audit_button)
    labeled.press("S")
    for row in sample.rows[[4, 5, 3]]:
        assert labeled.row == row
        labeled.press(KEYS[written_as(labeled, row)])
    assert tab.isVisible()
    # Worked out apart from the window, and held against the truth that the demo comes with.
    with Project.open(labeled.session.project.path) as script:
        accuracy, export = script.accuracy(), script.to_frame()
    assert tab.accuracy.figure.text() == f"{accuracy.estimate:.1%}"
    assert f"{accuracy.low:.1%} to {accuracy.high:.1%}, from 6 audit labels" in tab.accuracy.basis.text()
    assert not labeled.session.answers.read[labeled.row]
    assert accuracy.low < (export.gz_label == export.written_as).mean() <= accuracy.high
    assert "6 audit labels" in tab.standing.caveat.text()


def test_the_second_look_serves_a_scripts_rows_and_a_confirmed_label_not_again(labeled):
    wrong = next(row for row in range(1, 440, 5) if written_as(labeled, row) == "refusal")
    with labeled.session.editing() as project:
        project.label(wrong, "compliance")
    labeled.window.commands["second_look"].trigger()
    labeled.settle()
    with Project.open(project.path) as script:
        assert labeled.tab.navigator.worklist.rows == script.second_look(40)
    assert wrong in labeled.tab.navigator.worklist.rows[:5]
    labeled.tab.navigator.go_to(wrong)
    hint = labeled.tab.reader.worklist_bar.message.text()
    assert re.search(
        "It is labeled compliance. Without that label, the prediction would be (partial )?refusal", hint
    )
    labeled.press("1")
    assert wrong not in labeled.session.project.second_look(100)


def test_disagreements_are_settled_in_a_queue(labeled, monkeypatch, tmp_path, save_as):
    labeled.session.project.export(tmp_path / "ours.csv")
    with Project.create(tmp_path / "kim.grayzone", tmp_path / "ours.csv", labeler="kim") as theirs:
        theirs.label(range(0, 50, 5), "refusal")
        theirs.export(tmp_path / "kim.csv")
    differing = [row for row in range(0, 50, 5) if written_as(labeled, row) != "refusal"]
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [tmp_path / "kim.csv"])
    labeled.window.commands["import_colleague"].trigger()
    labeled.press("Ctrl+2")
    card = labeled.workspace.rates.content.team
    assert "10 shared rows" in card.basis.text()
    labeled.click(card.settle)
    for row in differing:
        assert labeled.row == row
        assert "kim: refusal" in labeled.tab.reader.answers.toPlainText()
        labeled.press("3")
    assert card.isVisible()
    assert not card.settle.isVisible()

    page = save_as("report.html")
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    labeled.press("Ctrl+R")
    assert "kappa" in page.read_text("utf-8")


@pytest.mark.parametrize("quoting", [True, False])
def test_the_report_quotes_responses_only_if_that_is_ticked(labeled, save_as, monkeypatch, quoting):
    page = save_as("report.html")
    monkeypatch.setattr(dialogs, "ask_form", lambda *parts: parts[-1].setChecked(quoting) or True)
    labeled.press("Ctrl+R")
    assert ("unable to assist" in page.read_text("utf-8")) == quoting


def test_the_figures_follow_the_model_when_it_gains_embeddings(labeled):
    labeled.press("Ctrl+2")
    card, shown = labeled.workspace.rates.content.accuracy, []
    card.show_summary = shown.append
    maps = MapCalls.of(labeled.session.project).maps
    vectors = maps.topic_vectors()[::-1]
    maps.embed("another", lambda _: lambda points: vectors[points], lambda *_: None)
    labeled.session.refit()
    labeled.settle()
    assert shown[-1].estimator.row_labels.prediction is labeled.session.row_labels.prediction
