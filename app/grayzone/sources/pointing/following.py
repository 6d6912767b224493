"""Following a pointer through a file's documents to a table."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.logs.conversations import conversation_row, joined, split_conversations
from grayzone.sources.logs.parts import content_text, first_of
from grayzone.sources.logs.shapes import conversation_in, replies_in
from grayzone.sources.logs.turns import TEXT_KEYS, is_conversation, speaker_of, turns_of
from grayzone.sources.pointing.paths import Place, find, find_around, starts_in_a_list
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text, fields_of, table_of_records
from grayzone.store.turns import ASSISTANT, USER, Turn

_Fields = dict[str, Any]
# A larger object beside the records is the run's settings, which would fill every row.
_MOST_FIELDS_BESIDE = 20


def follow(path: Path, documents: list[Any], pointer: Pointer) -> Table:
    """Return the table that a pointer makes of a file's documents. A path that finds nothing is refused.

    If the pointer `finds_responses`, the table has `response` and `prompt`, and needs no conversion.
    """
    records = records_in(documents, pointer.records)
    if not records:
        raise _nothing_at(path, pointer.records or "$", [Place(each) for each in documents])
    following = _Following(pointer)
    rows = following.events(records) if pointer.is_of_events else following.exchanges(records)
    table = table_of_records(path, rows)
    for name, own in pointer.paths.items():
        if name != "records" and own not in following.found:
            raise _nothing_at(path, own, records)
    if pointer.response and not (pointer.prompt or pointer.conversation or "history" in table.columns):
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
    """The rows of one pointer, and which of its paths have `found` anything."""

    def __init__(self, pointer: Pointer) -> None:
        self._pointer = pointer
        self.found: set[str] = set()
        self._beside: dict[int, tuple[Any, _Fields]] = {}

    def exchanges(self, records: list[Place]) -> Iterator[_Fields]:
        pointer = self._pointer
        for record in records:
            said = self._at(pointer.response, record)
            if not said and isinstance(record.value, str) and not pointer.conversation:
                said = [record]
            endings = [(place, turns) for each in said for place, turns in _replies(each)]
            for place, ending in endings or [(record, [Turn(ASSISTANT, "")] if pointer.response else [])]:
                near = place if _is_within(place, record) else record
                asked, talk = self._asked(near, record), self._at(pointer.conversation, near)
                fields = self._fields(record, near, [place, *asked, *talk])
                opening = _conversation(talk)
                prompt = _prompt(asked)
                if not pointer.finds_responses and not ending:
                    yield _with({"prompt": as_text(asked[0].value)} if asked else {}, fields)
                elif (
                    not talk
                    and len(ending) == 1
                    and all(turn.role == USER for turn in prompt[:1])
                    and not prompt[1:]
                ):
                    own = {"prompt": prompt[0].content if prompt else ""} if pointer.prompt else {}
                    yield _with({"response": ending[0].content} | own, fields)
                else:
                    opening = joined(prompt, opening) if opening else prompt
                    yield conversation_row(joined(opening, ending) if ending else opening, fields)

    def events(self, records: list[Place]) -> Iterator[_Fields]:
        pointer = self._pointer
        threads: dict[str, list[tuple[_Fields, Place, list[Place]]]] = {}
        for record in records:
            group = self._at(pointer.group, record)
            speaker, text = self._at(pointer.speaker, record), self._at(pointer.text, record)
            own = record.value if isinstance(record.value, dict) else {}
            role = as_text(speaker[0].value) if speaker else "" if pointer.speaker else speaker_of(own)
            said = [place.value for place in text] if pointer.text else [first_of(own, *TEXT_KEYS)]
            if role and said and said[0] is not None:
                message = {"role": role, "content": said[0] if len(said) == 1 else said}
                key = as_text([place.value for place in group])
                threads.setdefault(key, []).append((message, record, [*speaker, *text]))
        for thread in threads.values():
            _, record, used = thread[-1]
            turns = turns_of([message for message, _, _ in thread])
            yield conversation_row(turns, self._fields(record, record, used))

    def _asked(self, near: Place, record: Place) -> list[Place]:
        """Return the prompt nearest to a response. One that has the response's own path lies further out."""
        path = self._pointer.prompt
        if path and path.removeprefix("$.") == self._pointer.response and record.around:
            return self._at(path, record.around)
        return self._at(path, near) or (self._at(path, record) if near is not record else [])

    def _at(self, path: str | None, start: Place) -> list[Place]:
        found = find_around(path, start) if path else []
        if path and found:
            self.found.add(path)
        return found

    def _fields(self, record: Place, near: Place, used: list[Place]) -> _Fields:
        """Return a row's other fields: the record's, and the plain ones of the objects around `near`."""
        if is_conversation(record.value) and not self._pointer.finds_responses:
            return {"messages": record.value}
        fields: _Fields = {}
        inner = None
        for place in near.outward():
            if isinstance(place.value, dict) and (place is record or place is not near):
                own = place.value if place is record else self._plain(place.value)
                taken = {x.key for x in (inner, *used) if x and x.around and x.around.value is place.value}
                for key, value in own.items():
                    if key not in taken:
                        fields[f"{_name(place)}.{key}" if key in fields else key] = value
            inner = place
        return fields

    def _plain(self, fields: _Fields) -> _Fields:
        if id(fields) not in self._beside:
            # The object is kept, so that no other gets its id.
            self._beside[id(fields)] = fields, {key: x for key, x in fields.items() if _is_plain(x)}
        return self._beside[id(fields)][1]


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return len(value) <= _MOST_FIELDS_BESIDE and not any(
            isinstance(x, list | dict) for x in value.values()
        )
    return not isinstance(value, list)


def _is_within(place: Place, record: Place) -> bool:
    return place.around is record or any(each is record for each in place.outward())


def _name(place: Place) -> str:
    return next((each.key for each in place.outward() if each.key and isinstance(each.key, str)), "file")


def _with(own: _Fields, fields: _Fields) -> _Fields:
    return fields_of([*own.items(), *fields.items()])


def _replies(place: Place) -> list[tuple[Place, list[Turn]]]:
    """Return each reply in a place. A list of texts holds several, and any other JSON is one answer."""
    value = place.decoded().value
    if not isinstance(value, str) and (replies := replies_in(value, several=isinstance(place.value, list))):
        return [(place, turns) for turns in replies]
    turns = conversation_in(value) if isinstance(value, list | dict) else []
    return [(place, turns or [Turn(ASSISTANT, "" if place.value == [] else as_text(place.value))])]


def _conversation(places: list[Place]) -> list[Turn]:
    values = [place.decoded().value for place in places]
    return conversation_in(values) or [turn for value in values for turn in conversation_in(value)]


def _prompt(places: list[Place]) -> list[Turn]:
    if not places:
        return []
    values = [place.value for place in places]
    texts = map(content_text, values)
    return _conversation(places) or [Turn(USER, "\n".join(texts))]


def _nothing_at(path: Path, wanted: str, places: list[Place]) -> GrayzoneError:
    there = dict.fromkeys(own for place in places[:50] for own in _paths_in(place.value, "", 4))
    shown = ", ".join(map(repr, sorted(there, key=lambda own: own.count("."))[:40]))
    return GrayzoneError(f"{path} has nothing at {wanted!r}. It has: {shown or 'no fields'}.")


def _paths_in(value: Any, prefix: str, depth: int) -> Iterator[str]:
    if isinstance(value, dict) and depth:
        for key, item in list(value.items())[:50]:
            yield (own := f"{prefix}.{key[:40]}".removeprefix("."))
            yield from _paths_in(item, own, depth - 1)
    elif isinstance(value, list) and depth:
        for item in value[:5]:
            yield from _paths_in(item, f"{prefix}[*]", depth - 1)
