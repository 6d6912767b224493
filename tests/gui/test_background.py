import os
import sys
import threading

import pytest

from grayzone import GrayzoneError
from grayzone.gui.background.jobs import Job
from grayzone.gui.background.project_call import call_project
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.window import system_check


def test_of_waiting_requests_only_the_newest_runs(app):
    task, gate, results = LatestTask(app.window), threading.Event(), []
    task.run(lambda: gate.wait() and "first", results.append)
    for name in ("second", "third"):
        task.run(lambda name=name: name, results.append)
    gate.set()
    app.wait(lambda: not task.busy)
    assert results == ["first", "third"]


def test_a_killed_worker_is_reported_and_the_job_runs_again(app, tmp_path):
    job, errors = Job(app.window), []
    job.failed.connect(errors.append)
    arguments = {
        "path": str(tmp_path / "gone"),
        "question": "refusal",
        "labeler": "tester",
        "call": "compute_map",
        "arguments": {},
    }
    job.start("Mapping", call_project, **arguments)
    job._process.waitForStarted()
    os.kill(job._process.processId(), 9)
    app.wait(lambda: errors)
    job.start("Mapping", call_project, **arguments)
    app.wait(lambda: len(errors) == 2)
    assert all(isinstance(error, GrayzoneError) for error in errors)
    assert "ended unexpectedly" in str(errors[0])
    assert "gone" in str(errors[1])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks Qt's libraries")
def test_missing_libraries_are_named_by_package(monkeypatch):
    report = "libEGL.so.1 => not found\nlibc.so.6 => /lib/libc.so.6\nlibdbus-1.so.3 => not found\n"
    monkeypatch.setattr(system_check, "_linker_report", lambda platform: report)
    with pytest.raises(GrayzoneError, match=r"apt-get install libegl1 libdbus-1-3$"):
        system_check.check_qt()


def test_dropped_requests_give_no_result_and_later_ones_do(app):
    task, results = LatestTask(app.window), []
    for name in ("running", "waiting"):
        task.run(lambda name=name: name, results.append)
    task.drop()
    task.run(lambda: "later", results.append)
    task.wait()
    assert results == ["later"]


def test_a_refusal_is_handed_over_and_a_bug_is_raised(app):
    task, said = LatestTask(app.window), []

    def run(error):
        def work():
            raise error

        task.run(work, said.append, said.append, on_failure=lambda: said.append("failed"))
        app.wait(lambda: not task.busy)

    run(refusal := GrayzoneError("No."))
    with pytest.raises(KeyError):
        run(KeyError())
    assert said == ["failed", refusal, "failed"]
