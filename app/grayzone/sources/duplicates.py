"""Finding the rows of an added file that a project already has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import compress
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


class KnownRows:
    """A project's rows, to hold `tables` against. One pass serves all, as a folder may hold thousands."""

    def __init__(self, tables: Iterable[Table], present: Responses) -> None:
        self._present = present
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
        self._earlier: dict[Path, Counter[_Row]] = {path: Counter() for path in again.values()}
        for row in present if again else ():
            if row.file in again:
                self._earlier[again[row.file]][_filled(row.cells, row.text)] += 1

    def removed_from(self, table: Table, roles: Roles, *, may_be_known: bool = False) -> Table:
        """Drop the rows that the project has. A table with no other rows is refused, unless `may_be_known`.

        A row is known if all its input cells are equal to those of a row from the same file. The file
        matters because its name may be all that tells which model wrote the response.
        """
        is_export = "gz_row" in table.columns or FILE_COLUMN in table.columns
        if not self._present or not (is_export or table.path.is_file()):
            return table
        if is_export:
            known = self._known_in_export(table)
        else:
            known = _known_in_file(table, roles, self._earlier.get(table.path.resolve()))
        if all(known) and not may_be_known:
            aside = (
                " To take in a colleague's labels, compare with their export instead." if is_export else ""
            )
            raise GrayzoneError(f"The responses in {table.path} are already in this project.{aside}")
        if not any(known):
            return table
        return replace(
            table,
            rows=[cells for cells, is_known in zip(table.rows, known, strict=True) if not is_known],
            remarks=[
                *table.remarks,
                f"Passed over {counted(sum(known), 'row')} that the project already has.",
            ],
        )

    def _known_in_export(self, table: Table) -> list[bool]:
        by_origin, whole_files = self._ours
        theirs = _comparable_rows(table, len(table.rows))
        origins = _origins(table.column(FILE_COLUMN) if FILE_COLUMN in table.columns else [""] * len(theirs))
        their_files = _by_file(theirs, origins)
        copies = {origin for origin, rows in their_files.items() if frozenset(rows.items()) in whole_files}
        unmatched = {
            origin: Counter({row: by_origin[origin][row] for row in rows})
            for origin, rows in their_files.items()
        }
        return [
            origin in copies or _take(unmatched[origin], row)
            for origin, row in zip(origins, theirs, strict=True)
        ]

    @cached_property
    def _ours(self) -> tuple[defaultdict[str, Counter[_Row]], set[frozenset[tuple[_Row, int]]]]:
        """The rows of each origin, and those of each whole file."""
        rows, names = _comparable_rows(self._present, len(self._present)), self._present.column(FILE_COLUMN)
        by_origin = _by_file(rows, _origins(names))
        whole = {frozenset(own.items()) for own in (*_by_file(rows, names).values(), *by_origin.values())}
        # A row that names no file may be from any.
        by_origin[""] = Counter(rows)
        return by_origin, whole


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


def _origins(names: list[str]) -> list[str]:
    # "a.csv (2)" holds rows that were added from a.csv later, which another project may have read at once.
    origins = {name: _REPEAT_NUMBER.sub("", name) for name in set(names)}
    return [origins[name] for name in names]


def _comparable_rows(source: Table | Responses, count: int) -> list[_Row]:
    """The names and cells of each row's filled input columns, so that a missing column counts as empty."""
    names = sorted(name for name in source.columns if not is_export_column(name))
    rows = zip(*map(source.column, names), strict=True) if names else [()] * count
    return [(*compress(names, cells), *filter(None, cells)) for cells in rows]


def _by_file(rows: list[_Row], names: list[str]) -> defaultdict[str, Counter[_Row]]:
    files: defaultdict[str, Counter[_Row]] = defaultdict(Counter)
    for row, name in zip(rows, names, strict=True):
        files[name][row] += 1
    return files


def _take(unmatched: Counter[_Row], row: _Row) -> bool:
    """Use up one occurrence of `row`, and return whether there was one left."""
    unmatched[row] -= 1
    return unmatched[row] >= 0
