"""Some of a project's rows, with the words that say which."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeAlias

import numpy as np

from grayzone.arrays import Bools
from grayzone.display import displayed
from grayzone.store.responses import Responses
from grayzone.strings import counted

_ROWS_SHOWN = 10

# Positions or a mask. A public call also takes a query, and passes on its subset.
Rows: TypeAlias = int | str | slice | Iterable[int]


@dataclass(frozen=True, eq=False)
class Subset:
    """Some rows, as an (n_rows,) `mask`.

    `query` is empty for all rows, and for rows that were listed one by one.
    `uses_labels` says that the current question's labels, predictions or notes decided which rows are in.
    `chosen_as` completes “those that…” where there is no query. `of` sets the `noun` for a row.
    """

    mask: Bools
    query: str = ""
    uses_labels: bool = False
    chosen_as: str = "were chosen"
    noun: str = "row"

    @classmethod
    def of(cls, responses: Responses, rows: Rows | None) -> "Subset":
        """Make a subset of whatever a caller passed as `rows`. None is all of them."""
        if isinstance(rows, Subset) and len(rows.mask) == len(responses):
            return replace(rows, noun=responses.noun)
        mask = np.full(len(responses), rows is None)
        if rows is not None:
            mask[responses.checked_array(rows)] = True
        origin = rows.subset if isinstance(rows, Found) else rows
        if not isinstance(origin, Subset):
            return cls(mask, noun=responses.noun)
        # The list may have been changed, and rows added since are not in it.
        is_same = np.array_equal(mask, origin.mask)
        return cls(mask, origin.query if is_same else "", origin.uses_labels, noun=responses.noun)

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.mask).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def is_all(self) -> bool:
        return bool(self.mask.all())

    def __str__(self) -> str:
        """Return what every output says of the rows that it covers, unless that is all."""
        if self.is_all:
            return f"The query {self.query} leaves out no {self.noun}." if self.query else ""
        how = f"those matching {self.query}" if self.query else f"those that {self.chosen_as}"
        return f"Only {len(self):,} of {len(self.mask):,} {self.noun}s: {how}."


class Hit(int):
    """A row number that knows the query which found it, in whatever slice or loop it ends up."""

    __slots__ = ()
    query: ClassVar[str] = ""

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def queries_behind(rows: Rows) -> set[str]:
    """Return the queries that found any of these rows."""
    if isinstance(rows, Subset):
        return {rows.query} - {""}
    if hasattr(rows, "dtype"):
        return set()
    kinds = set(map(type, rows)) if isinstance(rows, Iterable) else {type(rows)}
    return {kind.query for kind in kinds if issubclass(kind, Hit)} - {""}


@displayed
class Found(list[int]):
    """The rows that a query found, ascending. Given as `rows`, it lets a result say which they are.

    `remarks` point out what may be a slip in the query.
    """

    def __init__(self, subset: Subset, remarks: Sequence[str] = ()) -> None:
        # A class for each query spares a million hits a dictionary each.
        hit = type("Hit", (Hit,), {"__slots__": (), "query": subset.query})
        super().__init__(map(hit, subset))
        self.subset, self.remarks = subset, list(remarks)

    def __str__(self) -> str:
        return str(list(self))

    def _brief(self) -> str:
        first = ", ".join(map(str, self[:_ROWS_SHOWN])) + ", …" * (len(self) > _ROWS_SHOWN)
        return " ".join([f"{counted(len(self), 'row')} for {self.subset.query}: [{first}]", *self.remarks])
