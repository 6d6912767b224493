"""A real window, driven by key and mouse events. What a slot raises fails the test."""

import gc
import random
import shutil
import time

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from grayzone.demo import create_demo
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.sources.import_dialog import ImportDialog
from grayzone.gui.widgets import dialogs
from grayzone.gui.window.application import prepare
from grayzone.gui.window.main_window import MainWindow

PATIENCE = 240_000  # A new installation compiles UMAP first.
BRIEF = 400  # Timers of up to so many milliseconds are waited for. No test may depend on a longer one.


class Driver:
    def __init__(self, qtbot, window):
        self.last_shot_at = 0
        self.qtbot = qtbot
        self.window = window

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def tab(self):
        return self.workspace.map_tab

    @property
    def session(self):
        return self.workspace.session

    @property
    def row(self):
        return self.tab.navigator.row

    def wait(self, condition):
        with self.qtbot.captureExceptions() as raised:
            self.qtbot.waitUntil(lambda: bool(raised or condition()), timeout=PATIENCE)
        for _, error, _ in raised:
            raise error

    def settle(self):
        """Wait until the threads and the brief timers that an action set off have reached the screen."""
        calm = 0
        while calm < 2:
            calm = calm + 1 if self._is_calm() else 0
            self.wait(self._is_calm)
            self.qtbot.wait(5)

    def _is_calm(self):
        window, timers = self.window, self.window.findChildren(QTimer)
        return (
            self.workspace is not None
            and not (self.workspace.isHidden() or window.opener.busy)
            and time.monotonic() > self.last_shot_at
            and not any(task.busy for task in window.findChildren(LatestTask))
            and not any(each.isActive() and each.interval() <= BRIEF for each in timers)
        )

    def poll(self):
        """Have the window look for what other programs did to the file, as its timer does in use."""
        self.session.poll()
        self.settle()

    def open(self, path):
        self.window.open_paths([path])
        self.settle()
        return self

    def preview(self):
        """Return the import preview, once it has read its files."""
        self.wait(lambda: self.window.findChild(ImportDialog))
        dialog = self.window.findChild(ImportDialog)
        self.wait(dialog.create_button.isEnabled)
        return dialog

    def press(self, *keys):
        for key in keys:
            self.activate()
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
        if self.workspace is not None:
            self.settle()

    def type(self, text):
        self.qtbot.keyClicks(QApplication.focusWidget(), text)

    def activate(self):
        if QApplication.activeWindow() is None:
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)

    def click(self, widget, position=None):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position or widget.rect().center())

    def hover(self, position):
        QTest.mouseMove(self.window.windowHandle(), self._in_window(position + QPoint(1, 0)))
        QTest.mouseMove(self.window.windowHandle(), self._in_window(position))

    def drag(self, corners, modifier):
        handle, left = self.window.windowHandle(), Qt.MouseButton.LeftButton
        self.hover(corners[0])
        QTest.mousePress(handle, left, modifier, self._in_window(corners[0]))
        for corner in corners[1:]:
            self.qtbot.wait(25)  # pyqtgraph drops moves that come too fast.
            viewport = self.tab.pane.canvas.viewport()
            QApplication.sendEvent(viewport, _move(viewport, corner, modifier))
        QTest.mouseRelease(handle, left, modifier, self._in_window(corners[-1]))
        self.settle()

    def lasso_left_half(self):
        """Lasso the left half of the map, and return the rows surely and possibly inside."""
        canvas = self.tab.pane.canvas
        right, bottom = canvas.width() // 2, canvas.height() - 2
        corners = [QPoint(1, 1), QPoint(right, 1), QPoint(right, bottom), QPoint(1, bottom)]
        self.drag(corners, Qt.KeyboardModifier.ShiftModifier)
        xs = np.array([canvas.position_of(point).x() for point in self.session.responses.point_of_row])
        return np.flatnonzero(xs < right - 1), np.flatnonzero(xs <= right + 1)

    def _in_window(self, position):
        return self.tab.pane.canvas.viewport().mapTo(self.window, position)


def _move(widget, position, modifier):
    on_screen = QPointF(widget.mapToGlobal(position))
    buttons = Qt.MouseButton.NoButton, Qt.MouseButton.LeftButton
    return QMouseEvent(QEvent.Type.MouseMove, QPointF(position), on_screen, *buttons, modifier)


@pytest.fixture(autouse=True)
def maps_stay_provisional(request, monkeypatch):
    """A map that is finished in the middle of a test would change the status line and the predictions."""
    if not request.node.get_closest_marker("computes_maps"):
        monkeypatch.setattr(MapLoader, "_start", lambda *_: None)


@pytest.fixture(autouse=True)
def no_polling(monkeypatch):
    """The window looks at the file when a test calls `poll`, and not at a moment that the machine chooses."""
    monkeypatch.setattr("grayzone.gui.session._POLL_MILLISECONDS", 10**9)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    """Audits, samples and coin tosses are the same in every run."""
    make = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: make(0 if seed is None else seed))
    random.seed(0)


@pytest.fixture(scope="session")
def application(qapp):
    prepare(qapp)
    yield qapp
    gc.enable()


@pytest.fixture
def app(application, qtbot, monkeypatch):
    """The window on its start screen."""
    window = MainWindow()
    qtbot.addWidget(window)
    window.resize(1366, 768)
    window.show()
    driver = Driver(qtbot, window)
    shoot = QTimer.singleShot

    def single_shot(milliseconds, *rest):
        # Such a timer is nobody's child, and may be a twentieth late.
        driver.last_shot_at = max(driver.last_shot_at, time.monotonic() + 1.05 * milliseconds / 1000)
        shoot(milliseconds, *rest)

    monkeypatch.setattr(QTimer, "singleShot", single_shot)
    driver.activate()
    yield driver
    window.close()


@pytest.fixture(scope="session")
def demo_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.grayzone"
    create_demo(path)
    return path


@pytest.fixture
def demo(app, demo_template, tmp_path):
    """The window on a copy of the demo, whose maps are finished."""
    return app.open(shutil.copy(demo_template, tmp_path / "demo.grayzone"))


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    """Answers the next save dialog with a name in `tmp_path`."""

    def answer(name):
        monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / name)
        return tmp_path / name

    return answer
