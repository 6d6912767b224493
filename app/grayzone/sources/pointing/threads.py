"""The conversations among the messages or events that a pointer leads to."""

from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from grayzone.sources.logs.parts import content_text
from grayzone.sources.logs.shapes import conversation_in
from grayzone.sources.logs.turns import NOTICES, ROLES, TEXT_KEYS, speaker_of, turns_of
from grayzone.sources.names import singular_words
from grayzone.sources.pointing.paths import Finder, Place, find
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.reply_trees import branches, find_links, nested_branches
from grayzone.sources.pointing.speakers import KIND_WORDS, REASONING, role_named
from grayzone.sources.tables.documents import as_text
from grayzone.store.turns import ASSISTANT, TOOL, USER, Turn


class Thread(NamedTuple):
    """A conversation's turns, the message that is its `last` reply, and the places `used` of that message."""

    turns: list[Turn]
    last: Place
    used: list[Place]
    is_branch: bool = False


class _Message(NamedTuple):
    said: dict[str, Any]
    place: Place
    used: list[Place]

    @property
    def is_reply(self) -> bool:
        return ROLES.get(speaker_of(self.said)) == ASSISTANT


def groups_of(events: list[Place], path: str | None, finder: Finder) -> list[list[Place]]:
    """Group events by what a path finds. One that lacks it goes with the one before, as under a heading."""
    groups: dict[str, list[Place]] = {}
    key = ""
    for event in events:
        if found := finder.at(path, event):
            key = as_text([place.value for place in found])
        groups.setdefault(key, []).append(event)
    return list(groups.values())


def merged_events(events: list[Place], pointer: Pointer) -> list[Place]:
    """Merge a group's events into a record for each exchange. A prompt after a response starts the next."""

    def has(path: str | None, place: Place) -> bool:
        return bool(path and find(path, place))

    records: list[Place] = []
    for event in events:
        if not records or (
            has(pointer.prompt or pointer.response, event) and has(pointer.response, records[-1])
        ):
            records.append(event)
        else:
            records[-1] = records[-1]._replace(value=_merged(records[-1].value, event.value))
    return [each for each in records if has(pointer.prompt, each) or has(pointer.response, each)]


def _merged(first: Any, later: Any) -> Any:
    if isinstance(first, dict) and isinstance(later, dict):
        return first | {key: _merged(first.get(key), value) for key, value in later.items()}
    return later if first is None else first


def threads_in(path: Path, places: list[Place], pointer: Pointer, finder: Finder) -> list[Thread]:
    """Return the one conversation of some messages, or one for each branch if they form trees."""
    if all(isinstance(place.value, str) and isinstance(place.key, int) for place in places):
        turns = [Turn(ASSISTANT if at % 2 else USER, str(x.value)) for at, x in enumerate(places)]
        return [Thread(turns, places[-1], [])]
    ways = _ways(path, [place for place in places if isinstance(place.value, dict)])
    read = {id(place): _message(place, pointer, finder) for way in ways for place in way}
    replies = (message.is_reply for message in read.values() if message)
    if set(singular_words(pointer.speaker or "")[-1:]) & set(KIND_WORDS) and any(replies):
        # Where the kind of event tells who speaks, the other kinds are no speakers.
        read = {key: x if x and x.said.get("role", ASSISTANT) in ROLES else None for key, x in read.items()}
    lines = [_once_each([message for place in way if (message := read[id(place)])]) for way in ways]
    threads = [_thread(messages, is_branch=len(ways) > 1) for messages in _answered(lines) if messages]
    # A request, or a batch of one, holds the messages.
    return threads or [Thread(turns, at, []) for at in places if (turns := conversation_in(at.value))]


def _ways(path: Path, places: list[Place]) -> list[list[Place]]:
    if len(places) > 1 and (links := find_links(values := [place.value for place in places])):
        return [[places[at] for at in way] for way in branches(path, values, links)]
    if any(map(_replies_to, places)):
        return [way for place in places for way in nested_branches(place, _replies_to)]
    return [places]


def _replies_to(place: Place) -> list[Place]:
    """Return the messages that a message lists under it. They have that list too, or most of its keys."""
    message = place.value
    for key, value in message.items():
        if value and isinstance(value, list) and all(isinstance(each, dict) for each in value):
            is_alike = key in ("replies", "children") and value[0].keys() & message.keys()
            if is_alike or (key in value[0] and key not in TEXT_KEYS and speaker_of(value[0])):
                return Place(value, place, key).items()
    return []


def _message(place: Place, pointer: Pointer, finder: Finder) -> _Message | None:
    own = place.value
    if not pointer.speaker and not pointer.text:
        used = [Place(own[key], place, key) for key in (*TEXT_KEYS, "role") if key in own]
        return _Message(own, place, used) if speaker_of(own) else None
    speaker = finder.at(pointer.speaker, place)
    name = as_text(speaker[0].value) if speaker else "" if pointer.speaker else speaker_of(own) or ASSISTANT
    usual = (found for key in TEXT_KEYS if (found := find(key, place)))
    text = finder.within(pointer.text, place) if pointer.text else next(usual, [])
    # The object that holds the words also holds the calls, and may have only those.
    holder = text[0].around.value if text and text[0].around else own
    holder = holder if isinstance(holder, dict) else own
    # Among an agent's events, plain `text` is what it says.
    role = ASSISTANT if name == "text" else role_named(name) or name
    if role == TOOL and not text and speaker and speaker[0].around:
        # A tool's step has fields of its own in place of words.
        return _Message({"role": role, "content": as_text(speaker[0].around.value)}, place, [])
    if not name or name.lower() in NOTICES or not (text or holder.get("tool_calls")):
        return None
    said = text[0].value if len(text) == 1 else [each.value for each in text]
    if role == REASONING:
        return _Message({"type": REASONING, "text": said}, place, text)
    rest = {key: value for key, value in holder.items() if key not in TEXT_KEYS}
    return _Message(rest | {"role": role, "content": said}, place, [*speaker, *text])


def _once_each(messages: list[_Message]) -> list[_Message]:
    """Leave out a message that is written again under its id, as some tools do once it has grown."""

    def is_rewritten(first: _Message, later: _Message) -> bool:
        if not (own := first.place.value.get("id")) or own != later.place.value.get("id"):
            return False
        before, after = (content_text(each.said.get("content")) for each in (first, later))
        return first.is_reply and later.is_reply and after.startswith(before) and "content" in first.said

    return [first for first, later in pairwise(messages) if not is_rewritten(first, later)] + messages[-1:]


def _answered(lines: list[list[_Message]]) -> list[list[_Message]]:
    """Return the branches that end in a reply of their own. A question that nobody answered adds none."""
    if len(lines) == 1:
        return lines
    replies = [[id(message) for message in line if message.is_reply] for line in lines]
    seen = {reply for own in replies for reply in own[:-1]}
    kept = []
    for line, own in zip(lines, replies, strict=True):
        if seen.isdisjoint(own[-1:]):
            seen.update(own[-1:])
            kept.append(line)
    return kept


def _thread(messages: list[_Message], *, is_branch: bool) -> Thread:
    last = next((each for each in reversed(messages) if each.is_reply), messages[-1])
    return Thread(turns_of([each.said for each in messages]), last.place, last.used, is_branch)
