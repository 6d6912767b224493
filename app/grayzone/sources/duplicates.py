"""Finding the rows of added files that a project, or another of those files, already has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TypeAlias

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.file_names import is_same_file
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.input_table import Input
from grayzone.sources.overlaps import Overlaps
from grayzone.sources.roles import Roles, require_response
from grayzone.sources.table import Table
from grayzone.store.imports import imports_of
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.strings import counted

_Row: TypeAlias = tuple[str, ...]
_REPEAT_NUMBER = re.compile(r" \(\d+\)$")


class RepeatedRows(GrayzoneError):
    """Many rows would be counted twice, and the user must say whether they should. `finding` says which."""

    def __init__(self, finding: str, aside: str = "") -> None:
        super().__init__(
            f'{finding} Pass --repeats skip, or repeats="skip" in Python, to leave those out, or "keep" to '
            f"count them again.{aside}"
        )
        self.finding = finding + aside


def without_repeats(
    inputs: Sequence[Input], present: Responses, repeats: str | None, graders: Sequence[str]
) -> list[Input]:
    """Return the inputs with the rows that are to go in. `repeats` is "skip", "keep" or None.

    Rows that the project has from the very same file are known, and are passed over unasked: that is how a
    grown log or folder is added. Rows that only look the same need the user's word if they are many.
    """
    if repeats not in (None, "skip", "keep"):
        raise GrayzoneError(f'repeats is "skip" or "keep", but got {repeats!r}.')
    ours = _KnownRows((given.table for given in inputs), present)
    # Even "keep" does not take a folder's old files again.
    known = [ours.among(given) if repeats != "keep" or given.in_folder else set() for given in inputs]
    overlaps = Overlaps([] if repeats == "keep" else inputs, present, known, graders)
    if repeats is None:
        _refuse_repeats(inputs, known, overlaps)
    new = []
    for at, given in enumerate(inputs):
        table, alike = given.table, overlaps.rows.get(at, set())
        left_out = known[at] | alike if repeats == "skip" else known[at]
        if left_out:
            rows = [cells for row, cells in enumerate(table.rows) if row not in left_out]
            remark = f"Passed over {counted(len(left_out), 'row')} that the project already has."
            given = replace(given, table=replace(table, rows=rows)).with_remarks([remark])
        if alike and repeats is None:
            given = given.with_remarks([f"Kept {counted(len(alike), 'row')} that another file has too."])
        if given.table.rows:
            new.append(given)
    if new and (passed := len(inputs) - len(new)):
        new[0] = new[0].with_remarks([f"Passed over {counted(passed, 'file')} that the project already has."])
    return new


def _refuse_repeats(inputs: Sequence[Input], known: Sequence[set[int]], overlaps: Overlaps) -> None:
    whole = [given for given, rows in zip(inputs, known, strict=True) if len(rows) == len(given.table.rows)]
    if named := next((given.table for given in whole if not given.in_folder), None):
        aside = " To take in a colleague's labels, compare with their export instead."
        raise RepeatedRows(
            f"The responses in {named.path} are already in this project.",
            aside if _has_origins(named) else "",
        )
    if overlaps.are_many:
        first, *others = (inputs[at].table for at in overlaps.rows)
        count = sum(len(rows | known[at]) for at, rows in overlaps.rows.items())
        total = sum(len(table.rows) for table in (first, *others))
        files = first.path.name + (f" and {counted(len(others), 'other file')}" if others else "")
        raise RepeatedRows(f"{count:,} of the {total:,} rows of {files} repeat rows {overlaps.where}.")


def _has_origins(table: Table) -> bool:
    """Say whether a table is an export that tells where its rows came from."""
    return "gz_row" in table.columns or FILE_COLUMN in table.columns


class _KnownRows:
    """A project's rows by the file that they came from. One pass serves all `tables`, which may be many."""

    def __init__(self, tables: Iterable[Table], present: Responses) -> None:
        # Files and exports from before a join lack its cells, and are the same rows.
        self._present, self._joined = present, set(present.joins.columns)
        self._first_paths = {x.sha256: x.path for x in reversed(imports_of(present._database)) if x.sha256}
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
        keys = [key for key, file in present.files.items() if file.name in again]
        for row in present.at(np.flatnonzero(np.isin(present.file_of_row, keys))):
            self._earlier[again[row.file]][_filled(row.cells, row.text, self._joined)] += 1

    def among(self, given: Input) -> set[int]:
        """Return the places of the rows whose input cells all equal those of a row from the same file."""
        table = given.table
        if not self._present or not (_has_origins(table) or table.path.is_file()):
            return set()
        if (
            given.in_folder
            and self._first_paths.get(table.sha256 or "", path := table.path.resolve()) != path
        ):
            # A log was renamed, or a file that was added is now put into the folder.
            return set(range(len(table.rows)))
        if _has_origins(table):
            known = self._known_in_export(table)
        else:
            known = _known_in_file(table, given.roles, self._earlier.get(table.path.resolve()), self._joined)
        return set(compress(range(len(known)), known))

    def _known_in_export(self, table: Table) -> list[bool]:
        by_origin, whole_files = self._ours
        theirs = _comparable_rows(table, len(table.rows), self._joined)
        origins = _origins(table.column_or_blanks(FILE_COLUMN))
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
        rows = _comparable_rows(self._present, len(self._present), self._joined)
        names = self._present.column(FILE_COLUMN)
        by_origin = _by_file(rows, _origins(names))
        whole = {frozenset(own.items()) for own in (*_by_file(rows, names).values(), *by_origin.values())}
        # A row that names no file may be from any.
        by_origin[""] = Counter(rows)
        return by_origin, whole


def _known_in_file(table: Table, roles: Roles, earlier: Counter[_Row] | None, joined: set[str]) -> list[bool]:
    if not earlier:
        return [False] * len(table.rows)
    unmatched, response = earlier.copy(), require_response(table, roles)
    return [_take(unmatched, _filled(cells, cells[response], joined)) for cells in table.records()]


def _filled(cells: dict[str, str], response: str, joined: set[str]) -> _Row:
    """Return the response and the filled cells. A file may be added again for another of its columns."""
    names = sorted(name for name in cells.keys() - joined if cells[name] and not is_export_column(name))
    return (response, *names, *(cells[name] for name in names))


def _origins(names: list[str]) -> list[str]:
    # "a.csv (2)" holds rows that were added from a.csv later, which another project may have read at once.
    origins = {name: _REPEAT_NUMBER.sub("", name) for name in set(names)}
    return [origins[name] for name in names]


def _comparable_rows(source: Table | Responses, count: int, joined: set[str]) -> list[_Row]:
    """Return the names and cells of each row's filled input columns. A missing column counts as empty."""
    names = sorted(name for name in set(source.columns) - joined if not is_export_column(name))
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
