"""Short work on a thread, where the newest request wins."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Signal

Result = TypeVar("Result")


def _raise(error: Exception) -> None:
    raise error


class LatestTask(QObject):
    """Runs one piece of work at a time. Of those that wait, only the newest is run.

    Results arrive on the UI thread in the order asked, so an old one never overwrites a newer.
    """

    _finished = Signal(object)

    def __init__(self, parent: QObject, *, inline: bool = False) -> None:
        """With `inline`, work known to be brief is done on the spot, which saves a frame."""
        super().__init__(parent)
        self._inline = inline
        self.busy = False
        self._abandoned = False
        self._waiting: tuple[Any, ...] | None = None
        self._request: tuple[Any, ...] = ()
        # The thread starts once the window has painted, which would otherwise share the interpreter with it.
        self._after_paint = QTimer(self, singleShot=True, interval=0)
        self._after_paint.timeout.connect(self._start_thread)
        self._finished.connect(self._deliver)

    def run(
        self,
        work: Callable[[], Result],
        on_done: Callable[[Result], object],
        on_error: Callable[[Exception], object] = _raise,
    ) -> None:
        """`work` must not touch widgets. By default its error goes to the application's error dialog."""
        self._waiting = work, on_done, on_error
        self._start_waiting()

    def wait(self) -> None:
        """Block until all that was asked for is done and delivered."""
        while self.busy:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            time.sleep(0.01)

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
        self.busy = False
        self._start_waiting()
        if not self._abandoned:
            delivery()
