import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from grayzone import Project
from grayzone.estimating.comparing.choices import Sides


@pytest.fixture
def weeks(app, tmp_path, sample_rows):
    """Opens an audited week from a folder, and returns a writer of the next, which has a new LLM."""
    rows, logs = pd.DataFrame(sample_rows), tmp_path / "logs"
    logs.mkdir()

    def write(number, folder=logs, **columns):
        times = pd.date_range(f"2026-11-{7 * number + 2:02}", periods=len(rows), freq="h")
        week = rows.assign(created=times, response=rows.response + f" ({number})", **columns)
        week.to_csv(folder / f"w{number}.csv", index=False)
        return folder / f"w{number}.csv"

    write(1)
    with Project.create(tmp_path / "p.grayzone", logs, question="refusal") as project:
        for row in project.audit(20, seed=0):
            project.label(row, rows.truth[row])
    app.open(tmp_path / "p.grayzone")
    return lambda folder=logs: write(2, folder, model="<b>gamma</b>")


def news_of(app):
    app.wait(lambda: app.workspace and app.workspace.news.isVisible())
    return [label.text() for label in app.workspace.news.findChildren(QLabel)]


def drop(app, path):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(path))])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, files, *keys))
    dialog = QApplication.activeModalWidget()
    app.wait(dialog.create_button.isEnabled)
    return dialog


def test_a_log_that_gives_no_rows_is_named_beside_the_new_week(app, weeks):
    weeks().with_name("odd.csv").write_text("seed,heat\n1,0.7\n")
    app.press("F5")
    assert "New model: <b>gamma</b>, in 60 rows." in news_of(app)
    assert "Took no rows from odd.csv" in app.workspace.banner.message.text()


def test_a_key_takes_the_week_and_a_button_audits_it_and_ends_on_the_trend(app, weeks):
    app.press("F5")
    app.wait(lambda: "Nothing is new" in app.workspace.message.text())
    assert not app.workspace.news.isVisible()
    weeks()
    app.press("F5")
    assert "New model: <b>gamma</b>, in 60 rows." in news_of(app)
    app.workspace.news.margin.setValue(30)
    app.click(app.workspace.news.audit)
    app.wait(lambda: app.session.blind)
    assert not app.workspace.news.isVisible()
    while app.session.blind:
        assert app.row >= 60
        app.press("1")
        app.settle()
    assert app.workspace.rates.isVisible() and app.workspace.rate_choices.columns == ("created:week",)


def test_dropped_files_join_the_open_project(app, weeks, tmp_path):
    app.click(drop(app, weeks(tmp_path)).create_button)
    assert "60 new responses, from w2.csv." in news_of(app)


def test_dropped_files_can_still_make_a_project(app, weeks, tmp_path):
    buttons = drop(app, weeks(tmp_path)).findChildren(QPushButton)
    app.click(next(each for each in buttons if each.text() == "New project instead"))
    app.wait(lambda: (x := QApplication.activeModalWidget()) and x.windowTitle() == "New project")
    QApplication.activeModalWidget().reject()


def test_a_week_that_a_script_added_is_news_on_opening(app, weeks):
    path = app.session.project.path
    app.window.close_project()
    weeks()
    with Project.open(path) as project:
        project.add_files()
    app.open(path)
    assert "60 new responses, from w2.csv." in news_of(app)


@pytest.mark.parametrize("is_wanted", [False, True])
def test_a_foreign_file_is_previewed_while_the_week_goes_in(app, weeks, is_wanted):
    weeks().with_name("odd.csv").write_text("prompt,response,seed,heat\nHi,Hello,1,0.7\n")
    app.window.commands["take_new"].trigger()
    app.wait(lambda: (x := QApplication.activeModalWidget()) and x.create_button.isEnabled())
    dialog = QApplication.activeModalWidget()
    assert dialog.file_box.currentText() == "odd.csv (1)" and "unlike" in dialog.problem.text()
    app.click(dialog.create_button) if is_wanted else dialog.reject()
    app.wait(lambda: app.workspace and len(app.session.responses) == 120 + is_wanted)
    app.settle()
    assert ("Took no rows" in app.workspace.banner.message.text()) != is_wanted
    assert "Remove the file added last" in app.workspace.message.text()


def test_a_new_week_keeps_the_grouping(app, weeks):
    def take(rows):
        app.press("F5")
        app.wait(lambda: app.workspace and len(app.session.responses) == rows)
        app.settle()
        app.window.commands["page_Compare"].trigger()
        app.settle()

    path = weeks()
    take(120)
    app.workspace.rate_choices.group_by(("created:week",))
    app.workspace.compare.content.choose(Sides("created:week", "2026-W46", "2026-W47"))
    path.with_name("w3.csv").write_text(path.read_text().replace("2026-11", "2026-12").replace("(2)", "(3)"))
    take(180)
    assert app.workspace.rate_choices.columns == ("created:week",)
    assert app.workspace.compare.content.controls.sides == ("created:week", "2026-W47", "2026-W51")
