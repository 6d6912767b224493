"""A real window, driven by key and mouse events. What a slot raises fails the test."""

import gc
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from grayzone.demo import create_demo
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.lazy_tab import LazyTab
from grayzone.gui.window.application import prepare
from grayzone.gui.window.main_window import MainWindow

PATIENCE = 240_000  # A new installation compiles UMAP first.


class Driver:
    def __init__(self, qtbot, window):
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
        """Wait until the background work that an action set off has reached the screen."""
        self.wait(lambda: self.workspace and not self.workspace.isHidden() and not self.window.opener.busy)
        calm = 0
        while calm < 2:
            self.qtbot.wait(20)
            about_to_show = (
                tab.built and not tab.layout().count() for tab in self.window.findChildren(LazyTab)
            )
            calm = 0 if self.session.busy or any(about_to_show) else calm + 1

    def open(self, path):
        self.window.open_paths([path])
        self.settle()
        return self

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


@pytest.fixture(scope="session")
def application(qapp):
    prepare(qapp)
    yield qapp
    gc.enable()


@pytest.fixture
def app(application, qtbot):
    """The window on its start screen."""
    window = MainWindow()
    qtbot.addWidget(window)
    window.resize(1366, 768)
    window.show()
    driver = Driver(qtbot, window)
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
