"""Ending a run whose requests all fail alike, whatever the words of the failure."""

import random
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Generic

from grayzone.errors import GrayzoneError
from grayzone.llm.failures import SERVER_ANSWERED, says_too_long
from grayzone.llm.throttle import Item, Result, as_they_finish

_AT_ONCE_UNTIL_ONE_WORKS = 8
# Neighbors may fail for a reason of their own, so after this many failures the next are drawn from all over.
_FAILURES_IN_ORDER = 3
_MOST_FAILURES, _MOST_REFUSALS, _MOST_AFTER_A_SUCCESS = 10, 50, 200
_ABOUT_THE_TEXT = re.compile(
    r"refus|filter|flagged|moderation|content.?policy|guardrail|safety", re.IGNORECASE
)
_VARYING = re.compile(r"\S*\d\S*")


class NoUsableAnswers(GrayzoneError):
    """A run stopped because the model's answers were of no use. Another model's may still be."""


def while_some_succeed(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int, problem_of: Callable[[Result], str]
) -> Iterator[list[Result]]:
    """Yield results as `as_they_finish` does, and raise once it is plain that the rest would fail too."""
    queue = _Queue(items)

    def attempt(_: int) -> list[Result]:
        try:
            results = [work(item) for item in queue.take()]
        except BaseException:
            queue.close()
            raise
        for result in results:
            queue.note(problem_of(result))
        return results

    try:
        for finished in as_they_finish(attempt, range(len(items)), threads):
            yield [result for each in finished for result in each]
    finally:
        queue.close()


class _Queue(Generic[Item]):
    """The items that are left, handed out a few at a time until one succeeds."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._left, self._random = list(items)[::-1], random.Random(0)
        self._changed = threading.Condition()
        self._failures: Counter[str] = Counter()
        self._active, self._hopeless = 0, ""
        self._has_succeeded = self._is_closed = False

    def take(self) -> list[Item]:
        """Wait for a turn and return the next item, or none if the run is over."""
        with self._changed:
            self._changed.wait_for(self._is_turn)
            if self._hopeless:
                kind = GrayzoneError if SERVER_ANSWERED in self._hopeless else NoUsableAnswers
                raise kind(self._hopeless)
            if self._is_closed:
                return []
            self._active += 1
            if (extra := self._failures.total() - _FAILURES_IN_ORDER) >= 0:
                # The last comes first, since rows that were just added are there.
                at = self._random.randrange(len(self._left)) if extra else 0
                self._left[at], self._left[-1] = self._left[-1], self._left[at]
            return [self._left.pop()]

    def _is_turn(self) -> bool:
        if self._hopeless:
            # Failures come back sooner than answers, and one that is under way may still succeed.
            return self._is_closed or not self._active
        return self._has_succeeded or self._is_closed or self._active < _AT_ONCE_UNTIL_ONE_WORKS

    def note(self, problem: str) -> None:
        with self._changed:
            self._active -= 1
            if not problem:
                self._has_succeeded, self._hopeless = True, ""
                self._failures.clear()
            elif not says_too_long(400, problem):
                self._failures[kind := _VARYING.sub("", problem)[:80]] += 1
                most = _MOST_REFUSALS if _ABOUT_THE_TEXT.search(problem) else _MOST_FAILURES
                if self._failures[kind] >= (_MOST_AFTER_A_SUCCESS if self._has_succeeded else most):
                    self._hopeless = f"The run stopped, since one request after another failed. {problem}"
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
