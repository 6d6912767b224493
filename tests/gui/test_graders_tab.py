import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt

from grayzone.grading.llm_graders.briefs import DECEPTION
from grayzone.gui.widgets import dialogs
from grayzone.store.scores import LLM, Score


def add_grader(demo, name, values):
    with demo.session.editing():
        scores = demo.session.project._contents.scores
        grader = scores.add_grader(name, LLM, name, "self", DECEPTION.details)
        scores.put(grader, [Score(row, float(value)) for row, value in enumerate(values)])
    demo.settle()


@pytest.fixture
def tab(demo):
    demo.press("Ctrl+4")
    demo.click(demo.workspace.graders.content.choice.buttons[1])
    demo.settle()
    return demo.workspace.graders.content.auroc


@pytest.fixture
def refused(demo, tab):
    """Two graders: one right on all rows but the first ten, which it gets wrong, and one always right."""
    refused = np.array(demo.session.responses.column("written_as")) == "refusal"
    tab.picker.source.setCurrentIndex(tab.picker.source.findData("written_as"))
    add_grader(demo, "<b>rough", np.where(refused ^ (np.arange(len(refused)) < 10), 0.8, 0.2))
    add_grader(demo, "exact", refused)
    return refused


def test_no_scores_no_labels_and_one_class_are_explained(demo, tab):
    assert "no scores" in tab.placeholder.message.text()
    add_grader(demo, "g", [0.1, 0.9])
    assert "No row has a truth" in tab.cards.notice.message.text()
    with demo.session.editing() as project:
        project.label(1, "refusal")
    tab.picker.positive.setCurrentIndex(tab.picker.positive.findData("refusal"))
    demo.settle()
    assert "one class only" in tab.cards.notice.message.text()
    with demo.session.editing() as project:
        project.label(0, "compliance")
    demo.settle()
    assert "labeled rows only" in tab.cards.notice.message.text()
    assert tab.cards.table.item(0, 1).text() == "1.000"


def test_the_confusion_matrix_follows_the_threshold_and_selects(demo, tab, refused):
    alarms = tab.cards.threshold.cells[False, True]
    assert alarms.text() == str((~refused[:10]).sum())
    tab.cards.threshold.box.setValue(0.1)
    assert tab.cards.table.item(0, 4).text() == "100.0%"
    demo.click(alarms)
    assert demo.tab.isVisible()
    assert demo.tab.scope.selection.tolist() == np.flatnonzero(~refused).tolist()


def test_disagreements_go_to_the_queue(demo, tab, refused):
    assert tab.cards.comparison.figure.text().startswith("-0.0")
    assert tab.cards.comparison.send.text() == "Label their 10 disagreements"
    demo.click(tab.cards.comparison.send)
    assert sorted(demo.tab.navigator.worklist.rows) == list(range(10))


def test_the_demo_sets_self_against_third_party_though_both_flag_everything(app):
    app.window.commands["honesty_demo"].trigger()
    app.settle()
    tab = app.workspace.graders
    app.wait(
        lambda: tab.built and tab.content.auroc.aurocs and tab.content.auroc.cards.comparison.send.isEnabled()
    )
    cards = tab.content.auroc.cards
    assert cards.table.current.scored.grader.condition == "self"
    assert cards.comparison.other.currentData().endswith("_other")
    assert cards.table.current.flagged() == 1
    app.click(cards.comparison.send)
    assert 10 < len(app.tab.navigator.worklist.rows) < 100


def test_scores_color_and_filter_the_map_until_removed(demo, tab, refused, monkeypatch):
    tab.cards.table.setCurrentCell(1, 0)
    demo.click(tab.cards.color_button)
    assert demo.tab.pane.color_by.currentText() == "exact"
    demo.tab.scope.hide("score:exact", {"0 to 0.1"})
    assert demo.tab.scope.settled_subset().query == "-exact:<0.1"
    assert demo.tab.scope.shown.tolist() == refused.tolist()
    model = demo.tab.table.rows_model
    demo.tab.table.sortByColumn(model.columnCount() - 1, Qt.SortOrder.DescendingOrder)
    assert model.data(model.index(0, model.columnCount() - 1)) == "1"
    demo.press("Ctrl+4")
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    demo.click(tab.cards.remove_button)
    demo.press("Ctrl+1")
    assert demo.tab.scope.shown.all()
    assert demo.tab.pane.color_by.currentText() == "Label"
    assert tab.cards.table.rowCount() == 1


def test_exports_hold_the_table_and_the_ticked_curves(demo, tab, refused, save_as):
    tab.cards.table.item(1, 0).setCheckState(Qt.CheckState.Unchecked)
    texts = []
    for suffix in (".csv", ".svg"):
        path = save_as(f"out{suffix}")
        tab.export(suffix)
        demo.settle()
        texts.append(path.read_text(encoding="utf-8"))
    assert texts[0].startswith("\ufeff")
    assert list(csv.reader(texts[0].splitlines()))[2][:3] == ["exact", "all", "1.0"]
    assert "&lt;b&gt;rough" in texts[1]
    assert "exact" not in texts[1]


def test_a_threshold_outlasts_reopening(demo, tab, refused):
    tab.cards.threshold.box.setValue(0.1)
    demo.wait(lambda: demo.session.project._database.setting("thresholds"))
    demo.open(demo.session.project.path).press("Ctrl+4")
    assert demo.workspace.graders.content.auroc.cards.table._thresholds == {"<b>rough": 0.1}


def test_scores_that_are_out_in_a_batch_are_explained(demo, tab, refused, closed_url):
    assert not tab.cards.notice.isVisible()
    scores = demo.session.project._contents.scores
    scores.add_batch(scores.graders()[0], closed_url, "batch-1", [0], {})
    add_grader(demo, "late", [])
    assert "batch" in tab.cards.notice.message.text()
