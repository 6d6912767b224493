"""Following a pointer through a file's documents to a table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from grayzone.sources.logs.conversations import conversation_row, joined, split_conversations
from grayzone.sources.logs.parts import content_text
from grayzone.sources.logs.shapes import conversation_in, replies_in
from grayzone.sources.logs.turns import is_conversation
from grayzone.sources.pointing.fields import RowFields
from grayzone.sources.pointing.paths import Finder, PathError, Place, find, nothing_at, starts_in_a_list
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.threads import Thread, groups_of, merged_events, threads_in
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text, fields_of, table_of_records
from grayzone.store.turns import ASSISTANT, USER, Turn


def follow(path: Path, documents: list[Any], pointer: Pointer, *, is_strict: bool = True) -> Table:
    """Return the table that a pointer makes of a file's documents.

    If the pointer `finds_responses`, the table has `response`, and needs no conversion. If it `is_strict`,
    a path that finds nothing raises `PathError`.
    """
    # A file may be one list of messages.
    is_whole = (
        pointer.conversation
        and starts_in_a_list(pointer.conversation)
        and all(isinstance(x, dict) for x in documents)
    )
    records = records_in(documents, pointer.records or ("$" if is_whole and documents[1:] else None))
    if not records and is_strict:
        raise nothing_at(path, pointer.records or "$", [Place(each) for each in documents])
    following = _Following(path, pointer, records)
    table = table_of_records(path, following.rows())
    if is_strict:
        for name, own in pointer.paths.items():
            if name != "records" and own not in following.finder.found:
                raise nothing_at(path, own, records)
        if (
            pointer.conversation or pointer.speaker or pointer.text or not table.rows
        ) and not following.has_turns:
            raise PathError(
                f"{path} has no messages at {' and '.join(map(repr, pointer.paths.values()))}. "
                "Point at their parts with --speaker and --text, or give --prompt and --response."
            )
    if table.rows and pointer.response and not pointer.prompt and "history" not in table.columns:
        table = split_conversations(table, Roles("response"))
    return replace(table, pointer=pointer)


def records_in(documents: list[Any], path: str | None) -> list[Place]:
    """Return the records that a path leads to. A path that ends at the name of a list means its items."""
    if not path:
        return [Place(each) for each in documents]
    if starts_in_a_list(path):
        found = find(path, Place(documents))
    else:
        found = [place for each in documents for place in find(path, Place(each))]
    if path.rstrip().endswith(("*", "*]", "$")):
        return found
    return [item for place in found for item in place.decoded().items() if item.value is not None]


class _Following:
    def __init__(self, path: Path, pointer: Pointer, records: list[Place]) -> None:
        self._path, self._pointer, self._records = path, pointer, records
        self.finder, self._fields = Finder(records), RowFields()
        self.has_turns = False

    def rows(self) -> Iterator[dict[str, Any]]:
        pointer, records = self._pointer, self._records
        if pointer.is_of_events and not pointer.conversation:
            groups = groups_of(records, pointer.group, self.finder)
            if pointer.speaker or pointer.text or not pointer.response:
                for events in groups:
                    yield from self._conversations(events)
                return
            records = [each for events in groups for each in merged_events(events, pointer)]
        for record in records:
            yield from self._exchanges(record)

    def _conversations(self, events: list[Place]) -> Iterator[dict[str, Any]]:
        for thread in self._threads_in(events):
            asked = self.finder.at(self._pointer.prompt, events[0])
            turns = joined(_prompt(asked), thread.turns) if asked else thread.turns
            if said := self.finder.at(self._pointer.response, events[-1]):
                turns = joined(turns, _replies(said[-1])[0])
            yield conversation_row(turns, self._fields.of(thread.last, thread.last, thread.used))

    def _exchanges(self, record: Place) -> Iterator[dict[str, Any]]:
        pointer, at = self._pointer, self.finder.at
        said = at(pointer.response, record)
        if not said and isinstance(record.value, str) and not pointer.conversation:
            said = [record]
        endings = [(place, turns) for place in said for turns in _replies(place)]
        for number, (place, ending) in enumerate(endings or [(record, [])]):
            near = place if any(each is record for each in place.outward()) else record
            asked, talk = self._asked(record, near), at(pointer.conversation, record, near)
            fields = self._fields.of(record, near, [place, *asked, *talk])
            texts = [each for own in asked for each in own.items()] if len(endings) > 1 else []
            # A list with a prompt for each response is matched by place.
            is_matched = len(texts) == len(endings) > 1 and all(type(each.value) is str for each in texts)
            prompt = _prompt([texts[number]] if is_matched else asked)
            fields = _key(pointer.records, record) | _key(pointer.response, place) | fields
            if not pointer.finds_responses and not ending:
                own = {"prompt": as_text(asked[0].value)} if asked else {}
                whole = {"messages": record.value} if is_conversation(record.value) else fields
                yield fields_of([*own.items(), *whole.items()]) if own else whole
            elif not talk and len(ending) < 2 and [turn.role for turn in prompt] in ([], [USER]):
                own = {"response": ending[0].content if ending else ""}
                own |= {"prompt": prompt[0].content if prompt else ""} if pointer.prompt else {}
                yield fields_of([*own.items(), *fields.items()])
            else:
                threads = self._threads(talk)
                for thread in threads or [Thread([], record, [])]:
                    turns = _after(prompt, thread.turns)
                    # Without a reply, an assistant's turn among the examples is not to pass for it.
                    is_open = not turns or turns[-1].role != ASSISTANT
                    last = ending or ([Turn(ASSISTANT, "")] if pointer.response and is_open else [])
                    more = self._fields.of_message(thread) if thread.is_branch else {}
                    yield conversation_row(joined(turns, last) if last else turns, fields | more)

    def _asked(self, record: Place, near: Place) -> list[Place]:
        """Return the prompt nearest to a response. One that has the response's own path lies further out."""
        path = self._pointer.prompt
        if path and path.removeprefix("$.") == self._pointer.response and record.around:
            return self.finder.at(path, record, record.around)
        return self.finder.at(path, record, near)

    def _threads(self, talk: list[Place]) -> list[Thread]:
        messages = [item for place in talk for item in place.decoded().items()]
        groups = groups_of(messages, self._pointer.group, self.finder)
        return [each for own in groups for each in self._threads_in(own)]

    def _threads_in(self, messages: list[Place]) -> list[Thread]:
        threads = threads_in(self._path, messages, self._pointer, self.finder)
        self.has_turns |= bool(threads)
        return threads


def _key(path: str | None, place: Place) -> dict[str, str]:
    """Return what a path's last `*` or list of names stood for, such as the LLM in `replies.*.text`."""
    if "*" not in (path := re.sub(r'\["[^\]]*", ?"[^\]]*"\]', ".*", path or "")):
        return {}
    steps = sum(map(path.rpartition("*")[2].count, ".["))
    key = next(islice(place.outward(), steps, None), place).key
    return {"key": key} if key and isinstance(key, str) and re.search(r"(^|\.)\*[^*]*$", path) else {}


def _after(prompt: list[Turn], turns: list[Turn]) -> list[Turn]:
    return joined(prompt, turns) if prompt and turns else prompt or turns


def _replies(place: Place) -> list[list[Turn]]:
    """Return each reply in a place. A list of texts holds several, and any other JSON is one answer."""
    value = place.decoded().value
    if isinstance(value, list | dict):
        if replies := replies_in(value, several=isinstance(place.value, list)):
            return replies
        if turns := conversation_in(value):
            return [turns]
    return [[Turn(ASSISTANT, "" if place.value == [] else as_text(place.value))]]


def _prompt(places: list[Place]) -> list[Turn]:
    if not places:
        return []
    values = [place.decoded().value for place in places]
    if not isinstance(values[0], str) and (turns := conversation_in(values) or conversation_in(values[0])):
        return turns
    return [Turn(USER, "\n".join(content_text(place.value) for place in places))]
