"""Reading a column of text as numbers."""

import re
from collections.abc import Sequence

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError

_MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "null"}
_NUMBER = re.compile(r"[+-]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|inf|infinity)", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_numbers(cells: Sequence[str], name: str) -> Floats:
    """Parse cells as numbers, with NaN for a missing one. A comma may be the decimal mark."""
    plain = [_plain(cell) for cell in cells]
    for row, cell in enumerate(plain):
        if cell not in _MISSING and not _NUMBER.fullmatch(cell):
            raise GrayzoneError(f"The column {name} is not numeric: row {row} has {cells[row][:40]!r}.")
    with_comma = [cell for cell in plain if "," in cell]
    if with_comma and all(map(_MAYBE_THOUSANDS.fullmatch, with_comma)):
        raise GrayzoneError(
            f"In the column {name}, the comma in {with_comma[0]!r} could mark decimals or thousands. "
            "Save the numbers with a decimal point and no separators."
        )
    return np.array([np.nan if cell in _MISSING else float(cell.replace(",", ".")) for cell in plain])


def as_numbers(cells: Sequence[str]) -> Floats | None:
    """Parse cells as `read_numbers` does, but return None where it would refuse them."""
    try:
        return read_numbers(cells, "")
    except GrayzoneError:
        return None


def is_missing(cell: str) -> bool:
    return _plain(cell) in _MISSING


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(cell)))


def _plain(cell: str) -> str:
    return cell.strip().lower().replace("−", "-")
