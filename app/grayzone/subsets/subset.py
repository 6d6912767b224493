"""Some of a project's rows, with the words that say which."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Bools
from grayzone.store.responses import Responses

Rows: TypeAlias = int | Iterable[int]


@dataclass(frozen=True, eq=False)
class Subset:
    """`mask` is (n_rows,). `query` is empty for all rows, and for rows that were listed one by one.

    `uses_labels` says that the current question's labels, predictions or notes decided which rows are in.
    """

    mask: Bools
    query: str = ""
    uses_labels: bool = False

    @classmethod
    def of(cls, responses: Responses, rows: Rows | None) -> "Subset":
        """From whatever a caller passed as `rows`. None is all of them."""
        if isinstance(rows, Subset) and len(rows.mask) == len(responses):
            return rows
        mask = np.full(len(responses), rows is None)
        if rows is not None:
            mask[responses.checked_array(rows)] = True
        origin = rows.subset if isinstance(rows, Found) else rows
        if not isinstance(origin, Subset):
            return cls(mask)
        # The list may have been changed, and rows added since are not in it.
        is_same = np.array_equal(mask, origin.mask)
        return cls(mask, origin.query if is_same else "", origin.uses_labels)

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.mask).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def is_all(self) -> bool:
        return bool(self.mask.all())

    def __str__(self) -> str:
        """What every output says of the rows that it covers, unless that is all."""
        if self.is_all:
            return f"The query {self.query} leaves out no response." if self.query else ""
        how = f"those matching {self.query}" if self.query else "those that were chosen"
        return f"Only {len(self):,} of {len(self.mask):,} responses: {how}."


class Found(list[int]):
    """The rows that a query found, ascending. Given as `rows`, it lets a result say which they are.

    `remarks` point out what may be a slip in the query.
    """

    def __init__(self, subset: Subset, remarks: Sequence[str] = ()) -> None:
        super().__init__(subset)
        self.subset, self.remarks = subset, list(remarks)
