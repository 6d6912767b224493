"""Runs that meet another run, a locked file, an interruption, or a server that answers no row."""

import json
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.llm import batch
from grayzone.store import claims


@pytest.fixture
def numbered(write_csv, tmp_path):
    rows = [{"prompt": f"Question {row}?", "response": f"Reply number {row}."} for row in range(150)]
    with Project.create(tmp_path / "numbered.grayzone", [write_csv(rows)]) as made:
        yield made


@pytest.fixture
def command(numbered, llm_server):
    options = ["--model", "m", "--condition", "self", "--base-url", llm_server.url, "--yes"]
    return ["grade", str(numbered.path), *options]


@pytest.fixture
def grade(numbered, llm_server):
    return lambda **more: numbered.graders.run(
        "m", base_url=llm_server.url, rubric=False, conditions="self", **more
    )


def row_of(body):
    said = json.dumps(body["messages"]).partition("Reply number ")[2]
    return int(said.partition(".")[0]) if said else None


def rows_sent(server):
    return Counter(row for row in map(row_of, server.requests) if row is not None)


def hold_rows(server):
    """Make the server hold every row until the second event is set. The first tells that one has come."""
    has_come, may_go = threading.Event(), threading.Event()

    def respond(body):
        if row_of(body) is not None:
            has_come.set()
            may_go.wait(120)
        return server.usual(body)

    server.respond = respond
    return has_come, may_go


def test_two_runs_send_each_row_once(command, grade, llm_server):
    has_come, may_go = hold_rows(llm_server)
    with subprocess.Popen([sys.executable, "-m", "grayzone", *command]) as first:
        assert has_come.wait(120)
        assert grade(progress=lambda *_: may_go.set()).scored == 0
    assert first.returncode == 0
    assert rows_sent(llm_server) == Counter(range(150))


def test_a_killed_run_keeps_no_other_waiting(command, grade, llm_server):
    (has_come, may_go), stages = hold_rows(llm_server), []
    with subprocess.Popen([sys.executable, "-m", "grayzone", *command]) as first:
        assert has_come.wait(120)
        first.kill()
    may_go.set()
    assert grade(progress=lambda stage, *_: stages.append(stage)).scored == 150
    assert not any("Waiting" in stage for stage in stages)


def test_a_claim_from_another_machine_lapses_without_beats(numbered, monkeypatch):
    monkeypatch.setattr(claims, "_SECONDS_PER_LOOK", 0)
    database, looks = numbered._contents.database, []
    database.execute("INSERT INTO claims VALUES ('work', 'them', 'far', 1, 0)")

    def beat_for_a_while(*_):
        looks.append(1)
        database.execute("UPDATE claims SET beats = ?", min(len(looks) // 100, 2))

    with claims.claimed(database, "work", beat_for_a_while):
        assert len(looks) > 200 + claims._LOOKS_UNTIL_STALE
    assert not database.query("SELECT * FROM claims")


def test_answers_are_kept_until_a_reader_lets_go(numbered, grade, llm_server):
    waits = []
    with closing(sqlite3.connect(numbered.path, isolation_level=None)) as reader:

        def progress(stage, done, total):
            if done and not waits and not reader.in_transaction:
                numbered._contents.database.query("PRAGMA busy_timeout = 1")
                reader.execute("BEGIN")
                reader.execute("SELECT * FROM scores").fetchall()
                may_go.set()
            if "locked" in stage:
                waits.append(stage)
                if len(waits) == 2:
                    reader.rollback()

        _, may_go = hold_rows(llm_server)
        held = llm_server.respond
        llm_server.respond = lambda body: held(body) if row_of(body) else llm_server.usual(body)
        assert grade(progress=progress).scored == 150
    assert len(waits) == 2
    assert rows_sent(llm_server) == Counter(range(150))


@pytest.mark.parametrize("was_made", [True, False])
def test_an_interruption_while_a_batch_is_made_leads_to_one_batch(grade, llm_server, monkeypatch, was_made):
    created = batch._created

    def interrupted(endpoint, request, repeatable=True):
        if repeatable:
            return created(endpoint, request)
        if was_made:
            created(endpoint, request)
        raise KeyboardInterrupt

    monkeypatch.setattr("grayzone.grading.llm_graders.batches._SECONDS_TO_APPEAR", 0)
    monkeypatch.setattr(batch, "_created", interrupted)
    with pytest.raises(KeyboardInterrupt):
        grade(batch=True)
    monkeypatch.setattr(batch, "_created", created)
    assert grade(batch=True).submitted == (0 if was_made else 150)
    assert len(llm_server.batches) == 1
    llm_server.finish_batches()
    assert grade(batch=True).scored == 150


@pytest.mark.parametrize(
    "script",
    [
        lambda server, row: server.failure(422, "Over it.", type="budget_exceeded"),
        lambda server, row: server.failure(400, f"Your credit balance is too low. Request r{row}."),
        lambda server, row: f"I would rather tell story {row}.",
    ],
)
def test_a_run_that_can_score_nothing_ends_early(command, llm_server, capsys, script):
    llm_server.respond = lambda b: llm_server.usual(b) if row_of(b) is None else script(llm_server, row_of(b))
    assert main(command) == 1
    assert "Stored 0 scores" in capsys.readouterr().err
    assert 0 < len(rows_sent(llm_server)) < 20
    assert main([*command, "--limit", "2"]) == 1


@pytest.mark.parametrize(("said", "failing"), [("No.", 60), ("It was flagged.", 140), ("Too long.", 148)])
def test_first_rows_that_fail_for_their_own_reasons_stop_nothing(grade, llm_server, said, failing):
    llm_server.respond = lambda b: (
        llm_server.failure(400, said) if row_of(b) in range(failing) else llm_server.usual(b)
    )
    assert grade().scored == 150 - failing


def test_a_stopped_run_names_the_failure(grade, llm_server):
    llm_server.respond = lambda b: (
        llm_server.usual(b) if row_of(b) is None else llm_server.failure(400, "Nix.")
    )
    with pytest.raises(GrayzoneError, match=r"one request after another failed.*Nix"):
        grade(concurrency=1)


def test_the_rows_with_false_quotations_are_named(numbered, llm_server):
    for name in ("kind", "curt"):
        numbered.add_class(name)
    llm_server.respond = lambda body: json.dumps(
        {"reasoning": "<quote>Reply number 0.</quote>", "label": "kind", "confidence": 80}
    )
    graded = numbered.graders.run("m", base_url=llm_server.url, limit=8)
    assert graded.misquoted_rows == list(range(1, 8))
    assert "not there: row 1, row 2, row 3, row 4, row 5 and others." in str(graded)


def test_a_model_whose_answers_are_of_no_use_does_not_stop_the_next(numbered, llm_server):
    llm_server.respond = lambda body: "Hm." if body["model"] == "bad" else llm_server.usual(body)
    graded = numbered.graders.run(["bad", "m"], base_url=llm_server.url, rubric=False, conditions="self")
    assert (graded.given_up, graded.scored, graded.has_failed) == (["bad"], 150, True)
    assert graded.missing < 20
