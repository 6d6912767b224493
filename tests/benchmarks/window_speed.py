"""How quickly the window opens a project and answers keys, and its longest stall meanwhile.

python tests/benchmarks/window_speed.py PROJECT [--keys 12]
python tests/benchmarks/window_speed.py --start

It works offscreen on a copy, and imports nothing heavy ahead, so reopening counts the imports.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from grayzone.gui.application import prepare
from grayzone.gui.main_window import MainWindow

PATIENCE = 75
# The real command, which leaves at the start screen's first paint.
START_SCREEN = """
import os, sys
from grayzone.cli import main
from grayzone.gui.start.start_screen import StartScreen
StartScreen.paintEvent = lambda *_: os._exit(0)
main([])
"""


class Heartbeat:
    """`gaps` has the longest time between two ticks of a 5 ms timer, for each stage."""

    def __init__(self):
        self.stage, self.gaps, self._last = "opening", {}, time.perf_counter()
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        now = time.perf_counter()
        self.gaps[self.stage] = max(self.gaps.get(self.stage, 0), now - self._last)
        self._last = now


class Window(MainWindow):
    """Tells when it has painted a whole frame."""

    framed = Signal()

    def event(self, event):
        kind, handled = event.type(), super().event(event)
        if kind == QEvent.Type.UpdateRequest:
            self.framed.emit()
        return handled


class Paints(QObject):
    """`painted` is what `state` gave at a widget's last paint; `since` ends the first frame that had it."""

    def __init__(self, widget, state):
        super().__init__(widget)
        self.painted, self.since, self._state, self._fresh = None, 0, state, False
        widget.installEventFilter(self)
        widget.window().framed.connect(self._end_frame)

    def eventFilter(self, _widget, event):
        if event.type() == QEvent.Type.Paint and (state := self._state()) != self.painted:
            self.painted, self.since, self._fresh = state, time.perf_counter(), True
        return False

    def _end_frame(self):
        if self._fresh:
            self.since, self._fresh = time.perf_counter(), False


def wait(condition, deadline):
    """Run the event loop until `condition` holds, and return the time. QTest.qWait would hold the GIL."""
    loop, poll = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    poll.timeout.connect(lambda: (condition() or time.perf_counter() > deadline) and loop.quit())
    poll.start()
    loop.exec()
    poll.stop()
    if not condition():
        raise TimeoutError
    return time.perf_counter()


def press_keys(window, count, deadline, to_next, to_map):
    session, tab = window.workspace.session, window.workspace.map_tab
    text = Paints(tab.reader.transcript.viewport(), lambda: tab.navigator.row)
    picture = Paints(tab.pane.canvas.viewport(), lambda: tab.pane._scene.facets["Label"])
    fitted = []
    session.refitted.connect(lambda: fitted.append(session.outcome.prediction))
    for turn in range(count):
        # The first two keys give the model its two classes, and are not counted.
        wait(lambda: not session.busy, deadline)
        fitted.clear()
        row, start = tab.navigator.row, time.perf_counter()
        QTest.keyClick(window.windowHandle(), str(1 + turn % min(3, len(session.answers.classes))))
        wait(lambda row=row: text.painted not in (None, row), deadline)
        wait(lambda: fitted, deadline)
        label = tab.scope.facet_maker("Label")
        wait(lambda: not tab.pane._task.busy and picture.painted is label(), deadline)  # noqa: B023
        if turn >= 2:
            to_next.append(text.since - start)
            to_map.append(picture.since - start)


def measure_project(path, keys):
    prepare(QApplication(["grayzone"]))
    window = Window()
    window.resize(1366, 768)
    window.show()
    window.activateWindow()
    wait(window.isActiveWindow, time.perf_counter() + 5)
    heartbeat, start, to_next, to_map = Heartbeat(), time.perf_counter(), [], []
    deadline = start + PATIENCE
    try:
        window.open_paths([path])
        shown = wait(lambda: window.workspace, deadline)
        session, pane = window.workspace.session, window.workspace.map_tab.pane
        print(f"{len(session.responses):,} rows. A response is shown after {shown - start:.2f} s.")
        picture = Paints(pane.canvas.viewport(), lambda: True)
        print(f"Reopened, with the map: {wait(lambda: picture.painted, deadline) - start:.2f} s (goal 3)")
        if window.workspace.maps.job.running:
            print("A map is unfinished, so its process shares the cores.")
        if len(session.answers.classes) < 2:
            with session.editing() as project:
                project.add_question("refusal")
        heartbeat.stage = "loading the model"
        ready = wait(lambda: session.outcome.prediction is not None, deadline)
        print(f"The model is ready after {ready - start:.2f} s.")
        heartbeat.stage = "labeling"
        press_keys(window, keys + 2, deadline, to_next, to_map)
        for page in ("Progress", "Graders", "Debate"):
            heartbeat.stage = f"first showing {page}"
            window.commands[f"page_{page}"].trigger()
            soonest = time.perf_counter() + 0.3
            wait(lambda soonest=soonest: not session.busy and time.perf_counter() > soonest, deadline)
    except TimeoutError:
        print(f"Stopped after {PATIENCE} s, while {heartbeat.stage}.")
    for name, times, goal in (
        ("next response", to_next, "50"),
        ("recolored map", to_map, "150 at 5,000 rows, 1,000 at 100,000"),
    ):
        if times:
            figures = f"median {1000 * statistics.median(times):.0f} ms, worst {1000 * max(times):.0f} ms"
            print(f"Key to {name}: {figures} of {len(times)} keys (goal {goal})")
    print(f"Longest stall: {1000 * max(heartbeat.gaps.values()):.0f} ms (goal 100)")
    for stage, gap in heartbeat.gaps.items():
        print(f"  {stage}: {1000 * gap:.0f} ms")
    window.close()


def measure_start():
    for name, arguments, goal in (
        ("grayzone --help", ["-m", "grayzone", "--help"], 0.3),
        ("The start screen", ["-c", START_SCREEN], 1.5),
    ):
        times = []
        for _ in range(5):
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            times.append(time.perf_counter() - start)
        print(f"{name}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s (goal {goal})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, nargs="?")
    parser.add_argument("--keys", type=int, default=12)
    parser.add_argument("--start", action="store_true", help="time --help and the start screen")
    options = parser.parse_args()
    if not options.start and not options.project:
        parser.error("name a project, or give --start")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(GRAYZONE_HOME=folder, QT_QPA_PLATFORM="offscreen", HF_HUB_OFFLINE="1")
        if options.start:
            measure_start()
        if options.project:
            copy = Path(shutil.copyfile(options.project, Path(folder, "copy.grayzone")))
            # Otherwise the first label would wait for the whole copy to reach the disk.
            with copy.open("rb+") as file:
                os.fsync(file.fileno())
            measure_project(copy, options.keys)


if __name__ == "__main__":
    main()
