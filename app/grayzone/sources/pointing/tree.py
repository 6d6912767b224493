"""A file as a small tree of its fields with real values, in which like records are one branch."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, TypeAlias

from grayzone.sources.tables.documents import as_text
from grayzone.sources.tables.values import structure_in
from grayzone.strings import storable


@dataclass(frozen=True)
class Only:
    """The step to a list's items of one kind, as a JSONPath `filter` and in words."""

    filter: str
    words: str = field(default="", compare=False)


EACH, LAST = None, -1
# A field's name, a place in a list, EACH for all the items, or only some.
Step: TypeAlias = str | int | Only | None
Steps: TypeAlias = tuple[Step, ...]

_SAMPLED, _SEARCHED_FOR_RARE_FIELDS, _DECODED = 300, 30_000, 30
_MOST_BRANCHES, _MOST_FIELDS, _MOST_DEPTH = 2000, 200, 24
_EXAMPLES, _EXAMPLE_LENGTH, _MOST_KINDS = 6, 400, 40
_KIND_FIELDS = ("type", "_type", "kind", "event", "subtype", "key")
_KIND = re.compile(r"[^\W\d][\w .:/-]{0,60}")


@dataclass(eq=False)
class Branch:
    """All the values that the same `steps` lead to. Their `count` is an estimate unless it `is_exact`."""

    steps: Steps
    count: int = 1
    is_exact: bool = True
    examples: list[str] = field(default_factory=list)
    children: list["Branch"] = field(default_factory=list)
    left_out: int = 0
    """The number of children that there was no room for."""

    @property
    def items(self) -> "Branch | None":
        """The branch of this list's items."""
        return next((child for child in self.children if child.steps[-1] is EACH), None)

    @property
    def is_nested(self) -> bool:
        """Whether a list lies anywhere within this list's items."""
        return any(each.steps.count(EACH) > self.steps.count(EACH) + 1 for each in self.walk())

    def walk(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.walk()


def tree_of(documents: list[Any]) -> Branch:
    """Return the tree of a file's documents. Lists are sampled, so that their size hardly counts."""
    root, room = Branch(()), _MOST_BRANCHES
    # Level by level, so that one bushy field cannot take the room of the others.
    waiting: deque[tuple[Branch, list[Any]]] = deque([(root, [documents])])
    # The kinds show the same values again, and get what room is left.
    later: deque[tuple[Branch, list[Any]]] = deque()
    while waiting or later:
        branch, values = (waiting or later).popleft()
        values = _decoded(values)
        plain = (as_text(each)[:_EXAMPLE_LENGTH] for each in values if not isinstance(each, list | dict))
        branch.examples = [storable(x) for x in dict.fromkeys(plain) if x.strip()][:_EXAMPLES]
        parts = _parts(values, is_item=branch.steps[-1:] == (EACH,))
        if branch.steps[-1:] == (EACH,) and not any(isinstance(step, Only) for step in branch.steps):
            parts |= _kinds(values)
        shown = min(room, _MOST_FIELDS) if len(branch.steps) < _MOST_DEPTH else 0
        for step, runs in islice(parts.items(), shown):
            found = sum(map(len, runs))
            is_exact = branch.is_exact and len(values) == branch.count
            steps = (*branch.steps[: -1 if isinstance(step, Only) else None], step)
            child = Branch(steps, round(found * branch.count / len(values)), is_exact)
            branch.children.append(child)
            (later if isinstance(step, Only) else waiting).append((child, _sample(runs, found)))
        room -= len(branch.children)
        branch.left_out = len(parts) - len(branch.children)
    return root


def _decoded(values: list[Any]) -> list[Any]:
    """Return the values with JSON text parsed. Parsing is slow, so fewer are kept where there is any."""
    written = (x for x in values[:_DECODED] if isinstance(x, str) and x[:1] in ("[", "{", '"'))
    if not any(isinstance(structure_in(text), list | dict) for text in written):
        return values
    fewer = values[:: max(1, len(values) // _DECODED)]
    return [(structure_in(each) or each) if isinstance(each, str) else each for each in fewer]


def _parts(values: list[Any], *, is_item: bool) -> dict[Step, list[Sequence[Any]]]:
    """Return what the values hold under each step, in runs, so that no long list is copied."""
    parts: dict[Step, list[Sequence[Any]]] = defaultdict(list)
    objects = [each for each in values if isinstance(each, dict)]
    if _are_keyed(objects):
        parts[EACH] = [list(each.values()) for each in objects if each]
    else:
        for each in objects:
            for name, value in each.items():
                parts[name].append((value,))
    lists = [each for each in values if isinstance(each, list) and each]
    if is_item and _are_tuples(lists):
        parts.update({at: [[each[at] for each in lists]] for at in range(len(lists[0]))})
    elif lists:
        parts[EACH] += lists
        # A list of texts may be an agent's tries, of which the last counts.
        if not is_item and any(each[1:] for each in lists) and all(isinstance(x[-1], str) for x in lists):
            parts[LAST] = [[each[-1] for each in lists]]
    return parts


def _kinds(items: list[Any]) -> dict[Step, list[Sequence[Any]]]:
    """Return a list's items by their kind, for each field such as `type` in which they differ."""
    kinds: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for item in (each for each in items if isinstance(each, dict)):
        inner = [(f"{name}.", x) for name, x in item.items() if isinstance(x, dict) and name.isidentifier()]
        for (prefix, holder), name in product([("", item), *inner], _KIND_FIELDS):
            if isinstance(kind := holder.get(name), str) and _KIND.fullmatch(kind):
                kinds[prefix + name][kind].append(item)
    return {
        Only(f'[?@.{path}=="{kind}"]', f"{path} is {kind}"): [own]
        for path, by_kind in kinds.items()
        if 1 < len(by_kind) <= _MOST_KINDS
        for kind, own in by_kind.items()
    }


def _are_keyed(objects: list[dict[str, Any]]) -> bool:
    """Say whether the objects hold like records under their ids, and have no fields of their own."""
    pairs = [pair for each in objects[:_DECODED] for pair in islice(each.items(), _SAMPLED)]
    names = {name for name, _ in pairs}
    if len(names) > 1 and all(name.isdigit() for name in names):
        return True
    if len(names) < 2 or len({type(value) for _, value in pairs}) > 1:
        return False
    if isinstance(first := pairs[0][1], dict):
        are_alike = all(2 * len(first.keys() & value.keys()) > len(first) for _, value in pairs)
    else:
        are_alike = isinstance(first, list) and all(x and isinstance(x[0], dict) for _, x in pairs)
    return are_alike and (len(names) > 8 or not any(name.isidentifier() for name in names))


def _are_tuples(lists: list[list[Any]]) -> bool:
    """Say whether each place in the lists has a meaning of its own, as in `[question, answer]`."""
    is_short = len(set(map(len, lists))) == 1 and 1 < len(lists[0]) <= 8
    return is_short and not all(isinstance(item, dict) for item in lists[0])


def _sample(runs: list[Sequence[Any]], count: int) -> list[Any]:
    """Return values that are spread evenly, and those with a field that all of these lack."""
    if count < 2 * _SAMPLED:
        return [value for run in runs for value in run]
    # The step is odd, since an even one would fall on the same speaker every time.
    step = count // _SAMPLED | 1
    values: list[Any] = []
    start = 0
    for run in runs:
        values += run[-start % step :: step]
        start += len(run)
    names = {name for each in values if isinstance(each, dict) for name in each}
    for each in islice((value for run in runs for value in run), _SEARCHED_FOR_RARE_FIELDS if names else 0):
        if isinstance(each, dict) and len(names) < _MOST_FIELDS and not names.issuperset(each):
            names.update(each)
            values.append(each)
    return values
