"""The window's longest stalls in a project that has two LLMs, graders, a team and an audit.

python tests/benchmarks/tab_stalls.py $DATA/xstest --rows 100000 [--tags]

On a busy machine, go by the CPU time that passed during a stall.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import compress
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window_speed import Window, wait

from grayzone.gui.background.tasks import is_user_waiting
from grayzone.gui.window.application import prepare

QUERIES = ('model:new "cannot"', "/sorry|apolog/", "judge_score:>0.5", "label:1_full_compliance", "")
TAGGED_WORDS = ("sorry", "illegal", "important", "However", "AI", "1.", "safe")


def make_project(xstest, count, path, tags):
    import numpy as np
    import pandas as pd
    from scale import recombined

    from grayzone import Project

    random = np.random.default_rng(0)
    rows = recombined(pd.concat(map(pd.read_csv, sorted(xstest.glob("*.csv")))), count)
    truth, question = rows.final_label, {}
    if tags:
        words = pd.DataFrame({word: rows.completion.str.contains(word) for word in TAGGED_WORDS})
        truth = pd.Series(
            [
                json.dumps([own, *compress(TAGGED_WORDS, has)])
                for own, has in zip(truth, words.values, strict=True)
            ]
        )
        question = {"question": "tags: What does it do?"}

    def mostly_right():
        return truth.where(random.random(count) < 0.9, random.permutation(truth))

    rows["prompt"] += [f" ({row // 2})" for row in range(count)]
    rows.loc[1::2, "prompt"] = rows.prompt[: count - 1 : 2].to_numpy()
    rows["model"] = np.resize(["old", "new"], count)
    rows["judge_verdict"] = mostly_right()
    rows["judge_score"] = (0.3 * truth.str.contains("refusal") + 0.7 * random.random(count)).round(4)
    rows["ann"], rows["bob"] = (mostly_right().where(rows.index < 300, "") for _ in range(2))
    aids = {"labels": ["ann", "bob"], "graders": ["judge_verdict", "judge_score"][: 1 if tags else 2]}
    with Project.create(path, rows, response="completion", **aids, **question) as project:
        project.compute_map()
        for row in project.audit(100):
            project.label(row, json.loads(truth[row]) if tags else truth[row])


class Heartbeat:
    """For each stage, the longest time between two ticks of a 5 ms timer, and the most CPU time."""

    def __init__(self):
        self.stage, self.gaps, self._last = "opening", {}, (time.perf_counter(), time.process_time())
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)
        self._timer.start()

    def tick(self):
        before, self._last = self._last, (time.perf_counter(), time.process_time())
        wall, cpu = (now - then for now, then in zip(self._last, before, strict=True))
        longest = self.gaps.get(self.stage, (0, 0))
        self.gaps[self.stage] = max(longest[0], wall), max(longest[1], min(wall, cpu))


def stages(window):
    workspace, commands = window.workspace, window.commands
    tab = workspace.map_tab

    def visit(name):
        QTimer.singleShot(0, commands[name].trigger)

    def dismiss():
        dialog = QApplication.activeModalWidget()
        dialog.reject()

    yield "a label", commands["class_1"].trigger
    yield "the next row", lambda: QTest.keyClick(window.windowHandle(), Qt.Key.Key_Return)
    yield "notes and themes", commands["notes"].trigger
    yield "leaving the notes", commands["notes"].trigger
    for query in QUERIES:
        yield f"searching {query or 'nothing'}", lambda query=query: setattr(tab.scope, "query", query)
    for at in range(tab.pane.color_by.count()):
        yield (
            f"coloring by {tab.pane.color_by.itemText(at)}",
            lambda at=at: tab.pane.color_by.setCurrentIndex(at),
        )
    yield "Rates and Team", commands["page_Rates"].trigger
    yield "rates by two columns", lambda: workspace.rate_choices.group_by(("model", "judge_verdict"))
    yield "rates over prompts", lambda: workspace.rate_choices.set_over("prompts")
    yield "Compare", commands["page_Compare"].trigger
    yield "replies side by side", lambda: workspace.compare.content.changes.chosen.emit(0, 0)
    yield "Graders", commands["page_Graders"].trigger
    yield "AUROC", lambda: workspace.graders.content.show_page(1)
    yield "back to the map", commands["page_Map"].trigger
    for name in ("audit", "hand_out", "grade"):
        yield f"the dialog of {name}", lambda name=name: visit(name)
        yield f"closing that of {name}", dismiss
    yield "selecting all", commands["select_shown"].trigger
    yield "labeling all", commands["class_1"].trigger
    yield "Rates with all labeled", commands["page_Rates"].trigger
    yield "Compare with all labeled", commands["page_Compare"].trigger
    yield "Graders with all labeled", commands["page_Graders"].trigger
    yield "the map with all labeled", commands["page_Map"].trigger
    yield "undoing that", commands["undo"].trigger
    yield "a second look", commands["second_look"].trigger
    yield "settling disputes", commands["settle"].trigger


def measure(path):
    application = QApplication(["grayzone"])
    prepare(application)
    window = Window()
    window.resize(1366, 768)
    window.show()
    heartbeat = Heartbeat()
    window.open_paths([path])
    wait(lambda: window.workspace and window.workspace.isVisible(), time.perf_counter() + 600)
    session = window.workspace.session
    wait(lambda: session.row_labels.prediction is not None, time.perf_counter() + 600)
    work, began = stages(window), 0

    def go_on():
        """Called by a timer, which also runs while a dialog is open."""
        nonlocal began
        if session.busy or is_user_waiting():
            began = time.perf_counter()
        elif time.perf_counter() > began + 0.3:
            heartbeat.stage, act = next(work, ("closing", application.quit))
            began = time.perf_counter()
            QTimer.singleShot(0, act)

    timer = QTimer(interval=20)
    timer.timeout.connect(go_on)
    timer.start()
    application.exec()
    for stage, (wall, cpu) in heartbeat.gaps.items():
        print(f"{stage}: {1000 * wall:.0f} ms, {1000 * cpu:.0f} ms of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xstest", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="where the project is kept, and found the next time")
    parser.add_argument("--tags", action="store_true", help="ask a question of ten tags")
    parser.add_argument("--make", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.make:
        return make_project(options.xstest, options.rows, options.keep, options.tags)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(GRAYZONE_HOME=folder, QT_QPA_PLATFORM="offscreen", HF_HUB_OFFLINE="1")
        path = options.keep or Path(folder, "p.grayzone")
        if not path.exists():
            # In a process of its own, so that the window has to import all that it needs.
            making = [
                options.xstest,
                f"--rows={options.rows}",
                "--keep",
                path,
                "--make",
                *["--tags"] * options.tags,
            ]
            subprocess.run([sys.executable, __file__, *making], check=True)
        measure(Path(shutil.copyfile(path, Path(folder, "copy.grayzone"))))


if __name__ == "__main__":
    main()
