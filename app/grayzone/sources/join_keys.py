"""Finding the row of a table that has each project row's id."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from grayzone.errors import GrayzoneError
from grayzone.sources.choices import has_column
from grayzone.sources.roles import Roles, find_column, guess_roles, listing, plain_name
from grayzone.sources.table import Table
from grayzone.store.columns import read_column
from grayzone.store.readings.reading import ColumnKind
from grayzone.store.responses import Responses

# Some columns. A mapping gives the table's name for each of the project's.
On: TypeAlias = str | Sequence[str] | Mapping[str, str] | None
Keys: TypeAlias = dict[str, str]

ROW_COLUMN = "gz_row"
# An id's parts are joined, since the garbage collector would stall the window over a million tuples.
_BETWEEN = "\0"
# 7,000 may be seven thousand, and 007.0 is a code.
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))(?:\.0+|,00?)", re.ASCII)


def plain_id(cell: str) -> str:
    """Return an id in a form that survives saving: 7.0 becomes 7, but 007 stays."""
    text = unicodedata.normalize("NFC", cell.strip())
    return whole[1] if text.endswith("0") and (whole := _WHOLE.fullmatch(text)) else text


def named_keys(on: On) -> Keys:
    if isinstance(on, Mapping):
        return {str(ours): str(theirs) for ours, theirs in on.items()}
    names = [] if on is None else on if isinstance(on, Iterable) and not isinstance(on, str) else [on]
    return {str(name): str(name) for name in names}


def our_column(responses: Responses, name: str) -> str | None:
    """Return the project's column of this name, in any letter case."""
    alike = [each for each in responses.all_columns if plain_name(each) == plain_name(name)]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def usual_keys(responses: Responses, table: Table) -> Keys:
    """Return the project's id column with the table's, or else an export's row number, or nothing."""
    ids = [file.id_column for file in responses.files.values() if file.id_column]
    keys = {name: find_column(table, name) for name in ids if has_column(table, name)}
    if ROW_COLUMN in table.columns:
        # With the id beside it, another project's export cannot pass for this one's.
        return dict([(ROW_COLUMN, ROW_COLUMN), *list(keys.items())[: len(set(ids)) == 1]])
    if keys:
        return dict([keys.popitem()])
    return {"id": theirs} if ids and (theirs := guess_roles(table, Roles()).id) else {}


def checked_keys(responses: Responses, table: Table, keys: Keys) -> Keys:
    """Return the keys with the table's columns as it spells them. Without keys, use the usual ones."""
    if not (keys := keys or usual_keys(responses, table)):
        raise GrayzoneError(
            f"Cannot tell which column of {table.path} says which row is meant. Name it with --on, or on= in "
            f"Python. {listing(table)}"
        )
    try:
        return {ours: find_column(table, theirs) for ours, theirs in keys.items()}
    except GrayzoneError as error:
        raise GrayzoneError(
            f"{error} If it has another name there, give --on OURS=THEIRS, or on={{ours: theirs}} in Python."
        ) from error


def matches(responses: Responses, table: Table, keys: Keys, rows: Sequence[int]) -> dict[int, int]:
    """Return the table's row for each of `rows` that has one. An id that fits several is refused."""
    ours, theirs = _ids(responses, table, keys)
    place = {key: at for at, key in enumerate(theirs) if key.strip(_BETWEEN)}
    found = {row: place[ours[row]] for row in rows if ours[row] in place}
    used = set(found.values())
    if repeated := [key for at, key in enumerate(theirs) if place.get(key, at) != at and place[key] in used]:
        others = len(set(repeated)) - 1
        raise GrayzoneError(
            f"{_shown(keys, repeated[0])} fits {theirs.count(repeated[0]):,} rows of {table.path}"
            f"{f', and {others:,} more repeat too' if others else ''}. Keep one row for each, or match by a "
            "further column as well, such as the model."
        )
    if not rows:
        raise GrayzoneError("No row of the project is among those that were chosen.")
    if not found:
        raise GrayzoneError(
            f"No row of {table.path} matches the project. Its first has {_shown(keys, theirs[0])}, and the "
            f"project's has {_shown(keys, ours[rows[0]])}. Match by another column, or write the ids alike."
        )
    return found


def _ids(responses: Responses, table: Table, keys: Keys) -> tuple[list[str], ...]:
    """Return the id of each row of the project, and of each row of the table."""
    sides = []
    for ours, theirs in keys.items():
        both = _our_cells(responses, ours), table.column(theirs)
        plain = {cell: plain_id(cell) for cells in both for cell in cells}
        if (name := our_column(responses, ours)) and name in responses.other_columns:
            reading = read_column(responses, name).reading
            # A spreadsheet writes these in its own way.
            if reading.kind in (ColumnKind.BOOLEAN, ColumnKind.TIME):
                plain = {cell: str(reading.value(text)) for cell, text in plain.items()}
        sides.append([[plain[cell] for cell in cells] for cells in both])
    return tuple([_BETWEEN.join(x) for x in zip(*side, strict=True)] for side in zip(*sides, strict=True))


def _our_cells(responses: Responses, name: str) -> list[str]:
    """Return a column to match by. "id" also stands for each file's own id column, whatever its name."""
    column = our_column(responses, name)
    cells = responses.column(column) if column else [""] * len(responses)
    if plain_name(name) == "id" and any(responses.ids):
        return [cell or own for cell, own in zip(cells, responses.ids, strict=True)]
    if not column and name in (ROW_COLUMN, "row"):
        return list(map(str, range(len(responses))))
    return cells if column else responses.column(name)


def _shown(keys: Keys, key: str) -> str:
    values = key.split(_BETWEEN, len(keys) - 1)
    return " with ".join(f"{name} {value[:60]!r}" for name, value in zip(keys, values, strict=True))
