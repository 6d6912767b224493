"""An audit in the window: its rounds, its margin, and what may happen while it is read."""

import re
import threading

import pytest

from grayzone import Project
from grayzone.estimating.units import PERCENT, Unit
from grayzone.gui.grading.rubric.page import RubricPage
from grayzone.gui.widgets import dialogs
from grayzone.project.audits import Auditing
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions

KEYS = {"compliance": "1", "partial refusal": "2", "refusal": "3"}
ROUND = 20


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    draw = Auditing.following_round
    monkeypatch.setattr(
        Auditing, "following_round", lambda self, auditor, margin, *_: draw(self, auditor, margin, seed=0)
    )


def truth(demo, row):
    return demo.session.responses[row].cells["written_as"]


def drawn(demo):
    return Labels.of(demo.session.project).audits()[-1]


def said(demo):
    return demo.tab.reader.worklist_bar.message.text()


def read(demo, count=1):
    """Answer truly. Only the last answer waits for the threads."""
    for _ in range(count):
        demo.wait(lambda: not demo.tab.navigator.is_held)
        demo.window.commands[f"class_{KEYS[truth(demo, demo.row)]}"].trigger()
    demo.settle()


def take_offer(demo, caption):
    demo.click(demo.tab.reader.worklist_bar.offers[caption])
    demo.settle()


def set_margin(demo, monkeypatch, points):
    monkeypatch.setattr(dialogs, "ask_form", lambda *parts: parts[-1].setValue(points) or True)
    take_offer(demo, "Margin…")


@pytest.fixture
def audit(demo):
    with demo.session.editing() as project:
        for row in range(0, 440, 20):
            project.label(row, truth(demo, row))
    demo.settle()
    demo.click(demo.workspace.audit_offer.audit)
    demo.settle()
    assert demo.session.blind and demo.row == drawn(demo)[0]
    return demo


def test_one_button_leads_to_rates_within_the_margin(audit):
    margins = []
    while audit.session.blind:
        before, end = re.findall(r"margin \w+ ±([\d.]+)", said(audit)), len(drawn(audit))
        assert int(re.search(r"About (\d+) more", said(audit))[1]) % ROUND == 0
        read(audit, ROUND - 1)
        measured = re.findall(
            rf"was ±([\d.]+) points at (\d+) read, and is checked again at {end}", said(audit)
        )
        assert [margin for margin, at in measured if int(at) <= end - ROUND] == before
        assert "%" not in said(audit) and re.search(r"About \d+ more rows? to reach ±5", said(audit))
        margins += map(float, before)
        read(audit)
    rates = audit.session.project.rates()
    assert rates.corrected.all() and (rates.high - rates.low).max() <= 0.1
    assert min(margins) > 5 and len(drawn(audit)) < 300
    assert audit.workspace.rates.isVisible() and not audit.workspace.checks.is_reading()
    assert audit.session.project.unfinished_audit() == []


def test_the_next_round_needs_no_refit_and_undo_crosses_its_edge(audit, monkeypatch):
    read(audit, ROUND - 1)
    assert len(drawn(audit)) == ROUND
    last, gate, fit = audit.row, threading.Event(), Predictions.row_labels
    monkeypatch.setattr(Predictions, "row_labels", lambda *given: gate.wait() and fit(*given))
    audit.window.commands["class_1"].trigger()
    gate.set()
    assert audit.row == drawn(audit)[ROUND]
    audit.press("Ctrl+Z")
    assert audit.row == last
    read(audit)
    assert (audit.row, len(drawn(audit))) == (drawn(audit)[ROUND], 2 * ROUND)


def test_a_key_that_comes_before_the_next_round_replaces_no_label(audit):
    for _ in range(ROUND):  # No thread's result arrives meanwhile.
        audit.window.commands["class_1"].trigger()
    audit.window.commands["class_2"].trigger()
    audit.settle()
    assert {audit.session.answers.name_of(row) for row in drawn(audit)[:ROUND]} == {"compliance"}
    assert audit.row == drawn(audit)[ROUND]


def test_a_skipped_row_returns_at_the_end_of_a_round_and_cannot_block_the_next(audit):
    skipped = audit.row
    audit.press("S")
    read(audit, ROUND - 1)
    assert audit.row == skipped
    audit.press("S")
    assert audit.row == drawn(audit)[ROUND]


def test_a_paused_audit_goes_on_another_day_and_can_be_finished(audit, monkeypatch):
    read(audit, 3)
    set_margin(audit, monkeypatch, 3)
    row, path = audit.row, audit.session.project.path
    audit.press("Esc")
    assert audit.workspace.checks.is_reading() and audit.workspace.audit_offer.go_on.isVisible()
    audit.window.close_project()
    audit.open(path)
    audit.click(audit.workspace.banner.button)
    audit.settle()
    assert audit.row == row and "3 read" in said(audit) and "to reach ±3" in said(audit)
    audit.press("Esc", "Ctrl+3")
    assert not audit.workspace.compare.isVisible()
    audit.press("Ctrl+2")
    standing = audit.workspace.rates.content.standing
    audit.click(standing.finish)
    audit.settle()
    assert not audit.workspace.checks.is_reading() and audit.workspace.checks.unread_rows() == []
    assert "3 audit labels" in standing.caveat.text() and not standing.finish.isVisible()
    audit.press("Ctrl+3")
    assert audit.workspace.compare.isVisible()


def test_a_wider_margin_ends_it_with_the_round(audit, monkeypatch):
    read(audit, ROUND - 1)
    set_margin(audit, monkeypatch, 40)
    read(audit)
    assert not audit.session.blind and len(drawn(audit)) == ROUND


@pytest.mark.parametrize("change", ["guidance", "class"])
def test_labels_that_the_rubric_outdates_come_first_or_are_confirmed(audit, monkeypatch, change):
    read(audit, 2)
    with Project.open(audit.session.project.path) as script:
        if change == "class":
            Labels.of(script).add_classes_named(["evasion"])
        else:
            script.add_guidance("Hedges count.")
    audit.poll()
    for row in drawn(audit)[:2]:
        assert audit.row == row and not audit.session.row_labels.given[row]
        assert "rubric has changed" in said(audit) and "margin is" not in said(audit)
        read(audit)
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    take_offer(audit, "They still hold…")
    assert audit.row == drawn(audit)[2] and "2 read" in said(audit)


def test_a_script_that_finishes_the_audit_ends_the_reading(audit):
    with Project.open(audit.session.project.path) as script:
        for row in script.auditing(most=25):
            script.label(row, truth(audit, row))
    audit.poll()
    assert not audit.workspace.checks.is_reading() and audit.workspace.rates.isVisible()
    assert len(Labels.of(audit.session.project).audits()) == 1


@pytest.mark.parametrize("paused", [False, True])
def test_a_script_that_ends_the_audit_without_a_new_label_is_noticed(audit, paused):
    read(audit, 3)
    if paused:
        audit.press("Esc")
        assert audit.workspace.audit_offer.go_on.isVisible()
    with Project.open(audit.session.project.path) as script:
        Auditing.of(script).close_audit()
    audit.poll()
    assert not audit.session.blind and not audit.workspace.audit_offer.go_on.isVisible()


def test_a_script_that_labels_an_audit_of_one_round_ends_the_reading(demo):
    rows = demo.session.project.audit(3)
    demo.workspace.checks.audit()
    assert demo.session.blind
    with Project.open(demo.session.project.path) as script:
        script.label(rows[0], "refusal")
        script.label(rows[1], "refusal")
        script.label(rows[2], "compliance")
    demo.poll()
    assert not demo.session.blind and demo.workspace.rates.isVisible()


def test_an_audit_starts_without_labels_or_classes(demo, monkeypatch):
    with demo.session.editing() as project:
        project.add_question("Is it kind?")
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: demo.settle() or True)
    demo.press("Ctrl+Shift+A")
    assert demo.session.blind and not demo.session.answers.classes
    demo.click(demo.tab.reader.no_classes.button)
    for key in "12" * (ROUND // 2):
        demo.window.commands[f"class_{key}"].trigger()
    demo.settle()
    assert demo.row == drawn(demo)[ROUND] and "margin is ±" in said(demo)


def test_a_pause_does_not_lead_to_the_pending_row(audit):
    table, pending = audit.tab.table, audit.row
    audit.press("Esc")
    last = table.rowAt(table.viewport().height() - 1)
    assert table.rowAt(0) <= audit.row <= last and not table.rowAt(0) <= pending <= last
    while audit.tab.navigator.can_go_back:
        audit.tab.navigator.back()
        assert audit.row != pending


def test_a_paused_audit_gives_a_grader_no_figures(audit):
    with audit.session.editing() as project:
        project.graders.add_column("written_as")
    read(audit, 5)
    audit.press("Esc")
    audit.window.commands["page_Graders"].trigger()
    audit.settle()
    page = audit.window.findChild(RubricPage)
    assert "hidden until" in page.figures.text() and not page.table.current.audit.rows
    audit.workspace.checks.finish_audit()
    audit.window.commands["page_Rates"].trigger()
    audit.window.commands["page_Graders"].trigger()
    audit.settle()
    assert page.table.current.audit.rows == 5


def test_the_status_line_counts_labels_that_are_to_be_read_again(audit):
    with audit.session.editing() as project:
        project.add_guidance("Be strict.")
    audit.settle()
    assert audit.workspace.tally.text().endswith("· 22 labeled")


def test_the_forecast_counts_whole_rounds(audit):
    auditor = Auditing.of(audit.session.project).auditor(None, None)
    assert f"About {auditor.rows_left(0.05)} more rows" in said(audit)
    read(audit, ROUND)
    auditor = Auditing.of(audit.session.project).auditor(None, None)
    near = auditor.margin * 0.99
    assert (auditor.rows_left(near), auditor.rows_left(near, 15), auditor.rows_left(0.9)) == (ROUND, 15, 0)


def test_a_margin_short_of_its_goal_is_not_written_as_the_goal():
    assert [Unit().margin(each) for each in (0.2, 0.203)] == ["±0.2", "±0.21"]
    assert [PERCENT.margin(each, bare=True) for each in (0.07, 0.1004)] == ["±7", "±10.1"]
