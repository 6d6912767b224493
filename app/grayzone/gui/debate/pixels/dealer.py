"""Rounds and machine moves, from a process that serves nothing else."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from PySide6.QtCore import QObject, Signal

from grayzone.debate.pixels import dealing
from grayzone.debate.pixels.rounds import JUDGE, WATCH, Round, Settings
from grayzone.gui.background.jobs import Job


class Dealer(QObject):
    """Gets rounds and moves from the worker. The next round is dealt while this one is being judged."""

    failed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Job(self, stay_warm=True)
        self.job.done.connect(self._arrived)
        self.job.failed.connect(self._failed)
        self._settings: Settings | None = None
        self._ready: Round | None = None
        self._unfinished: Round | None = None
        self._is_dealing = False
        self._taker: Callable[[Round], object] | None = None

    def prepare(self, settings: Settings) -> None:
        self._settings = settings
        self._go_on()

    def deal(self, settings: Settings, take: Callable[[Round], object]) -> None:
        self._unfinished, self._taker = None, take
        self.prepare(settings)

    def play_on(self, unfinished: Round, take: Callable[[Round], object]) -> None:
        self._unfinished, self._taker = unfinished, take
        self._go_on()

    def forget(self) -> None:
        self._unfinished = self._taker = None

    def _go_on(self) -> None:
        if self._ready is not None and self._ready.settings != self._settings:
            self._ready = None
        if self._taker and self._ready and self._unfinished is None:
            take, dealt, self._taker, self._ready = self._taker, self._ready, None, None
            take(dealt)
        if self.job.running:
            return
        self._is_dealing = self._unfinished is None
        if self._unfinished is not None:
            self.job.start("Thinking", dealing.play_on, fields=asdict(self._unfinished))
        # A person who debates must not have the machine's answers wait behind the next deal.
        elif (
            self._settings and self._ready is None and (self._taker or self._settings.role in (JUDGE, WATCH))
        ):
            self.job.start("Dealing", dealing.deal, settings=asdict(self._settings))

    def _arrived(self, fields: dict[str, Any]) -> None:
        arrived = Round.from_json(fields)
        if self._is_dealing:
            self._ready = arrived
        elif self._taker and self._unfinished and self._unfinished.image == arrived.image:
            take, self._taker, self._unfinished = self._taker, None, None
            take(arrived)
        self._go_on()

    def _failed(self, error: Exception) -> None:
        # Nobody is waiting for a round dealt ahead. If the fault lasts, it shows when that one is asked for.
        if self._taker is not None:
            self.forget()
            self.failed.emit()
            raise error
