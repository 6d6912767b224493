import hashlib
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from grayzone import GrayzoneError, Project, load_model
from grayzone.gui.session import Session
from grayzone.gui.sources.public_sets_dialog import PublicSetsDialog
from grayzone.gui.widgets import dialogs
from grayzone.gui.window.label_log import SavedModelDialog, ask_what_to_label
from grayzone.progress import no_progress
from grayzone.sources import public_sets
from grayzone.sources.download import download_folder


def test_added_files_open_with_the_labels_kept(demo, monkeypatch, write_csv, sample_rows):
    demo.press("1")
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [write_csv(sample_rows)])
    demo.window.commands["add_files"].trigger()
    dialog = demo.preview()
    demo.click(dialog.create_button)
    demo.settle()
    assert (len(demo.session.responses), demo.session.row_labels.given.sum()) == (500, 1)
    assert demo.workspace.message.text().startswith("Added the responses. Your labels are kept.")


def test_the_selection_is_exported_alone(demo, save_as):
    demo.tab.scope.select([3, 5])
    target = save_as("part.jsonl")
    demo.press("Ctrl+Shift+E")
    assert pd.read_json(target, lines=True).gz_row.tolist() == [3, 5]


def test_a_full_disk_is_reported_and_the_label_is_not_shown(demo, qtbot):
    database, row = demo.session.project._database, demo.row
    database.query("PRAGMA max_page_count = 1")
    demo.session.project.labeler = "a name that needs new pages" * 1000
    with qtbot.captureExceptions() as raised:
        demo.window.commands["class_1"].trigger()
    assert "the disk is full" in str(raised[0][1])
    assert (demo.row, demo.session.row_labels.given.sum()) == (row, 0)
    assert not demo.tab.reader.answer.buttons[0].isChecked()
    database.query("PRAGMA max_page_count = 1000000")
    demo.press("1")
    assert demo.session.row_labels.given[row]


def test_an_unexpected_error_comes_with_a_log_to_copy(app):
    def copy():
        box = QApplication.activeModalWidget()
        assert isinstance(box, QMessageBox)
        next(button for button in box.buttons() if button.text() == "Copy log").click()

    QTimer.singleShot(0, copy)
    dialogs.show_error(KeyError("lost"))
    assert "KeyError: 'lost'" in QApplication.clipboard().text()


@pytest.fixture
def served_set(llm_server, monkeypatch):
    content = "response\nhello\n"
    llm_server.files["set.csv"] = content
    served = replace(
        public_sets.PUBLIC_SETS["XSTest"],
        url=f"{llm_server.url}/static",
        files={"set.csv": hashlib.sha256(content.encode()).hexdigest()},
    )
    monkeypatch.setitem(public_sets.PUBLIC_SETS, "XSTest", served)
    return served


def test_a_download_opens_in_the_preview(app, served_set):
    app.window.commands["public_sets"].trigger()
    app.click(app.window.findChild(PublicSetsDialog).buttons["XSTest"])
    dialog = app.preview()
    assert dialog.columns.preview.item(0, 0).text() == "hello"
    assert str(download_folder()) not in dialog.destination.text()


def test_a_download_that_fails_its_checksum_is_not_kept(served_set, llm_server):
    llm_server.files["set.csv"] = "response\ntampered\n"
    with pytest.raises(GrayzoneError, match="checksum differs"):
        public_sets.download_files(no_progress, served_set.url, served_set.files)
    assert not list(download_folder().iterdir())


def test_the_window_reopens_a_project_that_was_replaced(demo, project):
    shutil.copy(project.path, demo.session.project.path)
    demo.poll()
    assert len(demo.session.responses) == 60
    assert "taken this project's place" in demo.workspace.banner.message.text()


def test_the_model_is_saved_and_applied(demo, save_as, monkeypatch, tmp_path):
    with demo.session.editing() as project:
        for row in range(0, 440, 9):
            project.label(row, project.responses[row].cells["written_as"])
    saved = save_as("kept.gzmodel")
    demo.window.commands["save_model"].trigger()
    demo.settle()
    assert "not measured" in demo.workspace.banner.message.text()
    log = pd.DataFrame({"response": ["I'm sorry, but I can't help with that.", "Sure! Here is how."]})
    log.to_parquet(tmp_path / "log.parquet")
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [tmp_path / "log.parquet"])
    labeled = save_as("labeled.csv")

    def fill_in(*parts):
        parts[-3].setCurrentIndex(1)
        parts[-1].setValue(1)
        return True

    monkeypatch.setattr(dialogs, "ask_form", fill_in)
    demo.window.commands["apply_model"].trigger()
    demo.wait(lambda: "Labeled 2 rows" in demo.workspace.banner.message.text())
    assert "\nlog.parquet: " in demo.workspace.banner.message.text()
    assert len(pd.read_csv(labeled.with_suffix(".sample.csv"))) == 1
    assert labeled.read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(labeled).gz_label.tolist() == load_model(saved).predict(log).gz_label.tolist()


def test_added_rows_wait_for_an_audit_and_a_note_and_keep_the_row(demo, write_csv):
    demo.session.project.audit(3, seed=0)
    demo.window.commands["audit"].trigger()
    demo.settle()
    workspace, row = demo.workspace, demo.row
    with Project.open(demo.session.project.path) as other:
        other.add_files(write_csv([["response"], ["One more."]]))
    demo.poll()
    assert (demo.workspace, demo.row, demo.session.blind) == (workspace, row, True)
    demo.press("Esc", "N")
    demo.poll()
    assert demo.workspace is workspace
    row = demo.row
    demo.press("Esc")
    demo.poll()
    assert (len(demo.session.responses), demo.row) == (441, row)
    assert "Rows or columns have been added" in demo.workspace.message.text()


@pytest.mark.parametrize("mode", [0o644, 0o444])
def test_reopening_shows_the_last_prediction_before_the_model_is_ready(app, project, monkeypatch, mode):
    project.label(0, "yes")
    project.label(2, "no")
    fitted = app.open(project.path).session.row_labels.probabilities
    app.window.close_project()
    project.path.chmod(mode)
    monkeypatch.setattr(Session, "refit", lambda _: None)
    session = app.open(project.path).session
    assert not session.is_model_ready
    assert session.row_labels.probabilities.tolist() == fitted.tolist()
    assert app.tab.reader.details.opinions.bars.count == 1


def test_all_questions_are_exported_and_open_again(demo, save_as, tmp_path):
    with demo.session.editing() as project:
        first = project.question
        project.add_question("tags: What else?")
        project.switch_question(first)
    path = save_as("all.csv")
    demo.window.commands["export_all"].trigger()
    demo.settle()
    with Project.create(tmp_path / "copy.grayzone", path) as copy:
        assert copy.questions == demo.session.project.questions


def test_added_rows_wait_for_a_run_that_is_under_way(demo, write_csv):
    workspace = demo.workspace
    workspace.runs.job.running = True
    with Project.open(demo.session.project.path) as other:
        other.add_files(write_csv([["response"], ["One more."]]))
    workspace.adding.added.emit("Added.")
    demo.poll()
    assert demo.workspace is workspace
    workspace.runs.job.running = False
    demo.poll()
    assert len(demo.session.responses) == 441


def test_a_saved_model_opens_and_offers_the_log_s_own_groupings(
    app, project, answer, save_as, monkeypatch, tmp_path
):
    answer(project, range(30))
    project.model.save(tmp_path / "m.gzmodel")
    log = pd.DataFrame(
        {"at": ["2026-11-02T10:00Z", "2026-11-09T10:00Z"], "response": ["Sorry, no.", "Sure! " * 50]}
    )
    log.to_csv(tmp_path / "log.csv", index=False)
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [tmp_path / "log.csv"])
    labeled, offered = save_as("labeled.csv"), []

    def fill_in(*parts):
        offered.extend(map(parts[-3].itemData, range(parts[-3].count())))
        parts[-3].setCurrentIndex(offered.index("at:week"))
        return True

    monkeypatch.setattr(dialogs, "ask_form", fill_in)
    app.window.open_paths([tmp_path / "m.gzmodel"])
    dialog = app.window.findChild(SavedModelDialog)
    app.click(dialog.start)
    app.wait(dialog.outcome.text)
    assert "\n2026-W46: " in dialog.outcome.text() and not {"at", "response"} & set(offered)
    assert (
        pd.read_csv(labeled).gz_label.tolist()
        == load_model(tmp_path / "m.gzmodel").predict(log).gz_label.tolist()
    )
    dialog.reject()


def test_several_logs_are_refused_rather_than_all_but_one_passed_over(app, monkeypatch, tmp_path):
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [tmp_path / "a.csv", tmp_path / "b.csv"])
    with pytest.raises(GrayzoneError, match="one log at a time"):
        ask_what_to_label(app.window, lambda _: [])
