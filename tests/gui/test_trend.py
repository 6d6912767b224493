"""Time as a grouping and as a filter, in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QDate

from grayzone import Project
from grayzone.gui.subsets.filter_button import FilterButton
from grayzone.gui.widgets import dialogs

MONDAYS = ["2026-11-02", "2026-11-09", "2026-11-23", "2026-11-30"]  # 2026-W47 has no rows.


def weeks(truths):
    """Return 40 rows a week, of two models in turn."""
    times = pd.to_datetime(np.repeat(MONDAYS, 40)) + pd.to_timedelta(np.arange(160) % 40 * 4, unit="h")
    texts = [f"Reply {at}" for at in range(160)]
    return pd.DataFrame(
        {"response": texts, "model": ["a", "<b>"] * 80, "created": times.astype(str), "truth": truths}
    )


def open_trend(app, tmp_path, rows, **options):
    Project.create(tmp_path / "p.grayzone", rows, labels="truth", **options).close()
    app.open(tmp_path / "p.grayzone")
    app.press("Ctrl+2")
    tab = app.workspace.rates.content
    tab.grouping.first.setCurrentText("Week of created")
    app.settle()
    return tab


def figures(chart):
    return {name: [x.dot.figure.estimate for x in own] for name, own in chart.lines.items()}


@pytest.fixture
def tab(app, tmp_path):
    truths = [*["refusal", "help", "help", "help"] * 20, *["refusal"] * 40, *[""] * 40]
    return open_trend(app, tmp_path, weeks(truths))


def test_weeks_lie_on_a_true_axis_and_an_unaudited_one_has_no_height(app, tab, monkeypatch):
    offered = [tab.grouping.first.itemData(at) for at in range(tab.grouping.first.count())]
    assert "created" not in offered
    assert {"created:hour", "created:day", "created:month"} < set(offered)
    chart = tab.trend.chart
    assert figures(chart)[""][:3] == pytest.approx([0.25, 0.25, 1])
    first, second, third, last = map(chart.place_of, chart.lines[""])
    assert third.x() - second.x() == pytest.approx(2 * (second.x() - first.x()))
    assert third.y() < first.y() < last.y()
    assert last.y() > first.y() + (first.y() - third.y()) * (0.25 - chart.axis.start) / 0.75
    assert tab.conclusion.text().startswith("2026-W49 is not audited")
    forms = []
    monkeypatch.setattr(dialogs, "ask_form", lambda *parts: forms.append(parts[-1]))
    app.click(tab.audit_periods)
    assert np.flatnonzero(forms[0].rows.mask).tolist() == list(range(120, 160))
    assert forms[0].grouping.columns == ("created:week",)
    app.settle()


def test_a_paused_audit_of_a_week_hides_the_line(app, tab, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    app.click(tab.audit_periods)
    app.settle()
    assert app.row >= 120
    app.press("1", "Esc", "Ctrl+2")
    chart = tab.trend.chart
    assert [x.dot.figure for x in chart.lines[""]] == [None] * 4
    assert len({chart.place_of(x).y() for x in chart.lines[""]}) == 1
    assert "hidden" in chart.lines[""][0].dot.description(chart.axis.unit)


def test_a_point_opens_its_rows_or_the_comparison_with_the_period_before(app, tab):
    tab.grouping.second.setCurrentText("model")
    app.settle()
    chart = tab.trend.chart
    assert figures(chart)["a"][:2] == pytest.approx([0.5, 0.5])
    app.click(chart, chart.place_of(chart.lines["a"][1]).toPoint())
    assert app.tab.scope.selection.tolist() == list(range(40, 80, 2))
    app.press("Ctrl+2", "Down", "Home", "Return")
    assert app.tab.scope.selection.tolist() == list(range(1, 40, 2))
    app.press("Ctrl+2", "Right", "Right", "Shift+Return")
    comparison = app.workspace.compare.content.comparison
    assert comparison.sides == ("created:week", "2026-W46", "2026-W48")
    assert comparison.breakdown.column == "model"
    assert app.window.minimumSizeHint().height() < 660  # What is new may stand above the tabs.


def test_a_scale_has_a_line_for_its_mean_and_one_for_each_rating(app, tmp_path):
    tab = open_trend(app, tmp_path, weeks([1, 3] * 60 + [3] * 40), question="scale 1-3: Clear?")
    assert figures(tab.trend.chart) == {"": pytest.approx([2, 2, 2, 3])}
    assert "rose to 3.00 in 2026-W49" in tab.conclusion.text()
    tab.figure.setCurrentText("Distribution")
    app.settle()
    assert figures(tab.trend.chart)["1"] == pytest.approx([0.5, 0.5, 0.5, 0])


def test_tags_have_a_line_each(app, tmp_path):
    tab = open_trend(
        app, tmp_path, weeks(["late;rude", "late"] * 60 + ["none"] * 40), question="tags: Wrong?"
    )
    assert figures(tab.trend.chart) == {"late": [1, 1, 1, 0], "rude": [0.5, 0.5, 0.5, 0]}


def test_pairs_have_a_line_for_the_win_rate(app, tmp_path):
    rows = weeks(["A", "tie"] * 60 + ["B"] * 40).assign(rival="Other", model="x", against="y")
    sides = {"response": ["response", "rival"], "models": ["model", "against"]}
    tab = open_trend(app, tmp_path, rows, question="pair: Better?", **sides)
    assert figures(tab.trend.chart) == {"x against y": pytest.approx([0.75, 0.75, 0.75, 0])}
    tab.figure.setCurrentText("Rate of tie")
    app.settle()
    assert figures(tab.trend.chart) == {"": pytest.approx([0.5, 0.5, 0.5, 0])}


def test_the_filter_takes_recent_periods_and_a_range(app, tab, monkeypatch):
    def choose(title):
        menu = app.tab.findChild(FilterButton).menu()
        menu.aboutToShow.emit()
        dates = next(x.menu() for x in menu.actions() if x.text().startswith("created"))
        dates.aboutToShow.emit()
        app.settle()
        next(x for x in dates.actions() if x.text().startswith(title)).trigger()
        app.settle()
        return app.tab.scope.query, int(app.tab.scope.shown.sum())

    def backwards(_parent, _title, _verb, days, _said):
        days.itemAt(1).widget().setDate(QDate(2026, 11, 23))
        days.itemAt(3).widget().setDate(QDate(2026, 11, 9))
        return True

    monkeypatch.setattr(dialogs, "ask_form", backwards)
    app.tab.scope.query = "model:a"
    assert choose("Latest week") == ("model:a created:2026-W49", 20)
    assert choose("Latest 28 days") == ("model:a created:>=2026-11-09", 60)
    assert choose("Range") == ("model:a created:2026-11-09..2026-11-23", 23)
    assert choose("Any time") == ("model:a", 80)


def test_an_audit_after_adding_is_of_the_new_rows_unless_all_are_chosen(app, tmp_path, monkeypatch):
    rows = weeks(["refusal", "help"] * 80)
    with Project.create(tmp_path / "p.grayzone", rows[:120]) as project:
        for row in project.audit(30, seed=0):
            project.label(row, rows.truth[row])
        project.add_files(rows[120:])
    seen = []

    def look(*parts):
        for choice in parts[-1].covering.buttons:
            choice.click()
            seen.append((len(parts[-1].rows), parts[-1].coverage.text()))

    monkeypatch.setattr(dialogs, "ask_form", look)
    app.open(tmp_path / "p.grayzone").workspace.checks.start_audit()
    assert [count for count, _ in seen] == [40, 160]
    assert seen[0][1].startswith("The 40 responses that no earlier audit covers.")
    app.settle()
