"""The class that each cell of a column of labels names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grayzone.sources.tag_names import AS_TAGS, HASH_JOINT, TagNames
from grayzone.store.readings.lists import as_list, list_items
from grayzone.store.readings.numbers import Notation, are_codes, is_amount
from grayzone.store.readings.reading import TRUTH_WORDS, ColumnKind, Item, Reading
from grayzone.strings import counted, spelling_key

_MOST_NAMED = 5


class LabelNames:
    """Reads the label cells of one import, in which all spellings of a value are one class.

    The labelers' columns are read together and beside the question's classes, since they share those.
    """

    def __init__(self, cells: Iterable[str], classes: Sequence[str]) -> None:
        listed = list(cells)
        counts = Counter(listed)
        self._reading = Reading.of(listed).keeping(classes)
        self._listed = {cell: self._names_in(cell, classes, counts) for cell in counts}
        uses: Counter[str] = Counter()
        for cell, names in self._listed.items():
            uses.update(dict.fromkeys(names or [], counts[cell]))
        meaning, self.doubt = _meanings(list(uses), classes)
        # pandas writes whole numbers as 4.0 in a column that has a gap.
        has_floats = [] in self._listed.values() or len({meaning[name] for name in uses}) < len(uses)
        # A class that is there already keeps its spelling. Otherwise the commonest one wins.
        usual = {meaning[name]: name for name in reversed(classes)}
        for name, _ in uses.most_common():
            is_float = has_floats and isinstance(meaning[name], float)
            usual.setdefault(meaning[name], re.sub(r"(?<=\d)\.0$", "", name) if is_float else name)
        self._spelling = {name: name if name in classes else usual[meaning[name]] for name in uses}
        self._name = {cell: own.pop() for cell in counts if len(own := self._classes(cell)) == 1}

    def name(self, cell: str) -> str:
        """Return the class that a cell names, or nothing unless it names exactly one."""
        return self._name.get(cell, "")

    def remarks(self, cells: Sequence[str]) -> list[str]:
        counts = Counter(cells)
        names = dict.fromkeys(name for cell in counts for name in self._listed[cell] or [])
        remarks = respelled(
            "labels that differ only in spelling as one", {x: self._spelling[x] for x in names}
        )
        if unclear := [cell for cell in counts if self._listed[cell] is None or len(self._classes(cell)) > 1]:
            remarks.append(
                f"Gave no label to {counted(sum(counts[cell] for cell in unclear), 'row')} whose list does "
                f"not name one class, such as {unclear[0][:60]}. {AS_TAGS}"
            )
        elif several := TagNames(counts, {}).several:
            remarks.append(f"Read {several[:60]!r} as one class. {AS_TAGS}")
        if gaps := [cell for cell in counts if self._listed[cell] == [] and cell.strip(" []")]:
            remarks.append(f"Read {', '.join(map(repr, gaps[:_MOST_NAMED]))} as no label.")
        return remarks

    def _names_in(self, cell: str, classes: Sequence[str], others: Counter[str]) -> list[str] | None:
        """Return the cell's own text, or the items of its list. None stands for a list of objects."""
        text = cell.strip()
        if text not in classes and "#" in text and not text.startswith(("[", "#")):
            parts = text.split("#")
            return parts if all(part and part in others for part in parts) else HASH_JOINT.split(text)
        if as_list(text) is not None and list_items(text) is None:
            return None
        return self._reading.items(text)

    def _classes(self, cell: str) -> set[str]:
        return {self._spelling[name] for name in self._listed[cell] or []}


def respelled(what: str, spelling: dict[str, str]) -> list[str]:
    """Return a remark on the names that were read as others, if there are any."""
    merged = [f"{name[:40]!r} as {ours[:40]!r}" for name, ours in spelling.items() if ours != name]
    more = f", and {len(merged) - _MOST_NAMED:,} more" if len(merged) > _MOST_NAMED else ""
    return [f"Read {what}: {', '.join(merged[:_MOST_NAMED])}{more}."] if merged else []


def _meanings(names: list[str], classes: Sequence[str]) -> tuple[dict[str, Item], str]:
    """Return what each name and class stands for, and why the names are ambiguous if they are."""
    keys = {name: spelling_key(name) for name in (*classes, *names)}
    amounts = [key for key in keys.values() if is_amount(key)]
    # Numbers are read as such even among words, as in a scale with "unsure".
    reading = Reading(ColumnKind.NUMBER, notation=Notation.of(amounts))
    if are_codes(amounts):
        reading = replace(reading, of_items=ColumnKind.TEXT)
    meaning = {name: reading.value(key) for name, key in keys.items()}
    if all(reading.value(key) in (0, 1) for key in amounts):
        meaning |= {name: TRUTH_WORDS[key] for name, key in keys.items() if key in TRUTH_WORDS}
    unread = (keys[name] for name in names if isinstance(meaning[name], str) and name not in classes)
    return meaning, next(filter(None, map(reading.doubt_about, unread)), "")
