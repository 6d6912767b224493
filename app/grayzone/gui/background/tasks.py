"""Short work on a thread, where the newest request wins."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

Result = TypeVar("Result")


def raise_error(error: Exception) -> None:
    """Raise the error, since what a slot raises reaches the application's one error dialog."""
    raise error


def run_while_painting(work: Callable[[], Result]) -> Result:
    """Run work that the user must wait for, while the window paints. Keys and clicks are kept for later."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        _paint_until(running.done)
    return running.result()


def give_turn() -> None:
    """Let the window paint in the midst of building a screen. Keys and clicks are kept for afterward."""
    # No thread starts meanwhile, so that no result reaches a screen that is half built.
    LatestTask.are_paused = True
    QGuiApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
    QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    QGuiApplication.restoreOverrideCursor()
    LatestTask.are_paused = False


def is_user_waiting() -> bool:
    """Say whether events are being handled in the midst of something that the user waits for."""
    return QGuiApplication.overrideCursor() is not None


def _paint_until(is_done: Callable[[], bool]) -> None:
    QGuiApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
    while not is_done():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        time.sleep(0.005)
    QGuiApplication.restoreOverrideCursor()


class LatestTask(QObject):
    """Runs one piece of work at a time. Of those that wait, only the newest is run.

    Results arrive on the UI thread in the order asked, so an old one never overwrites a newer.
    """

    are_paused = False
    _finished = Signal(object)

    def __init__(self, parent: QObject, *, inline: bool = False, pause: int = 0) -> None:
        """Make a task whose work starts after `pause` ms. Brief work can be `inline`: done on the spot."""
        super().__init__(parent)
        self._inline = inline
        self.busy = False
        self._abandoned = self._holding = False
        self._held: Callable[[], object] | None = None
        self._waiting: tuple[Any, ...] | None = None
        self._request: tuple[Any, ...] = ()
        # The thread starts once the window has painted, which would otherwise share the interpreter with it.
        self._after_paint = QTimer(self, singleShot=True, interval=pause)
        self._after_paint.timeout.connect(self._start_thread)
        self._finished.connect(self._deliver)

    def run(
        self,
        work: Callable[[], Result],
        on_done: Callable[[Result], object],
        on_error: Callable[[Exception], object] = raise_error,
    ) -> None:
        """Run `work`, which must not touch widgets. By default its error goes to the application's dialog."""
        self._waiting = work, on_done, on_error
        self._start_waiting()

    def wait(self) -> None:
        """Block until all that was asked for is done and delivered."""
        _paint_until(lambda: not self.busy)

    def hold(self, holding: bool) -> None:
        """Keep a finished result back, or let it go."""
        self._holding = holding
        if not holding and self._held is not None:
            held, self._held = self._held, None
            QTimer.singleShot(0, self, partial(self._deliver, held))

    def abandon(self) -> None:
        """Drop all results from now on, because what they were for is closing."""
        self._abandoned = True

    def _start_waiting(self) -> None:
        if self._waiting and not self.busy and not self._abandoned:
            request, self._waiting, self.busy = self._waiting, None, True
            if self._inline:
                self._work(*request)
            else:
                self._request = request
                self._after_paint.start()

    def _start_thread(self) -> None:
        if self.are_paused:
            QTimer.singleShot(1, self, self._start_thread)
            return
        request, self._request = self._request, ()
        threading.Thread(target=self._work, args=request, daemon=True).start()

    def _work(
        self, work: Callable[[], Any], on_done: Callable[[Any], object], on_error: Callable[[Any], object]
    ) -> None:
        try:
            delivery = partial(on_done, work())
        except Exception as error:  # noqa: BLE001 - handed to the UI thread
            delivery = partial(on_error, error)
        with suppress(RuntimeError):  # The window was destroyed meanwhile.
            self._finished.emit(delivery)

    def _deliver(self, delivery: Callable[[], object]) -> None:
        if self._holding:
            self._held = delivery
            return
        self.busy = False
        self._start_waiting()
        if not self._abandoned:
            delivery()
