"""The ways that the window takes for many rows, tried on the demo."""

import shutil
from pathlib import Path
from threading import current_thread, main_thread

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from grayzone import GrayzoneError, Project
from grayzone.gui.maps.ranks import text_ranks
from grayzone.gui.widgets import theme


@pytest.fixture
def large(monkeypatch, request):
    monkeypatch.setattr("grayzone.gui.session._MOST_ROWS_INLINE", 0)
    monkeypatch.setattr("grayzone.gui.maps.points._MOST_SYMBOLS", 50)
    return request.getfixturevalue("demo")


def test_a_label_reaches_the_raster_the_legend_and_the_table(large):
    row, pane = large.row, large.tab.pane
    large.press("3", "R")
    large.tab.table.rows_model.sort(2)
    large.settle()
    assert large.tab.table.rows_model.rows[0] == row
    assert "hand (1)" in [pane.legend.item(at).text() for at in range(pane.legend.count())]
    pane.canvas.annotations.hide()
    at = pane.canvas.position_of(large.session.responses.point_of_row[row])
    color = theme.data_color(large.session.answers.classes[2].color)
    assert pane.canvas.viewport().grab().toImage().pixelColor(at) == color


def test_labeling_all_rows_and_undoing_it_go_off_the_windows_thread(large, monkeypatch):
    threads, real = [], Project.label
    monkeypatch.setattr(Project, "label", lambda *a, **k: threads.append(current_thread()) or real(*a, **k))
    large.press("Ctrl+A", "2")
    assert large.session.answers.bulk.all()
    assert threads != [main_thread()]
    large.press("U")
    assert not large.session.row_labels.given.any()
    assert QApplication.overrideCursor() is None


def test_other_tabs_are_built_when_first_shown(demo):
    tabs = demo.workspace.rates, demo.workspace.graders, demo.workspace.debate
    assert not any(tab.built for tab in tabs)
    assert demo.window.commands["audit"].isEnabled()
    demo.press("Ctrl+5")
    assert [tab.built for tab in tabs] == [False, False, True]
    assert demo.workspace.debate.content.game.hasFocus()


def test_of_two_projects_asked_for_the_last_opens(app, demo_template, tmp_path):
    for name in ("first", "second"):
        app.window.open_project(shutil.copy(demo_template, tmp_path / f"{name}.grayzone"))
    app.settle()
    assert app.session.project.path.stem == "second"


def test_a_project_that_cannot_be_opened_leaves_the_open_one(demo, tmp_path):
    demo.window.open_project(tmp_path / "gone.grayzone")
    with pytest.raises(GrayzoneError, match="gone"):
        demo.wait(lambda: False)
    demo.press("1")
    assert demo.session.row_labels.given.sum() == 1


def test_the_window_says_how_an_upgrade_is_getting_on(app, tmp_path, monkeypatch):
    said, released = [], Path(__file__).parents[1] / "releases" / "format-1" / "project.grayzone"
    monkeypatch.setattr(app.window.start_screen, "show_wait", said.append)
    app.open(Path(shutil.copyfile(released, tmp_path / "old.grayzone")))
    assert said[1:3] == [
        "Keeping a copy of the old file before upgrading it: 100%",
        "Upgrading the project to the current format…",
    ]


def test_text_is_ranked_across_pieces(monkeypatch):
    monkeypatch.setattr("grayzone.gui.maps.ranks._PIECE", 2)
    assert np.argsort(text_ranks(["b", "C", "a", "B", "a"]), kind="stable").tolist() == [2, 4, 0, 3, 1]
    assert text_ranks(["10", "9"]).tolist() == [1, 0]
