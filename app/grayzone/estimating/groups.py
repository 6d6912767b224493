"""Dividing rows by one column or several, for rates and audits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.store.columns import read_column
from grayzone.store.readings.column import Column
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.subsets.fields import column_named

By: TypeAlias = str | Sequence[str] | None
SEPARATOR = " / "
# Times are groups as they stand if they are few, or if many rows share each, as those of one run do.
_FEW_TIMES, _MOST_TIMES, _ROWS_A_TIME = 24, 1000, 10


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows in groups, in order of value. `codes` indexes `values`, which has one for each column.

    `mirrored` marks the pairs that a group sees from B's side.
    """

    rows: Ints
    codes: Ints
    values: list[tuple[str, ...]]
    mirrored: Bools | None = None

    @classmethod
    def by(cls, responses: Responses, by: By, among: Bools) -> "Groups":
        rows = np.flatnonzero(among)
        codes, values = np.zeros(len(rows), dtype=np.int64), [tuple[str, ...]()]
        for column in grouping_columns(responses, by):
            if are_instants(column, rows):
                raise GrayzoneError(
                    f"{column.name} has too many different times to group by. "
                    f"Add a period, as in {column.name}:week, or :hour, :day or :month."
                )
            own, cells = column.groups
            pairs, codes = np.unique(codes * len(cells) + own[rows], return_inverse=True)
            values = [(*values[pair // len(cells)], cells[pair % len(cells)]) for pair in pairs.tolist()]
        return cls(rows, codes, values)

    def only(self, chosen: Sequence[bool]) -> "Groups":
        """Return some of the groups."""
        is_kept = np.array(chosen)
        rows, codes = is_kept[self.codes], np.cumsum(is_kept) - 1
        mirrored = None if self.mirrored is None else self.mirrored[rows]
        return Groups(self.rows[rows], codes[self.codes[rows]], list(compress(self.values, chosen)), mirrored)

    def with_rest(self, among: Bools, value: tuple[str, ...]) -> "Groups":
        """Add a last group for any rows `among` these that are in none."""
        if not len(rest := np.setdiff1d(np.flatnonzero(among), self.rows)):
            return self
        codes = np.append(self.codes, np.full(len(rest), len(self.values)))
        mirrored = None if self.mirrored is None else np.pad(self.mirrored, (0, len(rest)))
        return Groups(np.append(self.rows, rest), codes, [*self.values, value], mirrored)

    def split_by(self, other: "Groups", row_count: int) -> "Groups":
        """Split each group by the groups of `other`, which may hold a row twice, or mirror it."""
        strata, count = self.strata(row_count)[other.rows], len(other.values)
        shared = strata >= 0
        pairs, codes = np.unique((strata * count + other.codes)[shared], return_inverse=True)
        values = [(*self.values[pair // count], *other.values[pair % count]) for pair in pairs.tolist()]
        return Groups(
            other.rows[shared], codes, values, None if other.mirrored is None else other.mirrored[shared]
        )

    def strata(self, row_count: int) -> Ints:
        """Return the group of every row of the project, or -1."""
        strata = np.full(row_count, -1)
        strata[self.rows] = self.codes
        return strata

    def members(self) -> dict[tuple[str, ...], Ints]:
        """Return each group's rows."""
        in_order = self.rows[np.argsort(self.codes, kind="stable")]
        return dict(zip(self.values, np.split(in_order, np.cumsum(self.sizes)[:-1]), strict=True))

    @property
    def names(self) -> list[str]:
        return [SEPARATOR.join(each) if each else "all" for each in self.values]

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)


def columns_of(by: By) -> list[str]:
    return [by] if isinstance(by, str) else list(dict.fromkeys(by or ()))


def grouping_columns(responses: Responses, by: By) -> list[Column]:
    return [read_column(responses, column_named(responses.all_columns, name)) for name in columns_of(by)]


def are_instants(column: Column, rows: Ints) -> bool:
    """Return whether a column has so many times in these rows that only periods make groups of them."""
    if not column.holds_times:
        return False
    times = column.times[np.unique(column.text_of_row[rows])]
    is_many = len(times) > np.clip(len(rows) // _ROWS_A_TIME, _FEW_TIMES, _MOST_TIMES)
    return bool(is_many and (times > times.astype("datetime64[D]")).any())


def usual_grouping(responses: Responses) -> str | None:
    """Return the column that most likely tells the LLMs apart."""
    if "model" in responses.other_columns:
        return "model"
    return FILE_COLUMN if len(responses.files) > 1 else None
