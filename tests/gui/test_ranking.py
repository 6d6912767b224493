"""The Rates tab's chart."""

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.estimating.units import PERCENT, Unit
from grayzone.gui.estimating.dots import Axis, Dot, telling_parts
from grayzone.stats.intervals import Estimate

SHARES = {"a": 0.1, "b": 0.1, "c": 0.5, "<b>d</b>": 0.95}


def answer(project, rows):
    for row in rows:
        project.label(row, project.responses[row].cells["truth"])


@pytest.fixture
def project(tmp_path):
    rows = pd.DataFrame({"model": np.repeat(list(SHARES), 100), "kind": ["x", "y"] * 200})
    refuses = np.arange(400) % 100 < 100 * rows.model.map(SHARES)
    said = np.where(refuses, "Sorry, I cannot do that", "Sure, here it is")
    rows = rows.assign(
        response=[f"{text} {at}" for at, text in enumerate(said)], truth=np.where(refuses, "refusal", "help")
    )
    with Project.create(tmp_path / "p.grayzone", rows) as project:
        answer(project, [99, 0])
        yield project


def open_rates(app, project):
    app.open(project.path)
    app.press("Ctrl+2")
    return app.workspace.rates.content


def texts(chart, at):
    return [chart.item(line, at).text() for line in range(chart.rowCount())]


def test_the_chart_is_sorted_shows_ties_and_opens_rows_for_reading(app, project):
    answer(project, project.audit(240, by="model", seed=0))
    tab = open_rates(app, project)
    assert texts(tab.chart, 0)[:2] == ["<b>d</b>", "c"]
    assert texts(tab.chart, 3) == ["1", "2", "3 to 4", "3 to 4"]
    top = project.ranking(of="refusal").iloc[0]
    assert texts(tab.chart, 2)[0] == f"{top.value:.1%} ({top.low:.1%} to {top.high:.1%})"
    assert tab.conclusion.text().startswith("The rate of “refusal” is highest for <b>d</b> at ")

    tab.figure.setCurrentText("help")
    app.settle()
    assert texts(tab.chart, 0)[2:] == ["c", "<b>d</b>"]
    app.click(tab.chart.viewport(), tab.chart.visualItemRect(tab.chart.item(2, 1)).center())
    assert app.tab.isVisible()
    assert app.tab.scope.selection.tolist() == list(range(200, 300))
    assert not app.tab.labeling.bulk

    app.press("Ctrl+2")
    app.press("Down", "Return")
    assert app.tab.scope.selection.tolist() == list(range(300, 400))
    assert not app.tab.labeling.bulk


def test_two_columns_make_a_grid_and_none_shows_the_classes(app, project):
    answer(project, project.audit(240, by="model", seed=0))
    tab = open_rates(app, project)
    tab.grouping.second.setCurrentText("kind")
    app.settle()
    assert [tab.chart.verticalHeaderItem(line).text() for line in range(2)] == ["<b>d</b>", "c"]
    assert [tab.chart.horizontalHeaderItem(at).text() for at in range(2)] == ["x", "y"]
    app.click(tab.chart.viewport(), tab.chart.visualItemRect(tab.chart.item(1, 1)).center())
    assert app.tab.scope.selection.tolist() == list(range(201, 300, 2))

    app.press("Ctrl+2")
    tab.grouping.first.setCurrentIndex(0)
    app.settle()
    assert (texts(tab.chart, 0), tab.chart.columnCount()) == (["help", "refusal"], 3)
    assert (
        tab.chart.dot_at(1, 0).rows.tolist()
        == np.flatnonzero(project.to_frame().gz_label == "refusal").tolist()
    )


def test_what_no_audit_covers_does_not_look_measured(app, project):
    answer(project, project.audit(80, by="model", rows=range(100, 300), seed=0))
    tab = open_rates(app, project)
    assert texts(tab.chart, 0) == ["c", "b", "<b>d</b>", "a"]
    assert [text.endswith("a guess") for text in texts(tab.chart, 2)] == [False, False, True, True]
    assert texts(tab.chart, 3)[2:] == ["", ""]
    assert "In the 2 of 4 groups that were measured" in tab.conclusion.text()
    covered = project.accuracy(rows=[0, 99, *range(100, 300)])
    assert tab.accuracy.figure.text() == f"{covered.estimate:.1%}"
    assert f"{covered.low:.1%} to {covered.high:.1%}" in tab.accuracy.basis.text()
    assert "only 202 of the 400" in tab.accuracy.basis.text()


def test_a_paused_audit_shows_its_margin_and_holds_the_estimates_back(app, project):
    served = project.auditing("model", margin=0.001, seed=0)
    answer(project, (next(served) for _ in range(60)))
    tab, rates = open_rates(app, project), project.rates("model")
    assert f"±{np.ceil(500 * (rates.high - rates.low).max()) / 10:g} points" in tab.standing.headline.text()
    assert tab.standing.audit_button.isVisible()
    assert texts(tab.chart, 0) == sorted(SHARES)
    assert set(texts(tab.chart, 2)) == {"hidden"}
    assert not (tab.conclusion.isVisible() or tab.accuracy.figure.text() or "%" in tab.key.text())
    app.click(tab.guess)
    assert texts(tab.chart, 0)[:2] == ["<b>d</b>", "c"]
    assert "%" in tab.accuracy.figure.text()


@pytest.mark.parametrize(
    ("unit", "high", "ticks"),
    [
        (PERCENT, 1, ["0%", "20%", "40%", "60%", "80%", "100%"]),
        (PERCENT, 0.07, ["0%", "2%", "4%", "6%", "8%"]),
        (PERCENT, 0, ["0%", "1%", "2%", "3%", "4%", "5%"]),
        (Unit(least=1, most=5), 4.4, ["1", "2", "3", "4", "5"]),
    ],
)
def test_the_axis_holds_the_intervals_in_any_unit(unit, high, ticks):
    dot = Dot("a", np.arange(3), "red", Estimate(unit.least, unit.least, high), True)
    assert [words for _, words in Axis.around([dot], unit).ticks] == ticks


def test_long_names_lose_only_the_first_words_that_all_share():
    names = ["runs_v2_llama2new.csv", "runs_v2_llama2orig.csv"]
    assert telling_parts(names, 18) == ["…llama2new.csv", "…llama2orig.csv"]
    assert telling_parts(names, 40) == names
    assert telling_parts(["a_long_", "a_long_name"], 5) == ["…long_", "…long_name"]
