"""The time from a key to the next row of an audit, inside rounds and across their edges.

python tests/benchmarks/audit_keys.py $DATA/xstest --rows 100000
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication
from scale import recombined

from grayzone import Project
from grayzone.estimating.audit import ROUND_ROWS
from grayzone.gui.window.application import prepare
from grayzone.gui.window.main_window import MainWindow


def idle(seconds, until=lambda: True):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end or not until():
        QApplication.processEvents()
        time.sleep(0.002)


def main(folder, xstest, rows, rounds, pace):
    os.environ.update(GRAYZONE_HOME=str(folder), QT_QPA_PLATFORM="offscreen")
    table = recombined(pd.concat(map(pd.read_csv, sorted(xstest.glob("*.csv")))), rows)
    truth, path = table.final_label.tolist(), folder / "audit.grayzone"
    with Project.create(path, table, response="completion") as project:
        for row in np.random.default_rng(0).choice(rows, 60, replace=False).tolist():
            project.label(row, truth[row])
    prepare(QApplication(["grayzone"]))
    window = MainWindow()
    window.show()
    window.open_project(path)
    idle(0, lambda: window.workspace)
    session, navigator = window.workspace.session, window.workspace.map_tab.navigator
    window.workspace.maps.job.cancel()
    idle(1, lambda: session.is_model_ready)
    window.workspace.checks.measure()
    idle(0, lambda: session.blind)
    window.workspace.checks._run.aim_at(0.001)
    times, cpu = np.zeros((2, rounds, ROUND_ROWS))
    for at in np.ndindex(times.shape):
        idle(pace)
        key, start = session.answers.names.index(truth[navigator.row]) + 1, time.perf_counter()
        cpu_start = time.thread_time()
        window.commands[f"class_{key}"].trigger()
        idle(0, lambda: not navigator.is_held)
        window.repaint()
        times[at], cpu[at] = time.perf_counter() - start, time.thread_time() - cpu_start
    for name, each in {"clock": 1000 * times, "CPU time of the window's thread": 1000 * cpu}.items():
        print(
            f"{name}: median {np.median(each[:, :-1]):.0f} ms inside rounds, {each[:, -1].round()} at edges"
        )
    window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("xstest", type=Path)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--pace", type=float, default=0.4, help="seconds between keys")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
