"""How quickly the window opens a project and answers keys, and its longest stall meanwhile.

python tests/benchmarks/window_speed.py PROJECT [--keys 12] [--first] [--keys-only] [--tags 10]
python tests/benchmarks/window_speed.py FILE...
python tests/benchmarks/window_speed.py --start

It works offscreen on a copy, and imports nothing heavy ahead, so reopening counts the imports.
Another process opens and closes the copy beforehand, as an earlier sitting would have, unless given --first.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import compress
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from grayzone.gui.widgets import dialogs
from grayzone.gui.window.actions import PAGES
from grayzone.gui.window.application import prepare
from grayzone.gui.window.main_window import MainWindow

PATIENCE = int(os.environ.get("PATIENCE", "600"))
# The real command, which leaves at the start screen's first paint.
START_SCREEN = """
import os, sys
from grayzone.cli import main
from grayzone.gui.window.start_screen import StartScreen
StartScreen.paintEvent = lambda *_: os._exit(0)
main([])
"""


class Heartbeat:
    """`gaps` has the longest time between two ticks of a 5 ms timer, for each stage."""

    def __init__(self):
        self.stage, self.gaps, self._last = "opening", {}, time.perf_counter()
        self.lengths = {}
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
            self.since, self.used, self._fresh = time.perf_counter(), time.thread_time(), False


def wait(condition, deadline):
    """Run the event loop until `condition` holds, and return the time. QTest.qWait would hold the GIL."""
    loop, poll = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    poll.timeout.connect(
        lambda: loop.exit(0) if condition() else time.perf_counter() > deadline and loop.exit(1)
    )
    poll.start()
    is_late = loop.exec()
    poll.stop()
    if is_late:
        raise TimeoutError
    return time.perf_counter()


def shows_predictions(pane):
    predicted = pane._scene.facets["Status"].names.index("predicted")
    return bool(pane._scene.keys["Status"].counts[predicted].any())


def press_keys(window, count, deadline, to_next, in_cpu, to_map):
    session, tab = window.workspace.session, window.workspace.map_tab
    text = Paints(tab.reader.transcript.viewport(), lambda: tab.navigator.row)
    picture = Paints(tab.pane.canvas.viewport(), lambda: tab.pane._scene.facets["Label"])
    fitted = []
    session.refitted.connect(lambda: fitted.append(session.row_labels.prediction))
    for turn in range(count):
        # The first two keys give the model its two classes, and are not counted.
        wait(lambda: not session.busy, deadline)
        fitted.clear()
        key = str(1 + turn % min(3, len(session.answers.classes)))
        if str(getattr(session.answers, "kind", "")) == "tags":
            QTest.keyClick(window.windowHandle(), key)
            wait(lambda: True, deadline)
            key = Qt.Key.Key_Return
        row, start, used = tab.navigator.row, time.perf_counter(), time.thread_time()
        QTest.keyClick(window.windowHandle(), key)
        wait(lambda row=row: text.painted not in (None, row), deadline)
        wait(lambda: fitted, deadline)
        wait(lambda: not tab.pane._task.busy and picture.painted is tab.pane._scene.facets["Label"], deadline)
        # By value, since two threads may each have worked out the same colors.
        assert (picture.painted.codes == tab.scope.facet("Label").codes).all()
        if turn >= 2:
            to_next.append(text.since - start)
            in_cpu.append(text.used - used)
            to_map.append(picture.since - start)


def other_work(window, folder):
    """Each kind of work whose cost grows with the rows, by name."""
    from grayzone.store.scores import IMPORTED, Score

    tab, commands = window.workspace.map_tab, window.commands
    dialogs.ask_save_path = lambda *_: folder / "export.csv"

    def open_filter():
        menu = tab.pane.search.filter.menu()
        menu.aboutToShow.emit()
        menu.findChildren(QMenu)[-1].aboutToShow.emit()

    def add_scores():
        scores, rows = (
            window.workspace.session.project._contents.scores,
            range(len(window.workspace.session.responses)),
        )
        scores.put(
            scores.add_grader("made up", IMPORTED, "", "", {}), (Score(row, row % 7 / 7) for row in rows)
        )

    return {
        "filtering": open_filter,
        "coloring by a column": lambda: tab.pane.color_by.setCurrentIndex(3),
        "searching": lambda: setattr(tab.scope, "query", "sorry"),
        "clearing the search": commands["clear_filters"].trigger,
        "sorting": lambda: tab.table.rows_model.sort(4),
        "selecting all": commands["select_shown"].trigger,
        "labeling all": commands["class_1"].trigger,
        "undoing that": commands["undo"].trigger,
        "taking in scores": lambda: window.workspace.session.edit_many(lambda _: add_scores()),
        "exporting": commands["export"].trigger,
        **{f"first showing {page}": commands[f"page_{page}"].trigger for page in PAGES[1:]},
    }


def import_files(window, paths, folder, deadline):
    window.open_paths(paths)
    wait(QApplication.activeModalWidget, deadline)
    dialog = QApplication.activeModalWidget()
    wait(dialog.create_button.isEnabled, deadline)
    dialog.destination.setText(str(folder / "new.grayzone"))
    dialog.create_button.click()


def open_window():
    prepare(QApplication(["grayzone"]))
    window = Window()
    window.resize(1366, 768)
    window.show()
    window.activateWindow()
    wait(window.isActiveWindow, time.perf_counter() + 5)
    return window


def is_model_ready(session):
    """Release 1 has no prediction before that."""
    return getattr(session, "is_model_ready", session.row_labels.prediction is not None)


def ask_anew(path, count):
    """Add a question of so many tags, or for 0 a yes/no one, with 200 made-up labels."""
    from grayzone import Project

    tags, words = (
        [f"tag {n}" for n in range(count)],
        ["sorry", "not", "you", "can", "is", "of", "for", "with", "that", "are"],
    )
    with Project.open(path) as project:
        project.add_question(f"{'tags' if count else 'yes/no'}: What is timed?")
        for tag in tags:
            project.add_class(tag)
        for row in range(0, len(project.responses), len(project.responses) // 200):
            has = [f" {words[n % 10]} " in project.responses[row].text for n in range(max(count, 1))]
            project.label(row, list(compress(tags, has)) if count else "yes" if has[0] else "no")


def earlier_sitting(path):
    window = open_window()
    window.open_paths([path])
    wait(
        lambda: window.workspace and is_model_ready(window.workspace.session), time.perf_counter() + PATIENCE
    )
    start = time.perf_counter()
    window.close()
    print(f"The earlier sitting took {time.perf_counter() - start:.2f} s to close.", flush=True)


def measure_project(paths, folder, keys, keys_only):
    window = open_window()
    heartbeat, start, to_next, in_cpu, to_map = Heartbeat(), time.perf_counter(), [], [], []
    deadline = start + PATIENCE
    try:
        if paths[0].suffix == ".grayzone":
            window.open_paths(paths)
        else:
            import_files(window, paths, folder, deadline)
        shown = wait(lambda: window.workspace and window.workspace.isVisible(), deadline)
        session, pane = window.workspace.session, window.workspace.map_tab.pane
        print(f"{len(session.responses):,} rows. A response is shown after {shown - start:.2f} s.")
        picture = Paints(pane.canvas.viewport(), lambda: True)
        colored = Paints(pane.canvas.viewport(), lambda: shows_predictions(pane))
        print(f"A map is shown after {wait(lambda: picture.painted, deadline) - start:.2f} s.")
        if window.workspace.maps.job.running:
            print("A map is unfinished, so its process shares the cores.")
        if len(session.answers.classes) < 2:
            with session.editing() as project:
                project.add_question("refusal")
        heartbeat.stage = "loading the model"
        if sum(map(bool, session.answers.counts)) > 1:
            print(f"The map shows predictions after {wait(lambda: colored.painted, deadline) - start:.2f} s.")
        ready = wait(lambda: is_model_ready(session), deadline)
        print(f"The model is ready after {ready - start:.2f} s.")
        heartbeat.stage = "labeling"
        window.activateWindow()
        wait(window.isActiveWindow, deadline)
        press_keys(window, keys + 2, deadline, to_next, in_cpu, to_map)
        for heartbeat.stage, work in () if keys_only else other_work(window, folder).items():
            began = time.perf_counter()
            work()
            wait(lambda began=began: not session.busy and time.perf_counter() > began + 0.3, deadline)
            heartbeat.lengths[heartbeat.stage] = time.perf_counter() - began
    except TimeoutError:
        print(f"Stopped after {PATIENCE} s, while {heartbeat.stage}.")
    for name, times in (("next response", to_next), ("that in CPU time", in_cpu), ("recolored map", to_map)):
        if times:
            figures = f"median {1000 * statistics.median(times):.0f} ms, worst {1000 * max(times):.0f} ms"
            print(f"Key to {name}: {figures} of {len(times)} keys")
    print(f"Longest stall: {1000 * max(heartbeat.gaps.values()):.0f} ms")
    for stage, gap in heartbeat.gaps.items():
        length = f", in {heartbeat.lengths[stage]:.1f} s of work" if stage in heartbeat.lengths else ""
        print(f"  {stage}: {1000 * gap:.0f} ms{length}")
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
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--keys", type=int, default=12)
    parser.add_argument("--tags", type=int, help="time a new question of so many tags, or for 0 a yes/no one")
    parser.add_argument("--start", action="store_true", help="time --help and the start screen")
    parser.add_argument("--first", action="store_true", help="time the project's first opening in a window")
    parser.add_argument("--keys-only", action="store_true", help="stop after the keys")
    parser.add_argument("--earlier", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.earlier:
        return earlier_sitting(options.paths[0])
    if not options.start and not options.paths:
        parser.error("name a project or files, or give --start")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(GRAYZONE_HOME=folder, QT_QPA_PLATFORM="offscreen", HF_HUB_OFFLINE="1")
        if options.start:
            measure_start()
        if options.paths and options.paths[0].suffix == ".grayzone":
            copy = Path(shutil.copyfile(options.paths[0], Path(folder, "copy.grayzone")))
            if options.tags is not None:
                ask_anew(copy, options.tags)
            if not options.first:
                subprocess.run([sys.executable, __file__, copy, "--earlier"], check=True)
            # Otherwise the first label would wait for the whole copy to reach the disk.
            with copy.open("rb+") as file:
                os.fsync(file.fileno())
            options.paths = [copy]
        if options.paths:
            measure_project(options.paths, Path(folder), options.keys, options.keys_only)


if __name__ == "__main__":
    main()
