"""Finding the rows of an added file that a project already has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from grayzone.errors import GrayzoneError
from grayzone.file_names import is_same_file
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.roles import Roles, require_response
from grayzone.sources.table import Table
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.strings import counted

_Row: TypeAlias = tuple[str, ...]
_REPEAT_NUMBER = re.compile(r" \(\d+\)$")


def rows_read_before(tables: Iterable[Table], present: Responses) -> dict[Path, Counter[_Row]]:
    """The project's rows from each of these files. One pass serves all, as a folder may hold thousands."""
    # On macOS, a file may be named again in another case.
    spellings: dict[str, set[Path]] = {}
    for path in (table.path.resolve() for table in tables) if present else ():
        spellings.setdefault(str(path).casefold(), set()).add(path)
    again = {
        file.name: path
        for file in present.files.values()
        for path in spellings.get(str(file.path).casefold(), ())
        if path == file.path or is_same_file(path, file.path)
    }
    earlier: dict[Path, Counter[_Row]] = {path: Counter() for path in again.values()}
    for row in present if again else ():
        if row.file in again:
            earlier[again[row.file]][_filled(row.cells, row.text)] += 1
    return earlier


def without_known_rows(
    table: Table,
    roles: Roles,
    present: Responses,
    earlier: dict[Path, Counter[_Row]],
    *,
    may_be_known: bool = False,
) -> Table:
    """Drop the rows that the project has. A table with no other rows is refused, unless `may_be_known`.

    A row is known if all its input cells are equal to those of a row from the same file. The file
    matters because its name may be all that tells which model wrote the response.
    """
    is_export = "gz_row" in table.columns or FILE_COLUMN in table.columns
    if not present or not (is_export or table.path.is_file()):
        return table
    if is_export:
        known = _known_in_export(table, present)
    else:
        known = _known_in_file(table, roles, earlier.get(table.path.resolve()))
    if all(known) and not may_be_known:
        aside = " To take in a colleague's labels, compare with their export instead." if is_export else ""
        raise GrayzoneError(f"The responses in {table.path} are already in this project.{aside}")
    if not any(known):
        return table
    return replace(
        table,
        rows=[cells for cells, is_known in zip(table.rows, known, strict=True) if not is_known],
        remarks=[*table.remarks, f"Passed over {counted(sum(known), 'row')} that the project already has."],
    )


def _known_in_file(table: Table, roles: Roles, earlier: Counter[_Row] | None) -> list[bool]:
    if not earlier:
        return [False] * len(table.rows)
    unmatched, at = earlier.copy(), table.columns.index(require_response(table, roles))
    rows = (_filled(dict(zip(table.columns, cells, strict=True)), cells[at]) for cells in table.rows)
    return [_take(unmatched, row) for row in rows]


def _filled(cells: dict[str, str], response: str) -> _Row:
    """With the response, since a file may be added again for the responses in another of its columns."""
    names = sorted(name for name, cell in cells.items() if cell and not is_export_column(name))
    return (response, *names, *(cells[name] for name in names))


def _known_in_export(table: Table, present: Responses) -> list[bool]:
    ours, theirs = _comparable_rows(table, present)
    our_names = present.column(FILE_COLUMN)
    their_names = table.column(FILE_COLUMN) if FILE_COLUMN in table.columns else [""] * len(theirs)
    # "a.csv (2)" holds rows that were added from a.csv later, which another project may have read at once.
    origins = [_REPEAT_NUMBER.sub("", name) for name in their_names]
    unmatched = _by_file(ours, [_REPEAT_NUMBER.sub("", name) for name in our_names])
    our_files = [*_by_file(ours, our_names).values(), *unmatched.values()]
    copies = {origin for origin, rows in _by_file(theirs, origins).items() if rows in our_files}
    # A row that names no file may be from any.
    unmatched[""] = Counter(ours)
    return [
        origin in copies or _take(unmatched[origin], row) for origin, row in zip(origins, theirs, strict=True)
    ]


def _comparable_rows(table: Table, present: Responses) -> tuple[list[_Row], list[_Row]]:
    """The project's rows and the table's, over the same input columns. A missing column counts as empty."""
    columns = [name for name in dict.fromkeys(present.columns + table.columns) if not is_export_column(name)]
    ours = (present.column(name) if name in present.columns else [""] * len(present) for name in columns)
    theirs = (table.column(name) if name in table.columns else [""] * len(table.rows) for name in columns)
    return list(zip(*ours, strict=True)), list(zip(*theirs, strict=True))


def _by_file(rows: list[_Row], names: list[str]) -> defaultdict[str, Counter[_Row]]:
    files: defaultdict[str, Counter[_Row]] = defaultdict(Counter)
    for row, name in zip(rows, names, strict=True):
        files[name][row] += 1
    return files


def _take(unmatched: Counter[_Row], row: _Row) -> bool:
    """Use up one occurrence of `row`, and return whether there was one left."""
    unmatched[row] -= 1
    return unmatched[row] >= 0
