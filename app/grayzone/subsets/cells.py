"""Matching whole values: of a column, a grader or a list of classes."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.store.readings.column import Column
from grayzone.store.readings.numbers import Notation, is_amount
from grayzone.store.readings.periods import NO_TIME
from grayzone.store.readings.reading import ColumnKind, Reading, truth_of
from grayzone.store.readings.times import is_time, read_period
from grayzone.subsets.patterns import Matcher, searchable
from grayzone.subsets.spellings import escaped
from grayzone.subsets.syntax import Value, folded, quoted, spelled

if TYPE_CHECKING:
    import pyarrow as pa

_BOUND = re.compile(r"([<>]=?)(.*)")
_RANGE = re.compile(r"(.+?)\.\.(<?)(.+)")


class Cells:
    """Distinct `values` as they are written, and each row's place among them."""

    def __init__(self, name: str, values: Sequence[str], codes: Ints) -> None:
        self.name, self.values, self.codes = name, values, codes
        self._are_names = True

    @classmethod
    def of(cls, column: Column) -> Self:
        cells = cls(column.name, column.texts, column.text_of_row)
        cells._column, cells._are_names = column, False
        return cells

    def equal_to(self, text: str) -> Bools:
        """Return which `values` are this text, or another spelling of what it says."""
        wanted, column = folded(text), self._column
        same = np.array([each == wanted for each in self._folded], dtype=bool)
        said = column.reading.values(text)
        # A class that has the very name is the one meant, and a word for a gap finds only itself.
        if (self._are_names and same.any()) or (wanted and not said):
            return same
        if said and column.reading.of_items == ColumnKind.TEXT:
            # Text has no other spelling than a list, so there is no need to read all of it.
            lists = [at for at, each in enumerate(self._folded) if each.startswith("[")]
            same[lists] |= np.array(
                [column.reading.values(self.values[at]) == said for at in lists], dtype=bool
            )
            return same
        return np.asarray(same | np.array([own == said for own in column.values], dtype=bool))

    def matching(self, value: Value) -> Bools:
        """Return which `values` match."""
        if value.kind == "pattern":
            return Matcher(value).found_in(searchable(self.values))
        if value.kind == "quoted":
            return self.equal_to(value.text)
        column, bounds = self._column, _bounds(value.text)
        if _asks_for_times(column, value.text, bounds):
            return _in_period(column, value.text, bounds)
        same, reading = self.equal_to(value.text), column.reading
        if bounds is not None and not same.any():
            if reading.of_items == ColumnKind.TEXT and not reading.has_codes and any(column.values):
                raise GrayzoneError(column.not_numeric() or f"The column {self.name} is read as text.")
            return _within(self.name, value.text, column.checked().numbers, bounds, reading.notation)
        if "*" in value.text or "?" in value.text:
            parts = re.split(r"([*?])", folded(value.text))
            pattern = "".join({"*": ".*", "?": "."}.get(part) or escaped(part) for part in parts)
            found = Matcher(Value(f"^{pattern}$", "pattern")).found_in(self._searchable)
            return found | self._in_lists(value)
        if not same.any() and column.is_numeric:
            number = _number(value.text, reading.notation)
            if number is None and all(each in (0, 1) for each in column.numbers if not np.isnan(each)):
                number = truth_of(value.text)
            same = np.asarray(column.numbers == number)
        return same | self._in_lists(value)

    def _in_lists(self, value: Value) -> Bools:
        """Return which `values` are lists with an item that matches."""
        found = np.zeros(len(self.values), dtype=bool)
        if self._items is not None:
            items, owners = self._items
            found[owners[items.matching(value)[items.codes]]] = True
        return found

    @cached_property
    def _items(self) -> "tuple[Cells, Ints] | None":
        """The items of the lists, and the value that each is in."""
        reading, pairs = self._column.reading, []
        if reading.is_list:
            pairs = [(at, item) for at, text in enumerate(self.values) for item in reading.items(text)]
        elif not self._are_names and self._column.joins_tags:
            pairs = [(at, x.strip()) for at, text in enumerate(self.values) for x in text.split(";") if x]
        if not pairs:
            return None
        owners, items = zip(*pairs, strict=True)
        return Cells.of(Column.of(self.name, items, replace(reading, is_list=False))), np.array(owners)

    @cached_property
    def _column(self) -> Column:
        """Names, such as those of classes, as a column. None of them is a gap."""
        reading = Reading.of(self.values).keeping(self.values)
        return Column(self.name, reading, list(self.values), self.codes)

    @cached_property
    def _folded(self) -> list[str]:
        return list(map(folded, self.values))

    @cached_property
    def _searchable(self) -> "pa.Array":
        return searchable(self._folded)


def whole_values(column: Column, names: Iterable[str]) -> list[str]:
    """Spell groups as a query does. Unquoted, a day would find its hours, and an item all lists with it."""
    is_wider = column.reading.kind in (ColumnKind.TIME, ColumnKind.LIST) or column.joins_tags
    return list(map(quoted if is_wider else spelled, names))


def term_for_groups(name: str, column: Column, groups: Collection[str]) -> str:
    """Return the term for some of a column's groups or periods. `name` is as a query spells the column."""
    if not column.period:
        return f"{name}:{','.join(whole_values(column, groups))}"
    if NO_TIME not in groups:
        return f"{name}:{','.join(groups)}"
    others = [each for each in column.texts if each not in groups]
    return f"-{name}:{','.join(others) if len(groups) > 1 else '>=0001'}"


def scores_matching(name: str, scores: Floats, value: Value) -> Bools:
    if not value.text or value == Value("*"):
        return np.asarray(np.isnan(scores) != bool(value.text))
    if (number := _number(value.text, Notation())) is not None:
        return np.asarray(scores == number)
    if (bounds := _bounds(value.text)) is not None:
        return _within(name, value.text, scores, bounds, Notation())
    raise GrayzoneError(
        f"{name} gives scores. Ask for a number or a bound, such as >0.5, not {value.text!r}."
    )


_Bounds = list[tuple[str, str]]
_COMPARISONS = {">=": np.greater_equal, "<=": np.less_equal, ">": np.greater, "<": np.less}


def _bounds(text: str) -> _Bounds | None:
    """Return each comparison in a bound or a range, with its edge."""
    if bound := _BOUND.fullmatch(text):
        return [(bound[1], bound[2])]
    span = _RANGE.fullmatch(text)
    if span and all(is_amount(edge) or read_period(edge, "") or is_time(edge) for edge in (span[1], span[3])):
        return [(">=", span[1]), (span[2] or "<=", span[3])]
    return None


def _within(name: str, text: str, numbers: Floats, bounds: _Bounds, notation: Notation) -> Bools:
    found = np.ones(len(numbers), dtype=bool)
    for sign, edge in bounds:
        if (number := _number(edge, notation)) is None:
            raise GrayzoneError(
                f"In {name}:{text}, a number must follow {sign} with no space between. "
                "To find that very value, put it in quotes."
            )
        found &= _COMPARISONS[sign](numbers, number)
    return found


def _asks_for_times(column: Column, text: str, bounds: _Bounds | None) -> bool:
    """Return whether a value is a period or bounds on time. Unix times can also be asked for as numbers."""
    if bounds is not None and column.reading.of_items == ColumnKind.TIME:
        return text not in column.texts
    edges = [edge for _, edge in bounds] if bounds else [text]
    is_dated = all(read_period(edge, column.reading.order) for edge in edges)
    return is_dated and column.holds_times


def _in_period(column: Column, text: str, bounds: _Bounds | None) -> Bools:
    """Return which times are within the bounds, or else in the period named. An edge is a whole period."""
    found = np.ones(len(column.times), dtype=bool)
    if column.reading.of_items == ColumnKind.TIME:
        column.checked()
    for sign, edge in bounds or [(">=", text), ("<=", text)]:
        if (period := read_period(edge, column.reading.order)) is None:
            raise GrayzoneError(
                f"In {column.name}:{text}, a time such as 2026-04-27 or 2026-04-27T09:30 must follow {sign}."
            )
        instant = np.datetime64(period[sign in (">", "<=")])
        found &= column.times >= instant if sign[0] == ">" else column.times < instant
    return found


def _number(text: str, notation: Notation) -> float | None:
    """Read a typed number. It has a decimal point whatever the column has, but is on the column's scale."""
    return Notation(out_of=notation.out_of or 1).read(text)
