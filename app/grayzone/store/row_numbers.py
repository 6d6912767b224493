"""Checking the rows that a caller passed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from grayzone.arguments import described
from grayzone.arrays import Ints, first_places
from grayzone.errors import GrayzoneError
from grayzone.store.series import rows_of_mask


class NoSuchRow(GrayzoneError, IndexError):
    """A row that the project lacks. It is an IndexError too, as a sequence's must be."""


def checked_row_number(row: object, count: int) -> int:
    if isinstance(row, bool) or not isinstance(row, int | np.integer) or not 0 <= row < count:
        raise NoSuchRow(f"There is no row {described(row)}: rows are numbered 0 to {count - 1}.")
    return int(row)


def checked_row_numbers(rows: Any, count: int) -> Ints:
    """Return distinct row numbers below `count`, in the order given, from positions or a mask."""
    if isinstance(rows, slice):
        try:
            rows = range(count)[rows]
        except (TypeError, ValueError) as error:
            raise GrayzoneError(f"A slice of rows takes whole numbers, but got {rows}.") from error
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        rows = [checked_row_number(rows, count)]
    elif getattr(rows, "ndim", 1) != 1:
        raise GrayzoneError(f"Rows are a query, a mask or positions, but got {described(rows)}.")
    rows = rows if hasattr(rows, "dtype") else list(rows)
    if (marked := rows_of_mask(rows, count)) is not None:
        return marked
    listed: Sequence[Any] | Ints
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "iu":
        listed, doubtful = rows, rows[(rows < 0) | (rows >= count)][:1].tolist()
    else:
        listed = list(rows)
        are_whole = all(issubclass(each, int) and each is not bool for each in set(map(type, listed)))
        doubtful = [min(listed), max(listed)] if listed and are_whole else listed
    for row in doubtful:
        checked_row_number(row, count)
    checked = np.array(listed, dtype=np.int64)
    if (np.diff(checked) > 0).all():
        return checked
    return checked[first_places(checked)]
