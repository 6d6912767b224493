"""What a run learns of a model as it goes, above all how much room its thought needs."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any

from grayzone.llm.messages import fold_system
from grayzone.llm.reply import Reply, WritingFailed
from grayzone.llm.thought import CLOSE, OPEN, begins_opening_tag, split_thought

# Thought counts against the limit on tokens, and is over before the answer begins.
ROOMS = (4096, 16_384)
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")


class Habits:
    """What one model has turned out to need. A limit of None is no limit. Threads may share it."""

    def __init__(self, *, starts_in_thought: bool | None = None) -> None:
        self.room = 0
        self.trial_tokens = 0
        # Whether its template opens the tag, so that only the closing one shows. None until that is known.
        self.starts_in_thought = starts_in_thought
        self.lacks_system_role = False
        self.refuses_stream_options = False
        self._learning = threading.Lock()

    def fitted(self, body: dict[str, Any]) -> dict[str, Any]:
        """Return a request, or only its options, as this model needs it."""
        limit = limit_in(body)
        body = with_limit(body, limit and max(limit, self.room))
        if self.lacks_system_role and "messages" in body:
            return {**body, "messages": fold_system(body["messages"])}
        return body

    def answer(
        self,
        ask: Callable[[int | None], Reply],
        limit: int | None,
        may_be_thought: Callable[[str], bool] = lambda _: False,
    ) -> Reply:
        """Ask, and ask again with more room while thought uses it up.

        `may_be_thought` tells by the text whether a reply that was cut off before any tag deserves that too.
        """
        limit, was_silent = limit and max(limit, self.room), False
        while True:
            reply = ask(limit)
            self._learn(reply, limit, was_silent)
            was_silent = reply.cut_off and bool(reply.problem)
            is_doubtful = (limit or 0) < ROOMS[0] and may_be_thought(reply.text)
            needs_room = reply.cut_off and (was_silent or reply.did_think or is_doubtful)
            if not needs_room or not (limit := _more_than(limit)):
                return reply

    def stream(
        self, write: Callable[[int | None], Generator[str | Reply]], limit: int | None
    ) -> Iterator[str]:
        """Yield the answer in pieces. `write` yields the raw pieces, and at last the whole reply."""
        limit, was_silent = limit and max(limit, self.room), False
        while True:
            # What is yielded cannot be taken back, so text that may turn out to be thought is held.
            is_live = self.starts_in_thought is False
            written, said, reply = "", "", Reply()
            with closing(write(limit)) as pieces:
                for piece in pieces:
                    if isinstance(piece, Reply):
                        reply = piece
                        continue
                    written += piece
                    answer = split_thought(written)[1].lstrip()
                    is_live = is_live and answer.startswith(said)
                    if is_live and answer != said and not begins_opening_tag(answer):
                        yield answer[len(said) :]
                        said = answer
            self._learn(reply, limit, was_silent)
            was_silent = reply.cut_off and bool(reply.problem)
            if said or not was_silent or not (limit := _more_than(limit)):
                break
        if reply.problem:
            raise WritingFailed(reply.problem)
        if not reply.text.lstrip().startswith(said.rstrip()):
            raise WritingFailed("The model began with thought that it did not mark as such. Ask again.")
        if rest := reply.text.lstrip()[len(said) :]:
            yield rest

    def _learn(self, reply: Reply, limit: int | None, was_silent: bool) -> None:
        with self._learning:
            if reply.did_think or (was_silent and not reply.problem):
                # A limit at which even the thought did not end is not worth paying for on every row.
                self.room = max(self.room, ROOMS[0], 0 if reply.problem else limit or 0)
            if CLOSE in reply.thought and not reply.thought.lstrip().startswith(OPEN):
                self.starts_in_thought = True
            elif self.starts_in_thought is None and not (reply.cut_off or reply.problem):
                self.starts_in_thought = False


def limit_in(options: dict[str, Any]) -> int | None:
    return next((options[name] for name in LIMIT_NAMES if name in options), None)


def with_limit(options: dict[str, Any], limit: int | None) -> dict[str, Any]:
    """Return the options with this limit on tokens, under the name that they already use for it."""
    changed = {name: limit if name in LIMIT_NAMES else value for name, value in options.items()}
    return {name: value for name, value in changed.items() if limit or name not in LIMIT_NAMES}


def _more_than(limit: int | None) -> int | None:
    return next((room for room in ROOMS if limit and room > limit), None)
