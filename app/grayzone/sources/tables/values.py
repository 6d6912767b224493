"""What cells hold: typed values spelled as a person would write them, and structure written as text."""

import ast
import math
import re
import warnings
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np

from grayzone.sources.table import Table
from grayzone.sources.tables.documents import Number, as_text, parse_cell
from grayzone.sources.tables.streams import STREAM, streamed_reply
from grayzone.store.readings.numbers import is_number

_SAMPLED_ROWS, _SAMPLED_CELLS = 100, 12
_PRINTED = re.compile(r"""[\[{]+['"]""")
# Three words, or a run of a script that has no spaces.
_WORDS = re.compile(r"[^\W\d_]{2}[,.:]? [^\W\d_]+[,.:]? [^\W\d_]{2}|[\u0e00-\u0eff\u3040-\u9fff]{5}")
_ENCODED_AGAIN = re.compile(r'"(\\+")*[\[{]')
# Python's parser needs some hundred times the size of its input.
_LONGEST_PRINTED = 2_000_000


def sample_rows(table: Table) -> list[list[str]]:
    """Return the first rows, and as many from all over the rest."""
    step = 1 + len(table.rows) // _SAMPLED_ROWS
    return table.rows[:_SAMPLED_ROWS] + table.rows[_SAMPLED_ROWS::step]


def filled_sample(table: Table, at: int) -> list[str]:
    """Return a few of a column's cells that are not empty."""
    cells = [row[at] for row in sample_rows(table) if row[at]]
    return cells[:: 1 + len(cells) // _SAMPLED_CELLS]


def holds_flags(table: Table, at: int) -> bool:
    """Say whether a column holds numbers or truth values, and so no text."""
    return all(is_number(cell) or cell.lower() in ("true", "false") for cell in filled_sample(table, at))


def has_words(text: str, within: int = 2000) -> bool:
    return bool(_WORDS.search(text, 0, within))


def structure_in(cell: str) -> Any:
    """Return the list or object in a cell, as JSON, a stream or Python prints it, or else None."""
    cell = cell.strip()
    if STREAM.match(cell):
        return streamed_reply(cell)
    # A logger that is handed JSON often encodes it once more.
    while _ENCODED_AGAIN.match(cell) and isinstance(inner := parse_cell(cell), str):
        cell = inner.strip()
    if not cell.startswith(("[", "{")) or not cell.endswith(("]", "}")):
        return None
    try:
        value = parse_cell(cell)
        if value is not None or not _PRINTED.match(cell) or len(cell) > _LONGEST_PRINTED:
            return value
        with warnings.catch_warnings(action="ignore"):
            # NumPy prints a line break in place of the comma.
            value = ast.literal_eval(re.sub(r"\}\r?\n \{", "}, {", cell))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return as_document(value) if isinstance(value, list | dict) else None


def unescaped(value: Any) -> Any:
    r"""Return a value in which JSON text has letters for its `\uXXXX` escapes, for searches to find."""
    if isinstance(value, dict):
        return {key: unescaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(unescaped, value))
    if isinstance(value, str) and "\\u" in value:
        inner = structure_in(value) or parse_cell(value)
        return value if inner is None else as_text(unescaped(inner))
    return value


def as_document(value: Any) -> Any:
    """Return the value as the JSON reader would have given it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return Number(value)
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return None
        # Whole numbers become floats beside a missing value, and long ids would get an exponent.
        whole = value.is_integer() and abs(float(value)) < 1e21
        return Number(int(Decimal(str(value))) if whole else str(value))
    if isinstance(value, Decimal):
        return Number(f"{value:f}")
    if isinstance(value, Mapping):
        return {str(key): as_document(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return [as_document(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return str(value)
