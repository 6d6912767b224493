"""The worker process, with these tests in the window's place."""

import json
import subprocess
import sys

import psutil
import pytest

WORKER = [sys.executable, "-m", "grayzone.gui.background.worker", "--background"]
WORK = """
import sys, threading

def forever(progress):
    progress("Waiting", 0, 0)
    threading.Event().wait()

def read_input(progress):
    progress("Reading", 0, 0)
    return sys.stdin.readline()
"""
WINDOW = f"""
import subprocess, sys, time
worker = subprocess.Popen({WORKER!r}, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
print('["work:forever", {{}}]', file=open(worker.stdin.fileno(), "w", closefd=False), flush=True)
next(line for line in worker.stdout if b"Waiting" in line)
print(worker.pid, flush=True)
time.sleep(60)
"""


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    (tmp_path / "work.py").write_text(WORK)
    monkeypatch.chdir(tmp_path)


def test_a_busy_worker_ends_when_the_window_is_killed():
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", WINDOW], stdout=pipe, stderr=pipe) as window:
        worker = psutil.Process(int(window.stdout.readline()))
        window.kill()
        try:
            # The worker shares this pipe, which therefore closes only once it has ended too.
            assert window.communicate(timeout=20) == (b"", b"")
        except subprocess.TimeoutExpired:
            worker.kill()
            raise


def test_nothing_waits_on_standard_input_during_a_run():
    """On Windows, that would hang the import of NumPy."""
    with subprocess.Popen(WORKER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as worker:
        reports = (each for each in map(json.loads, worker.stdout) if each[0] != "alive")
        worker.stdin.write(b'["work:read_input", {}]\n')
        assert next(reports) == ["progress", ["Reading", 0, 0]]
        worker.stdin.write(b"untouched")
        worker.stdin.close()
        assert list(reports) == [["done", "untouched"]]
