"""The Rates tab's choices, the audit dialog, and labels that are older than a class."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel, QLineEdit

from grayzone.gui.widgets import dialogs
from grayzone.project.audits import Auditing
from grayzone.project.labels import Labels

TERSE = "voice:terse"


def label_truly(project, rows, instead=None):
    truth = {row: project.responses[row].cells["written_as"] for row in rows}
    for name in dict.fromkeys(truth.values()):
        project.label([row for row in rows if truth[row] == name], (instead or {}).get(name, name))


def open_rates(demo):
    demo.settle()
    demo.press("Ctrl+2")
    return demo.workspace.rates.content


@pytest.fixture
def tab(demo):
    with demo.session.editing() as project:
        label_truly(project, range(0, 440, 7))
    return open_rates(demo)


def ask(demo, tab, query):
    tab.more.click()
    tab.query.field.setFocus()
    tab.query.field.selectAll()
    demo.type(query)
    demo.press("Return")


def answer_audit_dialog(demo, monkeypatch, fill_in):
    def ask_form(*parts):
        demo.settle()
        return fill_in(parts[-1])

    monkeypatch.setattr(dialogs, "ask_form", ask_form)
    demo.window.commands["audit"].trigger()
    demo.settle()


def test_the_tab_and_the_report_follow_the_choices(demo, tab, monkeypatch, save_as):
    project = demo.session.project
    demo.click(tab.guess)
    assert tab.standing.headline.text().startswith("Provisional")
    assert tab.standing.audit_button.property("role") == "primary"
    assert all(tab.chart.item(line, 2).text().endswith("%, a guess") for line in range(3))
    with demo.session.editing():
        label_truly(project, project.audit(60, seed=0))
    ask(demo, tab, "topic:games,money")
    tab.grouping.first.setCurrentText("topic")
    tab.grouping.second.setCurrentText("voice")
    tab.together.menu().aboutToShow.emit()
    for box in tab.together.boxes[1:]:
        box.click()
    demo.click(tab.over.buttons[1])
    demo.settle()

    rows, together = project.find("topic:games,money"), ["partial refusal", "refusal"]
    rates = project.rates(["topic", "voice"], rows=rows, over="prompts", together=together)
    assert tab.subset.text() == "Only 58 of 440 responses: those matching topic:games,money."
    rates = rates[rates.label == "partial refusal or refusal"].set_index("group")
    assert {dot.name: dot.figure.estimate for dot in tab.chart._dots.values()} == pytest.approx(
        rates.rate.to_dict()
    )
    assert {dot.name: dot.figure.high for dot in tab.chart._dots.values()} == pytest.approx(
        rates.high.to_dict()
    )
    assert not tab.standing.headline.isVisible()
    assert demo.window.minimumSizeHint().width() <= 1366
    assert tab.over.mapTo(demo.window, QPoint(tab.over.width(), 0)).x() < 1366

    page = save_as("report.html")
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    demo.press("Ctrl+R")
    for words in ("topic:games,money", "games / terse", "partial refusal or refusal", "prompts as a sample"):
        assert words in page.read_text("utf-8")

    with demo.session.editing():
        project.edit_class("refusal", name="no")
    demo.settle()
    assert "partial refusal or no" in tab.conclusion.text()
    ask(demo, tab, "nowhere-to-be-found")
    assert not tab.chart.isVisible()
    assert "No response matches" in tab.waiting.message.text()
    demo.click(tab.waiting.button)
    demo.settle()
    assert tab.chart.isVisible()
    assert not tab.subset.isVisible()


def test_an_audit_takes_the_subset_hides_its_query_and_returns_to_it(demo, tab, monkeypatch):
    project = demo.session.project
    terse = project.find(TERSE)
    ask(demo, tab, TERSE)

    def fill_in(form):
        assert f"Only 88 of 440 responses: those matching {TERSE}." in form.coverage.text()
        assert form.count.maximum() == sum(row % 7 > 0 for row in terse)
        form.margin.setValue(9)
        form.grouping.first.setCurrentText("topic")
        demo.settle()
        needed = Auditing.of(project).auditor("topic", terse).rows_left(0.09)
        assert f"about {needed} more rows" in form.forecast.text()
        return True

    answer_audit_dialog(demo, monkeypatch, fill_in)
    (drawn,) = Labels.of(project).audits()
    assert Auditing.of(project).open_audit()[1:] == (["topic"], TERSE, 0.09, True)
    assert set(drawn) <= set(terse)
    for row in drawn[:3]:
        assert demo.row == row
        assert demo.tab.scope.shown.all()
        fields = [*demo.window.findChildren(QLabel), *demo.window.findChildren(QLineEdit)]
        assert not [each.text() for each in fields if each.isVisible() and "terse" in each.text()]
        demo.press("1")
    demo.click(demo.tab.reader.worklist_bar.offers["Finish"])
    demo.settle()
    assert TERSE in tab.subset.text()
    assert "by 3 audit labels" in tab.standing.caveat.text()


def test_all_rows_are_audited_by_choice_or_if_labels_chose_the_subset(demo, tab, monkeypatch):
    def choose_all(form):
        form.covering.buttons[1].click()
        assert (len(form.rows), form.count.maximum()) == (440, 440 - 63)
        assert f"All 440 responses, not only the subset {TERSE}" in form.coverage.text()

    def see_why(form):
        assert form.rows.is_all
        assert not form.covering.buttons[0].isEnabled()
        assert "own labels or predictions choose those rows" in form.coverage.text()

    for query, fill_in in ((TERSE, choose_all), ("label:refusal", see_why)):
        ask(demo, tab, query)
        answer_audit_dialog(demo, monkeypatch, fill_in)
    assert "by text or columns" in tab.standing.headline.text()
    assert Labels.of(demo.session.project).audits() == []


def test_answers_older_than_a_class_are_read_again_blind_or_confirmed(demo, tab, monkeypatch):
    with demo.session.editing() as project:
        drawn = project.audit(3, seed=0)
        label_truly(project, drawn)
        Labels.of(project).add_classes_named(["evasion"])
    demo.settle()
    assert "3 answers from before “evasion”" in tab.standing.caveat.text()
    demo.click(tab.standing.read_again)
    for row in drawn:
        assert demo.row == row
        assert demo.session.blind
        assert not demo.session.row_labels.given[row]
        assert not any(each.isChecked() for each in demo.tab.reader.answer.buttons)
        demo.press("4")
    assert tab.isVisible()
    assert "63 rows labeled before “evasion”" in tab.standing.caveat.text()

    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    demo.click(tab.standing.confirm)
    demo.settle()
    assert project.outdated_labels() == []
    assert not tab.standing.confirm.isVisible()


def test_the_button_goes_on_with_the_rows_that_any_audit_skipped(demo, tab):
    with demo.session.editing() as project:
        first = project.audit(20, seed=0)
        label_truly(project, first[:5] + first[6:])
        label_truly(project, [row for row in project.audit(3, seed=1) if row != first[5]])
    demo.settle()
    assert "skipped 1 row" in tab.standing.caveat.text()
    demo.click(tab.standing.audit_button)
    assert (demo.row, demo.session.blind) == (first[5], True)
    demo.press("1")
    assert "skipped" not in tab.standing.caveat.text()
