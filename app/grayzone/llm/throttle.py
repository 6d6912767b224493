"""Many requests at once, and fewer when the server says so."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Throttle:
    """Limits how many threads ask at once. A rate limit pauses all and halves that; successes win it back."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._limit = float("inf")
        self._active = 0
        self._resume_at = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._changed:
            while (pause := self._resume_at - time.monotonic()) > 0 or self._active + 1 > self._limit:
                self._changed.wait(pause if pause > 0 else None)
            self._active += 1
        try:
            yield
            self._limit += 2 / self._limit
        finally:
            with self._changed:
                self._active -= 1
                self._changed.notify_all()

    def back_off(self, seconds: float) -> None:
        with self._changed:
            # A burst that is refused all at once is one signal, not many.
            if time.monotonic() >= self._resume_at:
                self._limit = max(1, min(self._limit, self._active + 1) / 2)
            self._resume_at = max(self._resume_at, time.monotonic() + seconds)


def _next_of(results: queue.SimpleQueue[Result]) -> Result:
    """Wait for the next result in short spells, since on Windows Ctrl+C cannot break into a wait."""
    while True:
        with suppress(queue.Empty):
            return results.get(timeout=0.2)


def as_they_finish(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[list[Result]]:
    """Yield the results that have come since the last yield.

    After an error no more is started, but what is under way is still yielded, since it has been paid
    for. The threads are daemons, unlike an executor's, so that Ctrl+C need not wait for a slow server.
    """
    waiting, stop = iter(items), threading.Event()
    taking = threading.Lock()
    results: queue.SimpleQueue[list[Result]] = queue.SimpleQueue()
    errors: list[Exception] = []

    def serve() -> None:
        try:
            while not stop.is_set():
                with taking:
                    taken = list(islice(waiting, 1))
                if not taken:
                    break
                results.put([work(taken[0])])
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            errors.append(error)
            stop.set()
        results.put([])

    running = min(threads, len(items))
    for _ in range(running):
        threading.Thread(target=serve, daemon=True).start()
    try:
        while running:
            arrived = [_next_of(results), *(results.get() for _ in range(results.qsize()))]
            running -= sum(not each for each in arrived)
            if finished := [result for each in arrived for result in each]:
                yield finished
    finally:
        stop.set()
    if errors:
        raise errors[0]
