"""The lists and id-keyed objects of a file, each with a sample of what it holds."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from grayzone.sources.logs.turns import is_conversation, turns_of
from grayzone.sources.names import (
    GOLD_WORDS,
    names_an_llm,
    prompt_rank,
    response_claim,
    singular_words,
    words_in,
)
from grayzone.sources.pointing.paths import step_to
from grayzone.store.turns import ASSISTANT, USER

_SAMPLED, _MOST_KEYS, _MOST_DEPTH = 40, 200, 8
# How many items a sampled record keeps of a list, by how deep the list lies in others.
_WIDTHS = (16, 6, 3)
# These name a record's fields, and no players.
_FIELD_WORDS = GOLD_WORDS | {"message", "conversation", "chat", "history", "turn", "shot", "input", "output"}


class _Seen(NamedTuple):
    value: Any
    around: dict[str, Any]


class Collection(NamedTuple):
    """The path to what may be records, about how many there are, and a sample of them.

    `around` has, for each one in the sample, the texts of the objects that it lies in.
    """

    path: str
    size: float
    sample: list[dict[str, Any]]
    around: list[dict[str, Any]]


def collections_in(documents: list[Any]) -> Iterator[Collection]:
    """Yield the documents themselves, with the path "", and then each collection, the outer ones first."""
    waiting = [("", float(len(documents)), [_Seen(each, {}) for each in _spread(documents)], 0, True)]
    for path, size, seen, depth, are_items in waiting:
        objects = [each for each in seen if isinstance(each.value, dict)]
        talks = [each for each in seen if _is_talk(each.value)]
        if are_items and (records := objects or [_Seen({"messages": x.value}, x.around) for x in talks]):
            sample = [_pruned(each.value, 0) for each in records]
            yield Collection(path, size * len(records) / len(seen), sample, [x.around for x in records])
        if depth == _MOST_DEPTH or len(waiting) > _MOST_KEYS:
            continue
        keyed = [each for each in objects if is_keyed(each.value)]
        keyed = keyed if 2 * len(keyed) > len(objects) else []
        lists = [] if talks else [each for each in seen if isinstance(each.value, list)]
        for step, holders in ((".*", keyed), ("[*]", lists)):
            if items := [_Seen(x, each.around) for each in holders for x in _spread(_items(each.value))]:
                count = size * sum(len(each.value) for each in holders) / len(seen)
                inner = f"{path or ('[*]' if holders is lists else '')}{step}".removeprefix(".")
                waiting.append((inner, count, _spread(items), depth + 1, True))
        fields: dict[str, list[_Seen]] = {}
        for value, around in [] if keyed else objects:
            own = list(islice(value.items(), _MOST_KEYS))
            texts = around | {key: item for key, item in own if isinstance(item, str)}
            for key, item in own:
                if item and isinstance(item, list | dict):
                    fields.setdefault(key, []).append(_Seen(item, texts))
        for key, held in fields.items():
            waiting.append((step_to(path, key), size * len(held) / len(seen), held, depth + 1, False))


def is_keyed(value: dict[str, Any]) -> bool:
    """Return whether an object holds like records, or lists of them, under ids or names."""
    pairs = list(islice(value.items(), _SAMPLED))
    if len(pairs) < 2 or len({type(item) for _, item in pairs}) > 1:
        return False
    held = [item for _, item in pairs if item and isinstance(item, list | dict)]
    records = [_items(x)[0] if isinstance(x, list) or is_keyed(x) else x for x in held]
    if len(records) < 2 or not all(isinstance(each, dict) for each in records):
        return False
    if _is_talk(pairs[0][1]) and len(pairs) < 5:
        # `conversation_1` and `conversation_2` are the sides of a pair.
        are_sides = len(pairs) == 2 and all(re.fullmatch(r"\D{4,}[012]", key) for key, _ in pairs)
        return _are_players(value) or (not are_sides and all(re.search(r"\d", key) for key, _ in pairs))
    # A key that is a sentence is a prompt, and names no field.
    names = [key for key, _ in pairs if " " not in key and not names_an_llm("".join(singular_words(key)[:1]))]
    if any(response_claim(key) or prompt_rank(key) is not None for key in names):
        return all(re.search(r"\d", key) for key, _ in pairs) and len(pairs) > 2
    first = records[0].keys()
    are_alike = all(2 * len(first & each.keys()) > len(first | each.keys()) for each in records)
    return are_alike and (len(first) > 1 or len(records) > 2)


def _are_players(value: dict[str, Any]) -> bool:
    """Say whether several parties each have a whole conversation. Two may be a run and its judge."""
    if any(words_in(name) & _FIELD_WORDS for name in value):
        return False
    talks = [turns_of(each[:_SAMPLED]) for each in value.values() if _is_talk(each)]
    are_whole = all({USER, ASSISTANT} <= {turn.role for turn in turns} for turns in talks)
    openings = {next((turn.content for turn in turns if turn.role == USER), "") for turns in talks}
    return len(value) == len(openings) > 2 and are_whole


def _is_talk(value: Any) -> bool:
    return isinstance(value, list) and is_conversation(value[:_SAMPLED])


def _items(value: list[Any] | dict[str, Any]) -> list[Any]:
    return value if isinstance(value, list) else list(islice(value.values(), _MOST_KEYS))


def _spread(items: list[Any]) -> list[Any]:
    """Return the first items, and as many from all over the rest."""
    half = _SAMPLED // 2
    return items[:half] + items[half :: 1 + max(len(items) - half - 1, 0) // half]


def _pruned(value: Any, lists: int, depth: int = 0) -> Any:
    """Return a value with its lists cut short, and without the records that it holds under ids."""
    if depth > 2 * _MOST_DEPTH:
        return None
    if isinstance(value, list):
        width = _WIDTHS[min(lists, len(_WIDTHS) - 1)]
        kept = value if len(value) <= width else value[: width - 2] + value[-2:]
        return [_pruned(item, lists + 1, depth + 1) for item in kept]
    if not isinstance(value, dict):
        return value
    if is_keyed(value):
        return {}
    return {key: _pruned(item, lists, depth + 1) for key, item in islice(value.items(), _MOST_KEYS)}
