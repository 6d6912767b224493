import io
import json
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from grayzone import Project
from grayzone.cli import main

KEY = "sk-made-up-for-a-test"


@pytest.fixture
def path(tmp_path, write_csv, sample_rows):
    with Project.create(tmp_path / "graded.grayzone", write_csv(sample_rows), labeler="tester") as project:
        return project.path


@pytest.fixture
def command(path, llm_server):
    return ["grade", str(path), "--model", "m", "--base-url", llm_server.url, "--condition", "self"]


def stored(path):
    with Project.open(path) as project:
        scores = project._contents.scores
        found = [scores.latest(grader, row) for grader in scores.graders() for row in range(60)]
    return [score for score in found if score and score.value is not None]


@pytest.mark.parametrize(("is_terminal", "typed"), [(False, "y\n"), (True, "\n"), (True, "no\n")])
@pytest.mark.parametrize("more", [[], ["--batch"]])
def test_nothing_is_sent_without_consent(command, llm_server, monkeypatch, capsys, is_terminal, typed, more):
    monkeypatch.setattr(sys, "stdin", type("Keys", (io.StringIO,), {"isatty": lambda _: is_terminal})(typed))
    assert main([*command, *more]) == 1
    said = capsys.readouterr().err
    assert all(part in said for part in ("60 requests", "tokens", llm_server.url, "Nothing was sent"))
    assert llm_server.log == []


def test_all_four_conditions_are_the_default_and_a_rerun_is_free(command, llm_server, capsys):
    assert main([*command[:-2], "--limit", "3", "--yes", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scored"] == 12
    assert main([*command[:-2], "--limit", "3"]) == 0
    assert "Nothing is left to ask" in capsys.readouterr().err
    assert len(llm_server.requests) == 13


def test_the_key_goes_only_to_the_server(command, path, llm_server, monkeypatch, capfd, grayzone_home):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", llm_server.url)
    quoting = [
        KEY,
        llm_server.raw(f"<p>{KEY}</p>"),
        llm_server.failure(400, KEY),
        llm_server.failure(401, KEY),
    ]
    answers = iter(['{"probability": 50}'] * 2 + quoting)
    llm_server.respond = lambda body: next(answers)
    assert main([*command, "--yes", "--concurrency", "1"]) == 1
    assert main(["export", str(path), "-o", str(path.with_name("export.csv"))]) == 0
    said = "".join(capfd.readouterr())
    assert "refused the key" in said and "Stored 1 score. 3 are missing" in said and KEY not in said
    assert {authorization for *_, authorization in llm_server.log} == {f"Bearer {KEY}"}
    files = [file for folder in (path.parent, grayzone_home) for file in folder.rglob("*") if file.is_file()]
    written = b"".join(file.read_bytes() for file in files)
    assert b"[key]" in written and b"gz_score_m_self" in written and KEY.encode() not in written


def test_a_batch_survives_closing_and_its_gaps_are_asked_again(command, path, llm_server, capsys):
    batch = [*command, "--batch", "--yes"]
    assert main(batch) == main(batch) == 0
    assert capsys.readouterr().out.count("60 wait in batches") == 2
    assert (len(llm_server.batches), len(llm_server.requests), stored(path)) == (1, 1, [])

    llm_server.finish_batches("expired", most=50)
    assert main(batch) == 0
    assert "Stored 50 scores. 10 are missing" in capsys.readouterr().out
    assert main(batch) == 0
    assert "Submitted 10 requests" in capsys.readouterr().out
    llm_server.finish_batches()
    assert main(batch) == 0
    assert [s.value for s in stored(path)] == [llm_server.percent(s.request) / 100 for s in stored(path)]
    assert len(stored(path)) == 60


def test_a_run_killed_halfway_resumes_without_asking_twice(command, path, llm_server):
    places, killed = threading.Semaphore(31), threading.Event()

    def respond(body):
        if not places.acquire(blocking=False):
            killed.wait(120)
        return llm_server.usual(body)

    llm_server.respond = respond
    with subprocess.Popen([sys.executable, "-m", "grayzone", *command, "--yes", "--concurrency", "4"]) as run:
        try:
            for _ in range(2400):
                if run.poll() is not None or (len(llm_server.requests) == 35 and len(stored(path)) == 30):
                    break
                time.sleep(0.05)
        finally:
            run.kill()
            killed.set()
    kept = [score.request for score in stored(path)]
    assert len(kept) == 30

    llm_server.requests = []
    assert main([*command, "--yes"]) == 0
    assert len(llm_server.requests) == 31
    assert not any(request in kept for request in llm_server.requests)
    assert np.array_equal([score.row for score in stored(path)], range(60))
