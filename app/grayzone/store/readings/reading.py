"""How a column's cells are read, and how that is decided."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Self, TypeAlias

from grayzone.store.readings.lists import list_items
from grayzone.store.readings.numbers import Notation, are_codes, is_amount, is_code
from grayzone.store.readings.times import DayOrder, are_iso_times, day_order, is_time, read_time
from grayzone.strings import spelling_key

# What a cell, or an item of a list, says. One that is not of its column's kind stays text.
Item: TypeAlias = str | float | bool | datetime

TRUTH_WORDS = {"true": True, "yes": True, "false": False, "no": False}
_BITS = {"1": True, "1.0": True, "0": False, "0.0": False}
_GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "nat", "none", "null", "undefined", "<na>", "\\n"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_MAYBE_WORDS = frozenset({"none", "None", "NONE", "undefined", "Undefined", "NA", "na", "Na"})
_USUAL_GAPS = _MAYBE_WORDS | _GAPS | {*map(str.upper, _GAPS), "NaN", "NaT"}
_VERSION_NAME = re.compile(r"(?:^|[\W_])(?:version|release|revision)$|[a-z](?-i:Version)$", re.IGNORECASE)
_SAMPLED_CELLS = 300


class ColumnKind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    BOOLEAN = "true or false"
    TIME = "time"
    LIST = "list"


@dataclass(frozen=True)
class Reading:
    """The rules by which one column's text becomes values.

    `of_items` is the kind of a cell or, where the column `is_list`, of each item. A column that `has_codes`
    is text that looks like numbers, such as ids. `words` look like gaps but are values here, such as "none".
    """

    of_items: ColumnKind = ColumnKind.TEXT
    is_list: bool = False
    has_codes: bool = False
    words: tuple[str, ...] = ()
    notation: Notation = field(default_factory=Notation)
    order: DayOrder = ""

    @classmethod
    def of(cls, cells: Sequence[str], name: str = "") -> Self:
        """Decide a column's reading. Most of its cells set the kind, and all of them the notation."""
        filled = [cell for cell in cells if cell not in _USUAL_GAPS]
        # The golden ratio spreads a sample evenly, and falls in with no period of the rows.
        places = (int(n * 0.6180339887 % 1 * len(filled)) for n in range(_SAMPLED_CELLS))
        sample = filled if len(filled) <= _SAMPLED_CELLS else [filled[at] for at in places]
        is_list = 2 * sum(list_items(cell.strip()) is not None for cell in sample) > len(sample)
        said = Counter(item for cell in sample for item in cls().items(cell))
        reading = cls(_commonest_kind(said), is_list)
        if reading.of_items == ColumnKind.TEXT:
            return replace(reading, words=_real_words(_MAYBE_WORDS.intersection(cells), said))
        if "[" in "".join(filled) or any(cell != cell.strip() for cell in sample):
            filled = [item for cell in set(filled) for item in reading.items(cell)]
        if reading.of_items == ColumnKind.TIME:
            return replace(reading, order=day_order(filled))
        if reading.of_items == ColumnKind.BOOLEAN:
            return reading
        reading = replace(reading, notation=Notation.of(filled))
        if _VERSION_NAME.search(name) or are_codes(filled):
            return replace(reading, of_items=ColumnKind.TEXT, has_codes=True)
        return reading

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["of_items"], fields["words"] = ColumnKind(fields["of_items"]), tuple(fields["words"])
        fields["notation"] = Notation(**fields["notation"])
        return cls(**fields)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def kind(self) -> ColumnKind:
        return ColumnKind.LIST if self.is_list else self.of_items

    def keeping(self, names: Iterable[str]) -> Self:
        """Return a reading in which these names, such as a question's classes, are no gaps."""
        return replace(
            self, words=(*self.words, *sorted(_GAPS.intersection(map(spelling_key, names)) - {""}))
        )

    def items(self, cell: str) -> list[str]:
        """Return the texts that a cell holds: none for a gap, and several for some lists."""
        text = cell.strip()
        if text.startswith("[") and (listed := list_items(text)) is not None:
            return [item for item in listed if not self._is_gap(item)]
        return [] if self._is_gap(text) else [text]

    def values(self, cell: str) -> tuple[Item, ...]:
        """Return what a cell says. The order within a list does not count."""
        values = tuple(map(self.value, self.items(cell)))
        return values if len(values) < 2 else tuple(sorted(values, key=item_order))

    def value(self, item: str) -> Item:
        value: Item | None = None
        if self.of_items == ColumnKind.NUMBER:
            value = None if is_code(item) else self.notation.read(item)
        elif self.of_items == ColumnKind.BOOLEAN:
            value = truth_of(item)
        elif self.of_items == ColumnKind.TIME:
            value = read_time(item, self.order)
        return item if value is None else value

    def doubt_about(self, item: str) -> str:
        """Say why an item that stayed text is ambiguous, and what to do. Empty for one that is plain text."""
        if self.of_items == ColumnKind.NUMBER and is_amount(item) and not is_code(item):
            return self.notation.doubt_about(item)
        if self.of_items == ColumnKind.TIME and is_time(item):
            return (
                f"dates such as {item!r} could have the day or the month first. Save them as year-month-day."
            )
        return ""

    def values_of(self, cells: Sequence[str]) -> list[tuple[Item, ...]]:
        if self.of_items == ColumnKind.NUMBER and self._are_plain(cells):
            return [self.values(cell) if cell in _USUAL_GAPS else (float(cell),) for cell in cells]
        return list(map(self.values, cells))

    def misfits(self, cells: Sequence[str]) -> list[str]:
        """Return the distinct cells that are neither gaps nor of the column's kind."""
        if self.of_items == ColumnKind.TEXT or self._are_plain(cells):
            return []
        unread = (cell for cell in dict.fromkeys(cells) if isinstance(self.value(cell), str))
        return [cell for cell in unread if str in map(type, self.values(cell))]

    def extended(self, added: Sequence[str], earlier: Callable[[], Sequence[str]], name: str) -> Self:
        """Return the reading for a column that gains cells. No cell that was clear changes its value."""
        if self.of_items == ColumnKind.TEXT:
            new = {word for word in _MAYBE_WORDS.intersection(added) if word.lower() not in self.words}
            if not new or self.has_codes:
                return self
        elif self._are_plain(added) or not (self.misfits(added) or self._is_settled_by(added)):
            return self
        before = earlier()
        wider = self.of([*before, *added], name)
        if self.of_items == ColumnKind.TEXT:
            wider = replace(self, words=tuple(sorted({*self.words, *wider.words})))
        elif wider.of_items == ColumnKind.TEXT:
            return self
        changed = (cell for cell in set(before) if self.values(cell) != wider.values(cell))
        return wider if all(map(self.is_ambiguous, changed)) else self

    def _are_plain(self, cells: Sequence[str]) -> bool:
        """Return whether all are gaps or as programs write them. One match is far faster than one a cell."""
        filled = [cell for cell in cells if cell not in _USUAL_GAPS]
        lines = "\n".join([*filled, ""])
        if lines.count("\n") != len(filled):
            return False
        if self.of_items == ColumnKind.TIME:
            return are_iso_times(lines)
        return self.of_items == ColumnKind.NUMBER and self.notation.are_plain(lines)

    def _is_gap(self, text: str) -> bool:
        return (lower := text.lower()) in _GAPS and lower not in self.words

    def _is_settled_by(self, added: Sequence[str]) -> bool:
        """Return whether these cells show an order of day and month, or a decimal mark, that was open."""
        if self.of_items == ColumnKind.TIME:
            return not self.order and bool(day_order(added))
        return not self.notation.comma and bool(Notation.of(added).comma)

    def is_ambiguous(self, cell: str) -> bool:
        return any(isinstance(value, str) and self.doubt_about(value) for value in self.values(cell))


def is_gap(cell: str) -> bool:
    return not Reading().items(cell)


def truth_of(text: str) -> bool | None:
    return TRUTH_WORDS.get(text.lower(), _BITS.get(text))


def item_order(item: Item) -> tuple[bool, Item]:
    """Return a key that sorts one column's values, with those that stayed text last."""
    return isinstance(item, str), item


def has_values(cells: Iterable[str]) -> bool:
    """Return whether any cell could show what kind of column this is."""
    return not all(is_gap(cell) for cell in cells if cell not in _USUAL_GAPS)


def _commonest_kind(said: Counter[str]) -> ColumnKind:
    def are_most(fits: Callable[[str], object]) -> bool:
        return 2 * sum(count for item, count in said.items() if fits(item)) >= max(said.total(), 1)

    numbers = {item for item in said if is_amount(item)}
    has_words = any(item.lower() in TRUTH_WORDS for item in said)
    if has_words and numbers <= _BITS.keys() and are_most(lambda item: truth_of(item) is not None):
        return ColumnKind.BOOLEAN
    if are_most(numbers.__contains__):
        return ColumnKind.NUMBER
    return ColumnKind.TIME if are_most(is_time) else ColumnKind.TEXT


def _real_words(found: Collection[str], others: Collection[str]) -> tuple[str, ...]:
    """Return those of the words for a gap that are written like the column's other values, in lower case."""

    def is_real(word: str) -> bool:
        if word.lower() == "na":
            # It is North America or Namibia beside other codes.
            codes = (each for each in others if len(each) == 2 and each.lower() not in ("ok", "no"))
            return any(each.isalpha() and each.isupper() == word.isupper() for each in codes)
        # Python writes None for a gap, which stands out among "good" and "bad" but not beside "Mild".
        return word != "None" or any(each[0].isupper() and not each.isupper() for each in others)

    return tuple(sorted({word.lower() for word in found if is_real(word)}))
