"""Telling whether a server read a whole request, by its counts of tokens.

A server may cut without a word: Ollama drops whole turns from the front, or shortens one long message. Where
a count leaves that in doubt, requests of filler settle it. They hold none of the user's text.
"""

import secrets
import threading
from collections.abc import Callable, Sequence
from itertools import accumulate

from grayzone.llm.messages import Message, fewest_tokens, message, rough_tokens
from grayzone.llm.reply import Reply

_SMALLEST_CONTEXT = 256
# Any server of use has this many tokens for a request and its answer together.
_SMALLEST_WITH_ANSWER = 450
# A server that cuts to its limit may keep a few tokens more or fewer.
_NEAR = 6
# How far a request's tokens may be from what its length and the earlier counts suggest.
_FEWER, _MORE = 0.85, 1.2
_FILLER_TURN = 32


class ContextWatch:
    """What the counts have shown of one model's context. `ask` sends filler. Threads may share it."""

    def __init__(self, ask: Callable[[Sequence[Message]], Reply]) -> None:
        self._ask = ask
        self._lock = threading.Lock()
        self._cuts_at = 0
        self._most_read = 0.0
        self._counted = self._estimated = 0
        self._longest_taken, self._shortest_refused = _SMALLEST_CONTEXT, float("inf")
        self._growth: int | None = None

    def checked(self, reply: Reply, messages: Sequence[Message]) -> Reply:
        """Return the reply, or a problem if the server did not read all of the messages."""
        read, size = reply.input_tokens, _size(messages)
        with self._lock:
            self._longest_taken = max(self._longest_taken, size)
            # Ollama leaves out the count of an answer that it broke off.
            if self._was_cut(read, size, messages) if read else 0 < self._cuts_at < _MORE * size:
                return _cut(reply, self._cuts_at)
            self._most_read = max(self._most_read, read)
        return reply

    def was_refused_for_length(self, messages: Sequence[Message], room: int = 0) -> bool:
        """Say whether the server refuses any request as long as this and the `room` for its answer."""
        size = _size(messages) + room
        if room and size < _SMALLEST_WITH_ANSWER:
            return False
        with self._lock:
            if self._longest_taken < size < self._shortest_refused:
                if not self._ask(_filler(size * _MORE)).problem:
                    self._longest_taken = round(size * _MORE)
                elif not self._ask(_filler(0)).problem:
                    self._shortest_refused = size
            return size >= self._shortest_refused

    def _was_cut(self, read: int, size: int, messages: Sequence[Message]) -> bool:
        if size <= _SMALLEST_CONTEXT:
            return False
        scale = self._counted / self._estimated if self._estimated else 1
        expected, is_short = scale * size, _is_too_few(read, messages)
        if is_short and self._count_growth() == 0:
            return is_a_usual_context(read)
        most = _MORE * max(expected, read, size if is_short else 0)
        # Only turns between the system prompt and the last one can be dropped.
        turns = [scale * _size([each]) for each in messages[:-1] if each["role"] != "system"]
        passes_a_limit = bool(turns) and max(read, self._most_read) <= 1 << (int(most).bit_length() - 1)
        is_in_doubt = is_short or read < _FEWER * expected or _is_at_a_limit(read) or passes_a_limit
        if is_in_doubt and not self._cuts_at and most > max(self._most_read, 2 * _SMALLEST_CONTEXT):
            self._measure(most)
        if is_short and self._count_growth() > 0:
            return True
        if 0 < self._cuts_at < most:
            lacks_turns = any(
                read + _MORE * turn > self._cuts_at and read < 2 * (expected - dropped)
                for turn, dropped in zip(turns, accumulate(turns), strict=True)
            )
            if lacks_turns or read >= self._cuts_at or read < _FEWER * expected:
                return True
        if not is_short:
            self._counted, self._estimated = self._counted + read, self._estimated + size
        return False

    def _count_growth(self) -> int:
        """Return how a count changes as a request grows by a turn. It falls where a cache goes uncounted."""
        if self._growth is None:
            start = _filler(4 * _FILLER_TURN)
            longer = [*start, message("assistant", "OK."), message("user", "Say OK once more.")]
            first, second = (self._ask(each).input_tokens for each in (start, longer))
            self._growth = second - first if first and second else 1
        return self._growth

    def _measure(self, tokens: float) -> None:
        """Find out whether the server reads this many tokens, and if not, where it cuts."""
        sent = 1.5 * tokens
        read = self._ask(_filler(sent)).input_tokens
        if not read:  # A server that refuses a long request does not cut it.
            self._most_read = float("inf")
        elif read >= _FEWER * sent:
            self._most_read = max(self._most_read, read)
        elif self._count_growth() == 0:
            self._most_read = float("inf")
        elif read >= _SMALLEST_CONTEXT - 2 * _FILLER_TURN:
            self._cuts_at = int(max(read, self._most_read))


def unless_input_was_cut(reply: Reply, messages: Sequence[Message]) -> Reply:
    """Return the reply, or a problem if its count is too low for the messages. It asks the server nothing."""
    return _cut(reply, 0) if reply.input_tokens and _is_too_few(reply.input_tokens, messages) else reply


def is_a_usual_context(tokens: int) -> bool:
    """Say whether a count may be a context's length. No other count is believed if it never changes."""
    return tokens % 1024 == 0


def _is_at_a_limit(tokens: int) -> bool:
    """Say whether a count is about as round as the length of a context."""
    return tokens > _SMALLEST_CONTEXT and any((tokens + _NEAR) % step <= 2 * _NEAR for step in (512, 1000))


def _is_too_few(read: int, messages: Sequence[Message]) -> bool:
    if _is_at_a_limit(read) and read < 0.95 * fewest_tokens(messages):
        return True
    # Some gateways count words or characters, and not tokens.
    fewest = min(fewest_tokens(messages), rough_tokens(messages))
    return fewest > _SMALLEST_CONTEXT and read < _FEWER * fewest


def _cut(reply: Reply, context: int) -> Reply:
    read = reply.input_tokens
    problem = (
        f"The server read only {read or context:,} tokens of a longer request. Raise its context length."
    )
    # It is not marked as cut off, since more room for the answer would not help.
    return Reply(reply.text, problem, too_long=True, context=context or (read if _is_at_a_limit(read) else 0))


def _size(messages: Sequence[Message]) -> int:
    return max(rough_tokens(messages), fewest_tokens(messages))


def _filler(tokens: float) -> list[Message]:
    """Return a chat of at least this many tokens. Its turns are short, and no cache has its start."""
    words = "and the " * (_FILLER_TURN // 2)
    pairs = [message("user", words), message("assistant", words)] * -(-int(tokens) // (2 * _FILLER_TURN))
    opening = message("user", f"{secrets.token_hex(4)}: this is a test of length.")
    return [opening, message("assistant", "OK."), *pairs, message("user", "Say OK.")]
