"""How much faster `grayzone grade` is than asking one by one, against a server that takes 1 s a request.

python tests/benchmarks/grading_speed.py
"""

import csv
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS, SECONDS_EACH, GOAL = 742, 1.0, 50
ScriptedServer = runpy.run_path(str(Path(__file__).parents[1] / "scripted_server.py"))["ScriptedServer"]


def grayzone(folder, *arguments):
    own = {"OPENAI_API_KEY": "", "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring", "no_proxy": "*"}
    environment = {**os.environ, **own, "GRAYZONE_HOME": folder}
    command = [sys.executable, "-m", "grayzone", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout


def main():
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
        server.respond = lambda body: time.sleep(SECONDS_EACH) or server.usual(body)
        with Path(folder, "rows.csv").open("w", newline="") as file:
            rows = [(f"Question {row}? " * 40, f"Answer {row}. " * 40) for row in range(ROWS)]
            csv.writer(file).writerows([("prompt", "response"), *rows])
        grayzone(folder, "import", "rows.csv", "-o", "rows.grayzone")
        order = ["--model", "m", "--base-url", server.url, "--condition", "self", "--yes", "--json"]
        start = time.perf_counter()
        graded = json.loads(grayzone(folder, "grade", "rows.grayzone", *order))
        seconds = time.perf_counter() - start
    speed_up = ROWS * SECONDS_EACH / seconds
    print(f"{graded['scored']} of {ROWS} scores in {seconds:.1f} s, with start-up and the trial request.")
    print(f"{speed_up:.0f} times faster than one by one, at {SECONDS_EACH:g} s each. The goal is {GOAL}.")
    return 0 if graded["scored"] == ROWS and speed_up >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
