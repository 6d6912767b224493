"""Finding the values that a JSONPath path leads to, with the objects around them."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from grayzone.errors import GrayzoneError
from grayzone.sources.tables.values import structure_in
from grayzone.store.readings.numbers import is_number

# Names, `[*]` and `[0]`. Most paths have no more, and are walked here, which is quicker than the library.
_STEP = re.compile(r"\.?(\*)|\[(\*)\]|\[(-?\d{1,9})\]|\.([^.\[\]*|]+)|\['([^'\\]*)'\]|\[\"([^\"\\]*)\"\]")
_EACH = None
_Step = str | int | None


class PathError(GrayzoneError):
    """A path that finds nothing in a file."""


class Place(NamedTuple):
    """A value, the place of the list or object that holds it, and its key there."""

    value: Any
    around: "Place | None" = None
    key: str | int = ""

    def outward(self) -> Iterator["Place"]:
        """Yield this place, and then each one around it."""
        place: Place | None = self
        while place:
            yield place
            place = place.around

    def items(self) -> list["Place"]:
        """Return the places in a list, or this one alone."""
        if not isinstance(self.value, list):
            return [self]
        return [Place(item, self, at) for at, item in enumerate(self.value)]

    def decoded(self) -> "Place":
        """Return this place with the list or object that its text spells, if it spells one."""
        inner = structure_in(self.value) if isinstance(self.value, str) else None
        return self if inner is None else Place(inner, self.around, self.key)


def find(path: str, start: Place) -> list[Place]:
    """Return the places that a path leads to from `start`, except those that hold null."""
    return _compiled(path)(start)


class Finder:
    """Follows paths from a file's records, and notes which have `found` anything."""

    def __init__(self, records: list[Place]) -> None:
        self.found: set[str] = set()
        self._is_own = cache(lambda path: any(find(path, record) for record in records))

    def within(self, path: str, start: Place) -> list[Place]:
        if found := find(path, start):
            self.found.add(path)
        return found

    def at(self, path: str | None, record: Place, near: Place | None = None) -> list[Place]:
        """Follow a path from `near`, a place in the record, or else from the nearest object around it.

        A path that other records have is not looked for outside this one, where it means something else.
        """
        if not path:
            return []
        for place in (near or record).outward():
            if (place is record or isinstance(place.value, dict)) and (found := self.within(path, place)):
                return found
            if place is record and self._is_own(path):
                break
        return []


def nothing_at(file: Path, path: str, places: list[Place]) -> PathError:
    there = dict.fromkeys(own for place in places[:50] for own in _paths_in(place.value, "", 6))
    shown = ", ".join(map(repr, sorted(there, key=lambda own: own.count("."))[:40]))
    return PathError(f"{file} has nothing at {path!r}. It has: {shown or 'no fields'}.")


def _paths_in(value: Any, prefix: str, depth: int) -> Iterator[str]:
    if isinstance(value, dict) and depth:
        for key, item in islice(value.items(), 50):
            if item is not None:
                yield (own := f"{prefix}.{key[:40]}".removeprefix("."))
                yield from _paths_in(item, own, depth - 1)
    elif isinstance(value, list) and depth:
        for item in value[:5]:
            yield from _paths_in(item, f"{prefix}[*]", depth - 1)


def path_to(*columns: str) -> str:
    """Return the path to some dotted columns of one depth, such as `["a", "b"].text`. Ids become `*`."""
    path = ""
    for first, *others in map(dict.fromkeys, zip(*(name.split(".") for name in columns), strict=False)):
        listed = (
            ".*" if path and "".join(others).isdecimal() else json.dumps([first, *others], ensure_ascii=False)
        )
        path = path + listed if others else step_to(path, first)
    return path


def step_to(path: str, key: str) -> str:
    """Return the path to a field of the objects at `path`."""
    if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII):
        return f"{path}.{key}".removeprefix(".")
    return f"{path}[{json.dumps(key, ensure_ascii=not key.isprintable())}]"


def starts_in_a_list(path: str) -> bool:
    return bool(re.match(r"\$?(\[[^'\"]|$)", path.strip()))


@lru_cache(maxsize=1024)
def _compiled(path: str) -> Callable[[Place], list[Place]]:
    steps = steps_of(path)
    return _by_library(path, f"${_after_root(path)}") if steps is None else partial(_walk, steps)


def _after_root(path: str) -> str:
    rest = re.sub(r"^\$(?=[.\[]|$)", "", path.strip())
    return rest if not rest or rest.startswith((".", "[")) else f".{rest}"


def steps_of(path: str) -> list[_Step] | None:
    """Return a path's names and places, with None for `[*]`. A path with more, such as a filter, has none."""
    rest, at = _after_root(path), 0
    steps: list[_Step] = []
    while found := _STEP.match(rest, at):
        star, bracketed, number, *names = found.groups()
        name = next((name for name in names if name is not None), None)
        steps.append(_EACH if star or bracketed else int(number) if number else name)
        at = found.end()
    return steps if at == len(rest) else None


def _walk(steps: list[_Step], place: Place) -> list[Place]:
    for at, step in enumerate(steps):
        if isinstance(place.value, str):
            place = place.decoded()
        value = place.value
        if step is _EACH and isinstance(value, list | dict):
            keys = value if isinstance(value, dict) else range(len(value))
            rest = steps[at + 1 :]
            return [found for key in keys for found in _walk(rest, Place(value[key], place, key))]
        if isinstance(value, dict) and isinstance(step, str):
            if step not in value:
                return _under_dotted_key(steps[at:], place)
            place = Place(value[step], place, step)
        elif isinstance(value, list) and isinstance(step, int) and -len(value) <= step < len(value):
            place = Place(value[step], place, step % len(value))
        else:
            return []
    return [] if place.value is None else [place]


def _under_dotted_key(steps: list[_Step], place: Place) -> list[Place]:
    """Follow steps of which the first few spell one key, as a span's `gen_ai.prompt` does."""
    for count in range(2, len(steps) + 1):
        if (key := ".".join(map(str, steps[:count]))) in place.value:
            return _walk(steps[count:], Place(place.value[key], place, key))
    return []


def _by_library(path: str, whole: str) -> Callable[[Place], list[Place]]:
    import jsonpath

    class Environment(jsonpath.JSONPathEnvironment):
        def compare(self, left: object, operator: str, right: object) -> bool:
            return super().compare(_like(left, right), operator, _like(right, left))

    try:
        compiled = Environment().compile(whole)
    except (jsonpath.JSONPathError, re.error, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise GrayzoneError(
            f"{path!r} is not a path: {reason}. A path looks like results[*].output."
        ) from error

    def follow(start: Place) -> list[Place]:
        start, found = start.decoded(), []
        if not isinstance(start.value, list | dict):
            return []
        try:
            for match in compiled.finditer(start.value):
                place = start
                for key in match.parts:
                    place = Place(place.value[key], place, key)
                found.append(place)
        except (jsonpath.JSONPathError, LookupError, TypeError) as error:
            raise GrayzoneError(f"Cannot follow the path {path!r}: {error}.") from error
        return [place for place in found if place.value is not None]

    return follow


def _like(value: object, other: object) -> object:
    """Return text as the number or the truth that a filter compares it with. Files are read as text."""
    if isinstance(value, str) and isinstance(other, bool):
        return {"true": True, "false": False}.get(value.lower(), value)
    if isinstance(value, str) and isinstance(other, int | float) and is_number(value):
        with suppress(ValueError):
            return float(value)
    return value
