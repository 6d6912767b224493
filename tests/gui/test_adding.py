import threading

import pandas as pd
import pytest

from grayzone import Project
from grayzone.gui.widgets import dialogs
from grayzone.project.imports import Imports

LOG = pd.DataFrame({"prompt": "Hi", "said": [f"reply {n}" for n in range(30)], "answer": "gold", "kind": "a"})


@pytest.fixture
def log(app, tmp_path):
    Project.create(tmp_path / "p.grayzone", LOG[:20], response="said", labels="kind").close()
    return app.open(tmp_path / "p.grayzone")


def preview(log, monkeypatch, path):
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [path])
    log.window.commands["add_files"].trigger()
    return log.preview()


def test_a_file_is_read_as_before_asked_about_and_removed(log, monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(dialogs, "choose", lambda _, words, *verbs: asked.append(words) or verbs[0])
    LOG.to_csv(tmp_path / "grown.csv", index=False)
    log.click(preview(log, monkeypatch, tmp_path / "grown.csv").create_button)
    log.wait(lambda: log.workspace is not None and len(log.session.responses) == 30)
    log.settle()
    assert "20 of the 30 rows of grown.csv repeat" in asked[0]
    assert (log.session.responses[29].text, log.session.answers.read.sum()) == ("reply 29", 30)
    log.window.commands["remove_file"].trigger()
    log.wait(lambda: log.workspace is not None and len(log.session.responses) == 20)
    assert "10 rows out of the project, with 10 labels" in asked[1]


def test_gold_answers_are_not_taken_unasked(log, monkeypatch, tmp_path):
    LOG.drop(columns="said").to_csv(tmp_path / "gold.csv", index=False)
    dialog = preview(log, monkeypatch, tmp_path / "gold.csv")
    log.click(dialog.create_button)
    assert dialog.problem.text() == "Say which column holds the responses."
    dialog.reject()


def test_the_window_notices_a_removal_though_as_many_rows_came(log):
    path = log.session.project.path
    with Project.open(path) as other:
        other.add_files(LOG[20:].assign(said=LOG.said + " wrong"))
        log.session.catch_up()
        log.wait(lambda: log.workspace is not None and len(log.session.responses) == 30)
        log.settle()
        other.remove_file(Imports.of(other).last_added())
        other.add_files(LOG[20:])
    old = log.session
    old.catch_up()
    log.wait(lambda: log.workspace is not None and log.session is not old)
    assert log.session.responses[29].text == "reply 29"


def test_the_window_does_not_wait_for_a_thread_that_has_the_file(log):
    polls, taken, done = [], threading.Event(), threading.Event()

    def hold():
        with log.session.project._contents.database.transaction(write=False):
            taken.set()
            done.wait(20)

    log.settle()
    log.session.polled.connect(lambda: polls.append(done.is_set()))
    (thread := threading.Thread(target=hold)).start()
    taken.wait()
    log.session._watch.timeout.emit()
    done.set()
    thread.join()
    log.session._watch.timeout.emit()
    assert polls == [True]
