"""Making a pointer of the branches that a user picks in a file's tree."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from grayzone.sources.pointing.following import follow
from grayzone.sources.pointing.paths import starts_in_a_list, step_to, steps_of
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.tree import EACH, Branch, Only, Step, Steps
from grayzone.sources.table import Table

_OF_EVENTS = ("group", "speaker", "text")
# The first of these that is picked tells where the records are.
_LEADING = ("response", "conversation", "speaker", "text", "prompt", "group")
_FILTER = re.compile(r"(\[\?.*?\])(?=[.\[]|$)")


class Picks:
    """A file's `tree`, and the paths into it. Those that the user did not pick give way to those they do."""

    def __init__(self, path: Path, tree: Branch, suggested: Pointer, start: Sequence[Any] = ()) -> None:
        """Start the picks. `start` has a large file's first documents, which give some rows at once."""
        self.path, self.tree, self._start = path, tree, list(start)
        self._paths = suggested.paths
        self._own: set[str] = set()
        self._branches = {_spelled(branch.steps): branch for branch in tree.walk()}

    @property
    def pointer(self) -> Pointer:
        """The paths so far. The records are always named, so that no other path is taken for a column."""
        return Pointer(**({"records": "[*]"} | self._paths)) if self._paths else Pointer()

    def first_rows(self, pointer: Pointer) -> Table | None:
        """Return the rows that a large file starts with, to show while the whole is read."""
        return follow(self.path, self._start, pointer) if self._start and pointer.finds_responses else None

    def branch_of(self, name: str) -> Branch | None:
        """Return the branch that one of the pointer's paths leads to."""
        records = self._records()
        if name == "records" or name not in self._paths:
            return self._branches.get(_spelled(records)) if name in self.pointer.paths else None
        steps = _loose_steps(self._paths[name])
        is_outside = name == "prompt" and self._paths[name] == f"$.{self._paths.get('response')}"
        starts = (records[:end] for end in range(len(records) - is_outside, -1, -1))
        return next(filter(None, (self._branch((*start, *steps)) for start in starts)), None)

    def pick(self, name: str, branch: Branch) -> None:
        """Point one path at a branch, or take it back if the user had put it there."""
        if name in ("records", "response") and branch.items:
            # A list of blocks or messages is one response, and a list of texts holds several.
            branch = branch.items if name == "records" or branch.items.examples else branch
        if name in self._own and self.branch_of(name) is branch:
            return self.write(name, "")
        places = {each: found.steps for each in self._paths if (found := self.branch_of(each))}
        places[name], before = branch.steps, self._records()
        if name == "response" and self._is_prompt_of_another(places):
            self.write("prompt", "")
        self._own.add(name)
        self._paths[name] = _written(branch.steps)
        for other in [each for each in self._paths if self._gives_way(each, name, places)]:
            self.write(other, "")
        places = {each: steps for each, steps in places.items() if each in self._paths}
        records = self._records_for(places, name, before)
        if name == "records" or records != before or "records" not in self._paths:
            self._paths["records"] = _records_path(records)
        for each, steps in places.items():
            if each == name != "records" or (each in _LEADING and records != before):
                self._move(each, steps, records, is_new=each == name)
        if (prompt := self._paths.get("prompt")) and prompt == self._paths.get("response"):
            # It lies further out, and one spelling would name one column.
            self._paths["prompt"] = f"$.{prompt}"

    def write(self, name: str, path: str) -> None:
        """Set a path as the user typed it. An empty one is taken back."""
        if path.strip():
            self._paths[name] = path.strip()
            self._own.add(name)
        else:
            self._paths.pop(name, None)
            self._own.discard(name)

    def take_over(self, earlier: "Picks") -> None:
        """Go on with what was picked in a like file."""
        self._paths, self._own = earlier._paths, earlier._own

    def clear(self) -> None:
        self._paths, self._own = {}, set()

    def _is_prompt_of_another(self, places: dict[str, Steps]) -> bool:
        """Say whether a suggested prompt lies nearer to the earlier response than to the one in `places`."""
        earlier, prompt = self.branch_of("response"), places.get("prompt")
        if not earlier or not prompt or "prompt" in self._own:
            return False
        return _shared(prompt, places["response"]) < _shared(prompt, earlier.steps)

    def _gives_way(self, other: str, picked: str, places: dict[str, Steps]) -> bool:
        if other == picked or "records" in (other, picked):
            return False
        if (other in _OF_EVENTS) != (picked in _OF_EVENTS) or places.get(other) == places[picked]:
            return True
        return other not in self._own and "conversation" in (other, picked)

    def _records_for(self, places: dict[str, Steps], picked: str, before: Steps) -> Steps:
        """Return the user's own records while they hold the response, or else the list nearest to it."""
        if picked == "records":
            return places[picked]
        lead = next(name for name in _LEADING if name in places)
        steps = places[lead]
        if "records" in self._paths and lead != picked:
            return before
        if "records" in self._own and _shared(steps, before) == len(before):
            # A kind that is picked narrows the records.
            return tuple(y if x is EACH else x for x, y in zip(before, steps, strict=False))
        self._own.discard("records")
        # An item of a list of texts is no record, since it has no fields.
        inner = steps[:-1] if steps[1:] and lead != "conversation" else steps
        return inner[: max((at + 1 for at, step in enumerate(inner) if _is_to_items(step)), default=0)]

    def _move(self, name: str, steps: Steps, records: Steps, *, is_new: bool) -> None:
        """Write a path anew, from the records or from the object around them that has it."""
        shared = _shared(steps, records)
        steps = (*records[:shared], *steps[shared:])
        if 0 < shared < min(len(records), len(steps)) and _is_to_items(steps[shared]):
            # It is of another kind in the same list, and paths start at objects.
            shared -= 1
        if not is_new and name not in self._own and shared < len(records) and EACH in steps[shared:]:
            # It was suggested for another list.
            return self.write(name, "")
        self._paths[name] = _written(steps[shared:])
        # A nearer field of the same name would be found first.
        while shared and isinstance(steps[shared - 1], str) and self.branch_of(name) != self._branch(steps):
            shared -= 1
            self._paths[name] = _written(steps[shared:])

    def _records(self) -> Steps:
        path = self._paths.get("records", "[*]")
        steps = _loose_steps(path) if starts_in_a_list(path) else (EACH, *_loose_steps(path))
        if (branch := self._branch(steps)) and branch.items and steps and not _is_to_items(steps[-1]):
            branch = branch.items
            steps = (*steps, EACH)
        return branch.steps if branch and _spelled(branch.steps) == _spelled(steps) else steps

    def _branch(self, steps: Steps) -> Branch | None:
        any_place = tuple(EACH if isinstance(step, int | Only) else step for step in steps)
        return self._branches.get(_spelled(steps)) or self._branches.get(_spelled(any_place))


def _spelled(steps: Steps) -> str:
    """Return steps as one text, in which a name with dots equals the names between them."""
    return "".join(f".{step}" if isinstance(step, str) else _written([step]) for step in steps)


def _loose_steps(path: str) -> Steps:
    """Return a path's steps. Syntax that the tree has no branch for is a step to nowhere."""
    steps: list[Step] = []
    for part in _FILTER.split(path):
        plain = steps_of(part)
        steps += [Only(part) if part.startswith("[?") else part] if plain is None else plain
    return tuple(steps)


def _is_to_items(step: Step) -> bool:
    return step is EACH or isinstance(step, Only)


def _shared(steps: Steps, records: Steps) -> int:
    """Return for how many steps two ways agree. All of a list's items agree with those of a kind."""
    pairs = zip(steps, records, strict=False)
    agree = (x == y or (EACH in (x, y) and _is_to_items(x) and _is_to_items(y)) for x, y in pairs)
    return len(list(takewhile(bool, agree)))


def _records_path(steps: Steps) -> str:
    return _written(steps[1:] if steps[1:] and isinstance(steps[1], str) else steps)


def _written(steps: Sequence[Step]) -> str:
    path = ""
    for step in steps:
        if isinstance(step, str):
            path = step_to(path, step)
        else:
            path += step.filter if isinstance(step, Only) else "[*]" if step is EACH else f"[{step}]"
    return path or "$"
