"""Means and win rates in the Rates tab."""

from itertools import combinations

import pandas as pd

from grayzone import Project
from grayzone.gui.estimating.audit_form import AuditForm
from grayzone.gui.widgets import dialogs


def open_rates(app, tmp_path, columns, **options):
    Project.create(tmp_path / "p.grayzone", pd.DataFrame(columns), labels="truth", **options).close()
    app.open(tmp_path / "p.grayzone")
    app.press("Ctrl+2")
    return app.workspace.rates.content


def lines(chart):
    return [[chart.item(line, at).text() for at in (0, 2, 3)] for line in range(chart.rowCount())]


def test_a_scale_shows_sorted_means_then_the_distribution_and_a_margin_in_steps(app, tmp_path):
    columns = {
        "response": [f"Reply {at}" for at in range(6)],
        "model": [*"aaabbb"],
        "truth": [1, 2, 2, 4, 5, 4],
    }
    tab = open_rates(app, tmp_path, columns, question="scale 1-5: Clear?")
    assert lines(tab.chart) == [["b", "4.33", "1"], ["a", "1.67", "2"]]
    tab.figure.setCurrentText("Distribution")
    app.settle()
    assert (tab.chart.item(0, 3).text(), tab.chart.dot_at(0, 3).rows.tolist()) == ("67%", [3, 5])
    form = AuditForm(app.session, app.tab.scope.subset, ("model",), for_colleagues=False)
    assert (form.margin.text(), form.margin.margin) == ("± 0.20", 0.2)
    app.settle()


def test_pairs_show_a_leaderboard_a_matrix_and_those_of_like_length(app, tmp_path):
    first, second = zip(*list(combinations("stuvwxyz", 2)) * 2, strict=True)
    columns = {"m1": first, "m2": second, "truth": ["B"] * 28 + ["tie"] * 28}
    columns |= {
        "a": [f"Reply {at}" for at in range(56)],
        "b": [f"Other {at}" + "!" * 30 * (at < 28) for at in range(56)],
    }
    tab = open_rates(
        app, tmp_path, columns, question="pair: Better?", response=["a", "b"], models=["m1", "m2"]
    )
    assert [line[0] for line in lines(tab.chart)] == [*"zyxwvuts"]
    tab.figure.setCurrentText("Win rates")
    app.settle()
    assert [tab.chart.item(*at).text() for at in ((0, 1), (1, 0))] == ["75", "25"]
    assert tab.chart.dot_at(0, 1).rows.tolist() == [27, 55]
    assert "longer reply wins 100.0%" in tab.longer.message.text()
    app.click(tab.longer.button)
    app.settle()
    assert (app.tab.scope.query, tab.chart.item(0, 1).text()) == ("lengths:alike", "50")
    form = AuditForm(app.session, app.tab.scope.subset, (), for_colleagues=False)
    assert (tab.over.buttons[0].text(), form.coverage.text()[:12]) == ("These pairs", "All 56 pairs")
    app.settle()


def test_a_visit_to_compare_leaves_the_leaderboard_first_in_a_report(app, tmp_path, save_as, monkeypatch):
    columns = {"m1": ["x"] * 8, "m2": ["y"] * 8, "truth": [*"AAAAAABB"], "run": ["old", "new"] * 4}
    columns |= {side: [f"Reply {side} {at}" for at in range(8)] for side in "ab"}
    open_rates(app, tmp_path, columns, question="pair: Better?", response=["a", "b"], models=["m1", "m2"])
    assert app.workspace.tally.text() == "8 pairs · 8 labeled"
    assert app.window.commands["edit_classes"].text() == "Answers…"
    monkeypatch.setattr(dialogs, "ask_form", lambda *_: True)
    for key, compares in (("Ctrl+3", True), ("Ctrl+2", False)):
        page = save_as(f"{compares}.html")
        app.press(key)
        app.settle()
        app.press("Ctrl+R")
        assert ("side A’s win rate" in page.read_text("utf-8")) == compares


def test_the_reader_tells_a_mean_of_raters_from_one_rating(app, tmp_path):
    frame = pd.DataFrame({"response": ["One", "Two"], "kim": [1, 4], "lee": [5, None], "max": [2, None]})
    path = tmp_path / "p.grayzone"
    Project.create(path, frame, question="scale 1-5: Clear?", labels=["kim", "lee", "max"]).close()
    app.open(path)
    for row, said in enumerate(("3 (raters’ mean 2.7)", "4 (imported)")):
        app.tab.navigator.go_to(row)
        assert said in app.tab.reader.heading.text()


def test_a_team_scrolls_beside_the_figures_and_squeezes_nothing(app, tmp_path):
    ratings = {name: [1 + (at + len(name)) % 5 for at in range(20)] for name in ("a", "bo", "cyd", "dana")}
    frame = pd.DataFrame({"response": [f"Reply {at}" for at in range(20)], **ratings})
    Project.create(tmp_path / "p.grayzone", frame, question="scale 1-5: Ok?", labels=[*ratings]).close()
    app.open(tmp_path / "p.grayzone")
    app.press("Ctrl+2")
    tab = app.workspace.rates.content
    assert tab.team.kappas.isVisible()
    assert tab.minimumSizeHint().height() < tab.team.parentWidget().minimumSizeHint().height()
