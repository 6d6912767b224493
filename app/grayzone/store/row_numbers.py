"""Checking the row numbers that a caller gives."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError


def checked_row_numbers(rows: int | Iterable[int], count: int) -> Ints:
    """Return distinct row numbers, in the order given, from whatever a caller passed."""
    listed: Sequence[Any] | Ints
    if isinstance(rows, np.ndarray) and rows.ndim == 1 and rows.dtype.kind in "iu":
        listed, doubtful = rows, rows[(rows < 0) | (rows >= count)][:1].tolist()
    else:
        listed = list(rows) if isinstance(rows, Iterable) and not isinstance(rows, str) else [rows]
        doubtful = [min(listed), max(listed)] if set(map(type, listed)) == {int} else listed
    for row in doubtful:
        if isinstance(row, bool) or not isinstance(row, int | np.integer) or not 0 <= row < count:
            raise GrayzoneError(f"There is no row {row!r}: rows are numbered 0 to {count - 1}.")
    checked = np.array(listed, dtype=np.int64)
    if (np.diff(checked) > 0).all():
        return checked
    return checked[np.sort(np.unique(checked, return_index=True)[1])]
