"""A limit on the size of files stands in for a full disk."""

import os
import subprocess
import sys

import pytest

pytest.importorskip("resource")

EXPORT_AT_EVERY_LIMIT = """
import gc, os, resource, sys, tempfile
from pathlib import Path
import numpy as np
from grayzone import GrayzoneError
from grayzone.sources.exports.writing import write_table
from types import SimpleNamespace
from grayzone.sources.exports.labeled_table import LabeledTable
from grayzone.sources.question_details import QuestionDetails

path = Path(sys.argv[1])
for rows in (1, 300):
    added = {"response": [os.urandom(40).hex() for _ in range(rows)]}
    answers = SimpleNamespace(imported=np.zeros(rows), agreed=np.zeros(rows))
    table = LabeledTable(lambda _: {}, added, QuestionDetails("Q" * 2000, ()), np.arange(rows), (answers,))
    for limit in (20, 100, 1000, 3000, 9000, 20_000):
        path.write_text("old")
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
        try:
            write_table(table, path, exact=False)
        except GrayzoneError as error:
            print(error)
            assert path.read_text() == "old"
        gc.collect()
        assert os.listdir(path.parent) == [path.name]
"""


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".jsonl", ".parquet"])
def test_an_export_that_does_not_fit_fails_in_one_line_and_leaves_nothing(tmp_path, suffix):
    done = subprocess.run(
        [sys.executable, "-B", "-c", EXPORT_AT_EVERY_LIMIT, tmp_path / f"out{suffix}"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    lines = done.stdout.splitlines()
    assert len(lines) >= 6
    assert all(line.startswith("Cannot write") and "File too large" in line for line in lines)
