"""A column's cells, and the values that its reading gives them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import compress, islice
from math import fsum, isfinite, nan
from typing import Any, Self

import numpy as np

from grayzone.arrays import Floats, Ints, numbered
from grayzone.errors import GrayzoneError
from grayzone.store.readings.numbers import is_amount
from grayzone.store.readings.periods import PERIODS, Times, periods_of, plain_times
from grayzone.store.readings.reading import ColumnKind, Item, Reading, item_order

_SAMPLED_TEXTS, _LONGEST_TAG = 300, 60
_DIGITS = re.compile(r"\d+")
_ID_NAME = re.compile(r"(?:^|[\W_])(?:id|seed|hash)$|[a-z](?-i:Id|ID)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """The distinct `texts` of a column as they were written, and each row's place among them.

    `values`, `numbers` and `times` have an entry for each text, so index them with `text_of_row`.
    A column that was made `by_period` names its `period`, such as "week".
    """

    name: str
    reading: Reading
    texts: list[str]
    text_of_row: Ints
    period: str = ""

    @classmethod
    def of(cls, name: str, cells: Sequence[str], reading: Reading | None = None) -> Self:
        """Read cells by a recorded reading, or else by the one that they show."""
        return cls(name, reading or Reading.of(cells, name), *numbered(cells, np.int32))

    def keeping(self, names: Iterable[str]) -> Self:
        """Return the column with these names, such as a question's classes, read as no gaps."""
        reading = self.reading.keeping(names)
        return self if reading == self.reading else replace(self, reading=reading)

    @property
    def kind(self) -> ColumnKind:
        return ColumnKind.TEXT if self.doubt else self.reading.kind

    @property
    def is_numeric(self) -> bool:
        """Whether the cells, or the items of their lists, are numbers."""
        return self.reading.of_items == ColumnKind.NUMBER and not self.doubt

    @cached_property
    def values(self) -> list[tuple[Item, ...]]:
        """What each text says: nothing for a gap, and several things for some lists."""
        return self.reading.values_of(self.texts)

    @cached_property
    def doubt(self) -> str:
        """Why the column is ambiguous and stays text, or nothing."""
        if self.reading.of_items not in (ColumnKind.NUMBER, ColumnKind.TIME):
            return ""
        if self.reading.kind == ColumnKind.TIME:
            values = self.reading.values_of(list(compress(self.texts, np.isnat(self.times))))
        else:
            values = self.values
        strays = (item for own in values for item in own if isinstance(item, str))
        doubt = next(filter(None, map(self.reading.doubt_about, strays)), "")
        return doubt and f"In the column {self.name}, {doubt}"

    @cached_property
    def joins_tags(self) -> bool:
        """Whether cells list tags as in `a;b`. Prose shows itself by long parts, or ones that never recur."""
        if self.reading.kind != ColumnKind.TEXT:
            return False
        joined = islice((text for text in self.texts if ";" in text), _SAMPLED_TEXTS)
        parts = Counter(part.strip() for text in joined for part in text.split(";"))
        names = [part for part in parts if 0 < len(part) <= _LONGEST_TAG]
        return 2 * len(names) > len(parts) and (
            any(parts[name] > 1 for name in names) or not set(names).isdisjoint(self.texts)
        )

    def checked(self) -> Self:
        """Return the column, or refuse it if it is ambiguous."""
        if self.doubt:
            raise GrayzoneError(self.doubt)
        return self

    @cached_property
    def numbers(self) -> Floats:
        """Each text's number, or the mean of its list. NaN stands for a gap and for all that is no number."""
        values: Iterable[tuple[Item | None, ...]] = self.values
        if self.reading.has_codes:
            values = (tuple(self.reading.notation.read(str(item)) for item in own) for own in self.values)
        numbers = [own[0] if len(own) == 1 and type(own[0]) is float else _mean(own) for own in values]
        return np.array(numbers, dtype=float)

    @cached_property
    def times(self) -> Times:
        """Each text's time in UTC, or the earliest of its list. NaT stands for all that is no time."""
        times, reading = plain_times(self.texts), replace(self.reading, of_items=ColumnKind.TIME)
        others = np.flatnonzero(np.isnat(times))
        values = (reading.values(self.texts[at]) for at in others.tolist())
        firsts = [own[0] if own and isinstance(own[0], datetime) else None for own in values]
        times[others] = np.array(firsts, dtype=times.dtype)
        return times

    @cached_property
    def holds_times(self) -> bool:
        """Whether the cells are times. Numbers are if most could be Unix times, unless they are ids."""
        if self.reading.of_items != ColumnKind.NUMBER and not self.reading.has_codes:
            return self.reading.of_items == ColumnKind.TIME
        sample = [x for x in self.texts[:: len(self.texts) // _SAMPLED_TEXTS + 1] if self.reading.items(x)]
        could_be = bool(sample and np.isnat(plain_times(sample)).mean() < 1 / 3)
        return could_be and not _ID_NAME.search(self.name)

    def by_period(self, period: str) -> Self:
        """Return the column of each row's hour, day, week or month."""
        if period not in PERIODS:
            raise GrayzoneError(f"In {self.name}:{period}, the period must be one of: {', '.join(PERIODS)}.")
        if self.reading.of_items == ColumnKind.TIME:
            self.checked()
        if np.isnat(self.times).all():
            raise GrayzoneError(
                f"The column {self.name} has no times to group by {period}. "
                "It needs dates, such as 2026-11-23T09:30, or Unix times."
            )
        codes, names = periods_of(self.times, period)
        return type(self)(f"{self.name}:{period}", Reading(), names, codes[self.text_of_row], period)

    def not_numeric(self) -> str:
        """Name the first row that is neither a number nor a gap, or return nothing."""
        for at in np.flatnonzero(np.isnan(self.numbers)).tolist():
            if not all(isinstance(item, str) and is_amount(item) for item in self.values[at]):
                row = np.argmax(self.text_of_row == at)
                return f"The column {self.name} is not numeric: row {row} has {self.texts[at][:40]!r}."
        return ""

    @cached_property
    def groups(self) -> tuple[Ints, list[str]]:
        """Each row's group and the groups' names, in order of value. Gaps come first, named by empty text."""
        name_of: dict[tuple[Item, ...], str] = {}
        for text, own in zip(self.texts, self.values, strict=True):
            name = self._name_of(text, own)
            # The first spelling stays as rows are added, but 4 is plainer than 4.0.
            if (first := name_of.setdefault(own, name)) is not name and first.startswith(f"{name}."):
                name_of[own] = name
        is_text = self.reading.of_items == ColumnKind.TEXT
        order: Any = _natural_order if is_text else item_order
        ordered = sorted(name_of, key=lambda own: tuple(map(order, own)))
        place = {own: at for at, own in enumerate(ordered)}
        group_of_text = np.array([place[own] for own in self.values], dtype=np.int64)
        return group_of_text[self.text_of_row], [name_of[own] for own in ordered]

    def names(self) -> list[str]:
        """Return the name of each row's group."""
        codes, names = self.groups
        return [names[code] for code in codes.tolist()]

    def _name_of(self, text: str, values: tuple[Item, ...]) -> str:
        if len(values) != 1:
            return text if values else ""
        return values[0] if isinstance(values[0], str) else self.reading.items(text)[0]


def _mean(values: tuple[Item | None, ...]) -> float:
    numbers = [each for each in values if isinstance(each, float | bool)]
    if len(numbers) < 2:
        return numbers[0] if numbers else nan
    return fsum(each / len(numbers) for each in numbers) if all(map(isfinite, numbers)) else sum(numbers)


def _natural_order(text: str) -> tuple[str, str]:
    """Return a key by which "run 2" comes before "run 10", and version 3.9 before 3.10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), text[:200]), text
