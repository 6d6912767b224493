"""Trees of messages, in which each branch is a conversation of its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from grayzone.sources.memory import check_memory
from grayzone.sources.names import singular_words
from grayzone.sources.tables.documents import as_text, expanded_size

_Node = TypeVar("_Node")
_ID_WORDS = {"id", "uuid", "uid"}
_PARENT_WORDS = {"parent", "message", "msg", "node", "in", "reply", "to", *_ID_WORDS}


class Links(NamedTuple):
    """The fields that hold a message's own id and its parent's."""

    own: str
    parent: str


def find_links(messages: Sequence[Mapping[str, Any]]) -> Links | None:
    """Return the field that is named for a parent, with the id that its values point at."""
    words = {name: set(singular_words(name)) for each in messages[:200] for name in each}
    parents = [
        x for x, own in words.items() if own <= _PARENT_WORDS and own & {"parent", "to"} and "." not in x
    ]
    ids = [name for name, own in words.items() if own & _ID_WORDS and name not in parents]

    def values(name: str) -> set[str]:
        return {as_text(each.get(name)) for each in messages} - {""}

    # A conversation's id may be that of its first message, but is not one message's own.
    ids = [own for own in ids if parents and 2 * len(values(own)) > len(messages)]
    shared = {Links(own, name): len(values(own) & values(name)) for name in parents for own in ids}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None


def branches(path: Path, messages: Sequence[Mapping[str, Any]], links: Links) -> list[list[int]]:
    """Return the places of the messages on the way from a root to each message that nothing answers."""
    ids, parents = ([as_text(each.get(name)) for each in messages] for name in links)
    places = {own: at for at, own in enumerate(ids) if own}
    answered, sizes = set(parents) - {""}, [expanded_size(each, {}) for each in messages]
    found, size = [], 0
    for leaf, own in enumerate(ids):
        if own not in answered:
            way, at = {leaf: None}, leaf
            while (at := places.get(parents[at], leaf)) not in way:
                way[at] = None
            found.append(list(way)[::-1])
            # Every branch repeats what came before it.
            size += sum(sizes[at] for at in way)
            if len(found) % 1000 == 0:
                check_memory(path, 2 * size)
    return found


def nested_branches(message: _Node, replies_to: Callable[[_Node], list[_Node]]) -> Iterator[list[_Node]]:
    """Yield each branch of a message that holds its replies."""
    if not (replies := replies_to(message)):
        yield [message]
    for reply in replies:
        yield from ([message, *branch] for branch in nested_branches(reply, replies_to))
