"""Reading a pandas Series or a mask by row, and giving a column the type that its reading has."""

import sys
from datetime import datetime
from typing import Any

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import ColumnKind

_LARGEST_EXACT = 2**53


def is_series(value: object) -> bool:
    """Say whether this is a Series, without waiting for pandas to be imported."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def rows_of_series(series: Any, row_count: int) -> Ints:
    """Return the row of each value, which its index gives."""
    index = series.index
    is_numbered = index.dtype.kind in "iu" and index.name in (None, "row", "gz_row") and not index.hasnans
    if len(index) and not (is_numbered and index.is_unique and 0 <= index.min() <= index.max() < row_count):
        raise GrayzoneError(
            f"A Series must be indexed by row, from 0 to {row_count - 1} and each once, as to_frame() is."
        )
    return np.asarray(index, dtype=np.int64)


def cells_of_series(series: Any, row_count: int) -> list[str]:
    """Return a cell for each row, which is empty where the Series has no value."""
    cells, known = np.full(row_count, "", dtype=object), series.notna().to_numpy()
    cells[_covered(series, row_count)[known]] = [str(each) for each in series[known].tolist()]
    return list(cells)


def rows_of_mask(mask: Any, row_count: int) -> Ints | None:
    """Return the rows that a mask marks, or None if this is no mask. A missing value marks none."""
    if getattr(getattr(mask, "dtype", None), "kind", "O") not in "bO":
        return None
    if is_series(mask):
        marks = mask.dropna().infer_objects()
        if marks.dtype.kind != "b":
            return None
        return np.asarray(_covered(mask, row_count)[mask.notna().to_numpy()][marks.to_numpy(dtype=bool)])
    if not len(mask) or not all(isinstance(each, bool | np.bool_) for each in mask):
        return None
    if len(mask) != row_count:
        raise GrayzoneError(f"A mask needs a value for each of {row_count:,} rows, but has {len(mask):,}.")
    return np.flatnonzero(np.asarray(mask, dtype=bool))


def _covered(series: Any, row_count: int) -> Ints:
    """Return a Series' rows. A short one that counts from 0 has most likely lost its index."""
    rows = rows_of_series(series, row_count)
    if 0 < len(rows) < row_count and np.array_equal(rows, np.arange(len(rows))):
        raise GrayzoneError(
            f"The Series has {len(rows):,} values, and the project {row_count:,} rows. "
            "Make it from all of to_frame()."
        )
    return rows


def typed_values(column: Column) -> Any:
    """Return an array of each row's number, truth, time or list. Return None if only text holds them all."""
    import pandas as pd

    if column.kind == ColumnKind.TEXT:
        return None
    if column.kind == ColumnKind.LIST:
        return pd.Series([list(column.values[at]) for at in column.text_of_row.tolist()], dtype=object).array
    items: list[Any] = [own[0] if own else None for own in column.values]
    known = [each for each in items if each is not None]
    types = set(map(type, known))
    if types == {datetime}:
        return pd.to_datetime(column.times, utc=True).array[column.text_of_row]
    if types == {bool}:
        return pd.array(items, dtype="boolean")[column.text_of_row]
    if types != {float}:
        return None
    if not all(each.is_integer() for each in known):
        return column.numbers[column.text_of_row]
    is_exact = max(map(abs, known)) < _LARGEST_EXACT
    return pd.Series(column.numbers).astype("Int64").array[column.text_of_row] if is_exact else None
