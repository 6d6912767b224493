"""The tags that each cell of a column lists."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from grayzone.sources.tables.values import structure_in
from grayzone.store.kinds import NO_TAG, joined_tags, split_tags
from grayzone.store.readings.lists import list_items
from grayzone.store.readings.reading import is_gap, truth_of
from grayzone.strings import spelling_key

AS_TAGS = "If a row may have several, ask a question of tags, as in “tags: What went wrong?”"
# doccano's CSV joins several labels with "#". `C#`, `C# code` and `issue#12` are one name each.
HASH_JOINT = re.compile(r"(?<=[^\s#])#(?=[^\W\d])|(?<=\d)#(?=\d)")
_MOST_TAGS = 300
_TUPLE_OR_SET = re.compile(r"""[({]\s*(['"].*|)[)}]|set\(\)""", re.DOTALL)
_LIST_START = re.compile(r"""[\[{]\s*['"\[{]""")


class TagNames:
    """Reads cells that list tags, as labels or as a grader's opinions. All spellings of a tag are one.

    `ours` has the question's tag for each name that it has or had. `doubt` says why the cells are no tags.
    """

    def __init__(self, cells: Iterable[str], ours: Mapping[str, str]) -> None:
        counts = Counter(cells)
        known = {_key(name): tag for name, tag in ours.items()}
        lists = {cell: list_in(cell.strip()) for cell in counts}
        # Beside empty lists, Python's None is a missing value.
        nothing = "None" if [] in lists.values() else ""
        plain = [x for x in counts if lists[x] is None and x.strip() != nothing and not _is_unread(x, known)]
        split = _splitter(plain, known)
        lists |= {cell: [cell] if _key(cell.strip()) in known else split(cell) for cell in plain}
        listed = {
            cell: split_tags([x for x in items if _key(x) != NO_TAG])
            for cell, items in lists.items()
            if items is not None
        }
        uses: Counter[str] = Counter()
        for cell, (tags, unread) in listed.items():
            uses.update(dict.fromkeys([*tags, *unread], counts[cell]))
        for name, _ in uses.most_common():
            known.setdefault(_key(name), name)
        self.spelling = {name: known[_key(name)] for name in uses}
        self.tags = list(dict.fromkeys(self.spelling[name] for name, _ in uses.most_common()))
        """The tags that the cells name, the commonest first."""
        self._listed = {
            cell: [list(dict.fromkeys(map(self.spelling.__getitem__, names))) for names in both]
            for cell, both in listed.items()
        }
        self._ours = set(ours.values())
        self.doubt = _doubt(plain, [tag for tag in self.tags if tag not in ours])

    def answers(self, unknown: Iterable[str] = ()) -> dict[str, str]:
        """Return the answer of each cell that was read. It is unread for the `unknown` tags."""
        more = list(unknown)
        return {cell: joined_tags(tags, [*unread, *more]) for cell, (tags, unread) in self._listed.items()}

    def opinions(self) -> dict[str, str]:
        """Return each cell's answer as a grader gave it, with its tags in one order.

        A word that is no tag of ours and in no list may be an error, such as `timeout`, and denies nothing.
        """
        ours = self._ours.intersection(self.tags)
        listed = (own for cell, (own, _) in self._listed.items() if len(own) > 1 or list_in(cell.strip()))
        sure = ours.union(*listed)

        def answer(tags: list[str], unread: list[str]) -> str:
            is_stray = bool(ours and tags) and sure.isdisjoint(tags)
            return joined_tags(sorted(tags), sorted({*self.tags} - {*tags} if is_stray else unread))

        return {cell: answer(*both) for cell, both in self._listed.items()}

    @property
    def several(self) -> str:
        """A cell that lists several tags, if one of those is also found without the others."""
        sets = {frozenset(tags): cell for cell, (tags, _) in self._listed.items()}
        uses = Counter(tag for own in sets for tag in own)
        return next(
            (
                cell
                for own, cell in sets.items()
                if len(own) > 1 and not self.doubt and (list_in(cell) or any(uses[tag] > 1 for tag in own))
            ),
            "",
        )


def _key(name: str) -> str:
    return spelling_key(name).rstrip(".")


def list_in(text: str) -> list[str] | None:
    """Return the items of a list, a tuple or a set, or of Label Studio's choices."""
    if text.startswith("{") and isinstance(found := structure_in(text), dict):
        choices = found.get("choices")
        return choices if isinstance(choices, list) and all(isinstance(x, str) for x in choices) else None
    if printed := _TUPLE_OR_SET.fullmatch(text):
        text = f"[{printed[1] or ''}]"
    # NumPy breaks a long list's lines.
    items = list_items(re.sub(r"'\s+'", "' '", text))
    return items and [item for item in items if not is_gap(item)]


def _is_unread(cell: str, known: Mapping[str, str]) -> bool:
    key = _key(cell.strip())
    return not key.strip(";?") or (is_gap(cell) and key != NO_TAG and key not in known)


def _splitter(cells: list[str], known: Mapping[str, str]) -> Callable[[str], list[str]]:
    """Return how these cells part their tags. A comma does so only if a part also comes without the rest."""
    for mark in () if any(";" in cell for cell in cells) else "|,":
        sets = {frozenset(_key(x.strip()) for x in cell.split(mark)) for cell in (*cells, *known)}
        uses = Counter(part for own in sets for part in own)
        if any(uses[part] > 1 for own in sets if len(own) > 1 for part in own):
            return re.compile(re.escape(mark)).split
    return HASH_JOINT.split


def _doubt(plain: list[str], new: list[str]) -> str:
    if broken := [cell for cell in plain if _LIST_START.match(cell.strip())]:
        return f"{broken[0][:60]!r} is no list of names. Write tags as a;b, and none for a row that has none."
    if (
        new
        and len(new) == len({x.strip() for x in plain})
        and all(truth_of(_key(x)) is not None for x in new)
    ):
        return (
            f"{new[0]!r} is a yes or a no, and names no tag. List each row's tags in one column, as in a;b, "
            "or ask a yes/no question."
        )
    if len(new) > _MOST_TAGS:
        return f"{len(new):,} different names are too many for tags. Choose a column with lists such as a;b."
    return ""
