"""Processes are really killed. They are forked from a fresh interpreter, which makes each start quick."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from grayzone import Project
from grayzone.project.exports import Exports
from grayzone.sources.exports.writing import write_table
from grayzone.sources.read import read_table

pytestmark = pytest.mark.posix


def killed(work, seconds):
    """Run `work(report)` in a child, kill it some time after its first report, and return its reports."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            work(lambda text: os.write(writing, f"{text}\n".encode()))
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as reports:
        assert reports.readline() == "ready\n"
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        return reports.read().split()


def kill_labeling(path):
    chance, acknowledged = random.Random(0), 0
    for kill in range(80):

        def label(report, first=1000 * kill):
            with Project.open(path) as project:
                report("ready")
                for number in count(first):
                    project.labeler = str(number)
                    project.label([number % 60, (number + 1) % 60], f"class {number % 3}")
                    report(number)

        reports = killed(label, chance.uniform(0, 0.03))
        with Project.open(path) as project:
            stored = [name for (name,) in project._database.query("SELECT labeler FROM labels ORDER BY id")]
        assert set(reports) <= set(stored)
        assert len(stored) == 2 * len(set(stored)), "a step was half written"
        acknowledged += len(reports)
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert acknowledged
    print(f"80 kills lost none of {acknowledged} acknowledged labels")


def kill_writing(path):
    folder, chance = path.parent, random.Random(0)
    pd.DataFrame({"response": [f"text {n % 5}" for n in range(3000)]}).to_csv(folder / "big.csv", index=False)

    def rows_in(target):
        if target.suffix != ".grayzone":
            return len(read_table(target).rows)
        with Project.open(target) as project:
            return len(project.responses)

    def write(target, report):
        report("ready")
        if target.suffix == ".grayzone":
            Project.create(target, folder / "big.csv").close()
        else:
            write_table(table, target, exact=False, bom=False)

    with Project.create(folder / "big.grayzone", folder / "big.csv") as big:
        table = Exports.of(big)._labeled_table()
        # A forked child must not share the connection.
        table = replace(table, input_cells=lambda _: {}, added=table.input_cells(table.rows) | table.added)
    for suffix in (".grayzone", ".csv", ".jsonl"):
        started = time.perf_counter()
        write(folder / f"whole{suffix}", str)
        whole = time.perf_counter() - started
        for kill in range(10):
            target = folder / f"{kill}{suffix}"
            killed(lambda report, target=target: write(target, report), chance.uniform(0, 1.5 * whole))
            assert not target.exists() or rows_in(target) == 3000
    assert list(folder.glob(".*.part")), "no kill came in the middle of a write"


@pytest.mark.parametrize("scenario", ["kill_labeling", "kill_writing"])
def test_a_kill_loses_nothing_and_leaves_no_half_file(project, scenario):
    ended = subprocess.run([sys.executable, __file__, scenario, project.path], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    print(ended.stdout)


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
