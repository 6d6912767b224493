"""Short work on a thread, where the newest request wins."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from shiboken6 import isValid

from grayzone.errors import GrayzoneError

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


class _Request(NamedTuple):
    work: Callable[[], Any]
    on_done: Callable[[Any], object]
    on_error: Callable[[Exception], object]


class _Courier(QObject):
    """Takes results to the UI thread. It outlives every task, since a signal of a dying object crashes."""

    finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.finished.connect(self._hand_over)

    def _hand_over(self, task: "LatestTask", delivery: Callable[[], object]) -> None:
        if isValid(task):
            task.deliver(delivery)


_courier = cache(_Courier)


class LatestTask(QObject):
    """Runs one piece of work at a time. Of those that wait, only the newest is run.

    Results arrive on the UI thread in the order asked, so an old one never overwrites a newer.
    """

    are_paused = False

    def __init__(self, parent: QObject, *, inline: bool = False, pause: int = 0) -> None:
        """Make a task whose work starts after `pause` ms. Brief work can be `inline`: done on the spot."""
        super().__init__(parent)
        self._inline = inline
        self._abandoned = self._holding = False
        self._held: Callable[[], object] | None = None
        self._waiting: _Request | None = None
        self._current: _Request | None = None
        self._is_current_wanted = False
        # The thread starts once the window has painted, which would otherwise share the interpreter with it.
        self._after_paint = QTimer(self, singleShot=True, interval=pause)
        self._after_paint.timeout.connect(self._start_thread)
        self._courier = _courier()

    @property
    def busy(self) -> bool:
        return self._current is not None

    def run(
        self,
        work: Callable[[], Result],
        on_done: Callable[[Result], object],
        on_refusal: Callable[[GrayzoneError], object] = raise_error,
        *,
        on_failure: Callable[[], object] = lambda: None,
    ) -> None:
        """Run `work`, which must not touch widgets.

        Any error first calls `on_failure`. Then a `GrayzoneError` goes to `on_refusal`, and a bug is raised.
        """

        def on_error(error: Exception) -> None:
            on_failure()
            if not isinstance(error, GrayzoneError):
                raise error
            on_refusal(error)

        self._waiting = _Request(work, on_done, on_error)
        self._start_waiting()

    def drop(self) -> None:
        """Drop the results of all that was asked for so far, because the choices have changed."""
        self._waiting, self._is_current_wanted = None, False

    def wait(self) -> None:
        """Block until all that was asked for is done and delivered."""
        _paint_until(lambda: not self.busy)

    def hold(self, holding: bool) -> None:
        """Keep a finished result back, or let it go."""
        self._holding = holding
        if not holding and self._held is not None:
            held, self._held = self._held, None
            QTimer.singleShot(0, self, partial(self.deliver, held))

    def abandon(self) -> None:
        """Drop all results from now on, because what they were for is closing."""
        self._abandoned = True
        self.drop()

    def _start_waiting(self) -> None:
        if self._waiting and not self.busy and not self._abandoned:
            self._current, self._waiting = self._waiting, None
            self._is_current_wanted = True
            if self._inline:
                self._work(self._current)
            else:
                self._after_paint.start()

    def _start_thread(self) -> None:
        if self.are_paused:
            QTimer.singleShot(1, self, self._start_thread)
        else:
            threading.Thread(target=self._work, args=[self._current], daemon=True).start()

    def _work(self, request: _Request) -> None:
        try:
            delivery = partial(request.on_done, request.work())
        except Exception as error:  # noqa: BLE001 - handed to the UI thread
            delivery = partial(request.on_error, error)
        with suppress(RuntimeError):  # The program is ending.
            self._courier.finished.emit(self, delivery)

    def deliver(self, delivery: Callable[[], object]) -> None:
        if self._holding:
            self._held = delivery
            return
        is_wanted, self._current = self._is_current_wanted, None
        self._start_waiting()
        if is_wanted:
            delivery()
