"""Joining a table's columns to the rows that a project already has."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from grayzone.display import View, displayed, table_of
from grayzone.errors import GrayzoneError
from grayzone.sources.choices import has_column
from grayzone.sources.grader_columns import check_added_opinions
from grayzone.sources.join_keys import (
    ROW_COLUMN,
    Keys,
    checked_keys,
    matches,
    named_keys,
    our_column,
    plain_id,
    usual_keys,
)
from grayzone.sources.logs.tools import converted_by_tool
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.read import read_tables, table_of_frame
from grayzone.sources.roles import Roles, find_column
from grayzone.sources.table import Table
from grayzone.store.columns import record_readings, recorded_readings
from grayzone.store.database import Database
from grayzone.store.joins import join_cells
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import Reading, has_values
from grayzone.store.responses import Responses
from grayzone.store.scores import graded_columns
from grayzone.strings import counted

if TYPE_CHECKING:
    import pandas as pd

ColumnSource: TypeAlias = Union[str, PathLike[str], "pd.DataFrame", "pd.Series", Table]


@displayed
@dataclass(frozen=True)
class Joined:
    """What a join does: `matched` of the project's `rows` are in the table, whose `unmatched` are not used.

    `columns` has the number of cells that each column gains, and `overwritten` the number of values that
    would give way to others.
    """

    matched: int
    rows: int
    unmatched: int
    on: Keys
    columns: dict[str, int]
    overwritten: int
    remarks: tuple[str, ...]

    def __str__(self) -> str:
        said = [f"{self.matched:,} of {counted(self.rows, 'row')} matched by {' and '.join(self.on)}."]
        if self.unmatched:
            said.append(f"Left out: {counted(self.unmatched, 'row')} of the table, with no match.")
        gains = ", ".join(f"{name} ({counted(count, 'cell')})" for name, count in self.columns.items())
        said.append(f"Columns: {gains}." if gains else "The table has no value that the project lacks.")
        if self.overwritten:
            said.append(f"It overwrites {counted(self.overwritten, 'value')}.")
        return " ".join([*said, *self.remarks])

    def _view(self) -> View:
        return View([table_of(["column", "cells gained"], list(self.columns.items()))])


def read_columns(
    source: ColumnSource,
    responses: Responses,
    keys: Keys,
    records: str | None = None,
    encoding: str | None = None,
) -> tuple[Table, Keys]:
    """Return the table to join, and the keys, which a Series brings along in its index."""
    import pandas as pd

    if isinstance(source, Table):
        return source, keys
    if isinstance(source, pd.Series):
        if source.name is None:
            raise GrayzoneError("The Series needs a name for its column, as in scores.rename('judge').")
        keys = keys or named_keys([str(name or ROW_COLUMN) for name in source.index.names])
        # An index of bare integers counts rows, and would pass for ids that are off by one.
        if source.index.names == [None] and source.index.dtype.kind not in "iu" and len(keys) == 1:
            source = source.rename_axis(index=[*keys.values()])
        source = source.to_frame()
    if isinstance(source, pd.DataFrame):
        known = [*source.columns, *source.index.names]
        lacking = [name for name in keys.values() if name not in known]
        if lacking in ([ROW_COLUMN], ["row"]) and source.index.names == [None]:
            source = source.rename_axis(lacking)
        elif not all(source.index.names) or set(source.index.names) <= set(source.columns):
            source = source.reset_index(drop=True)
        return table_of_frame(source, "the DataFrame", as_pairs=True), keys
    if not isinstance(source, str | PathLike):
        raise GrayzoneError(
            f"Columns come from a file's path, a DataFrame or a Series, not from a {type(source).__name__}."
        )
    ids = [*keys.values(), *(file.id_column for file in responses.files.values()), "id"]
    # Naming the id helps to find the header under a title.
    path, asked = Path(source), Roles(response=next(filter(None, ids)))
    table, *others = read_tables([path], asked, encoding, as_pairs=True, pointer=Pointer(records))
    if others:
        raise GrayzoneError(f"{path} is a folder of {len(others) + 1:,} files. Add their columns one by one.")

    def has_keys(each: Table) -> bool:
        return all(has_column(each, name) for name in keys.values()) and bool(
            keys or usual_keys(responses, each)
        )

    # A tool's log has its ids only once it is converted, as it was when its rows were imported.
    with suppress(GrayzoneError):
        if not has_keys(table) or converted_by_tool(table):
            (rows,) = read_tables([path], None, encoding, pointer=Pointer(records))
            table = rows if rows.format and has_keys(rows) else table
    return table, keys


class Join:
    """The cells that a table gives to a project's rows. Nothing is stored until `carry_out`."""

    def __init__(
        self, responses: Responses, table: Table, keys: Keys, rows: Iterable[int], columns: Keys
    ) -> None:
        self._responses, self._table = responses, table
        self._keys = keys = checked_keys(responses, table, keys)
        self._found = matches(responses, table, keys, list(rows))
        self._cells: dict[str, dict[int, str]] = {}
        self._clashes: dict[str, list[int]] = {}
        wanted = {ours: find_column(table, theirs) for ours, theirs in columns.items()}
        wanted = {
            x: own for x, own in (wanted or named_keys(table.columns)).items() if own not in keys.values()
        }
        # Grayzone works out the gz_ columns itself.
        passed = [name for name in wanted if name.startswith("gz_")]
        for name in (name for name in wanted if name not in passed):
            ours = our_column(responses, name) or name
            self._compare(name if ours in wanted else ours, table.column(wanted[name]))
        remarks = [f"Passed over Grayzone's own {counted(len(passed), 'column')}."] if passed else []
        self.result = Joined(
            len(self._found),
            len(responses),
            len(table.rows) - len(set(self._found.values())),
            keys,
            {name: len(cells) for name, cells in self._cells.items()},
            sum(map(len, self._clashes.values())),
            (*table.remarks, *remarks),
        )

    def carry_out(self, database: Database, *, overwrite: bool) -> None:
        if self._clashes and not overwrite:
            name, (row, *_) = next(iter(self._clashes.items()))
            raise GrayzoneError(
                f"{self._table.path} would overwrite {counted(self.result.overwritten, 'value')}: "
                f"{self._change(name, row, self._cells[name][row])}. To replace them, pass --overwrite, or "
                "overwrite=True in Python. If it is meant for other rows with the same ids, say which with "
                "--where or rows=. Or rename the column in the table."
            )
        responses, path = self._responses, self._table.path.resolve() if self._table.sha256 else None
        recorded = recorded_readings(database, len(responses))
        graded = graded_columns(database)
        for name, cells in self._cells.items():
            added = list(cells.values())
            kept = [cell for row, cell in enumerate(self._present(name)) if cell and row not in cells]
            if name in recorded and has_values(kept):
                reading = recorded[name].extended(added, kept.copy, name)
            else:
                reading = Reading.of(kept + added, name)
            if name in graded:
                check_added_opinions(
                    Column.of(name, kept, reading), Column.of(name, added, reading).checked()
                )
            join_cells(database, name, cells, path)
            if has_values(added) and reading != recorded.get(name):
                record_readings(database, {name: reading}, min(cells))

    def _compare(self, name: str, given: list[str]) -> None:
        """Note the cells that differ from the project's. A gap never takes a value's place."""
        present = self._present(name)
        cells = {row: given[at] for row, at in self._found.items() if given[at].strip()}
        cells = {row: cell for row, cell in cells.items() if cell != present[row]}
        if name in _fixed_columns(self._responses):
            for row, cell in cells.items():
                if present[row] and plain_id(cell).split() != plain_id(present[row]).split():
                    raise GrayzoneError(
                        f"{self._table.path} may be about other responses: {self._change(name, row, cell)}. "
                        "The conversation's own columns never change. Match by a further column, or name "
                        "what to take with --column, or columns= in Python. --column NEW=OLD renames one."
                    )
            return
        if filled := [row for row in cells if present[row]]:
            reading = Reading.of([*filter(None, present), *cells.values()], name)
            for row in filled:
                old, new = reading.values(present[row]), reading.values(cells[row])
                if not new or new == old or plain_id(present[row]) == plain_id(cells[row]):
                    del cells[row]
                elif old:
                    self._clashes.setdefault(name, []).append(row)
        if cells:
            self._cells[name] = cells

    def _present(self, name: str) -> list[str]:
        responses = self._responses
        return responses.column(name) if name in responses.columns else [""] * len(responses)

    def _change(self, name: str, row: int, cell: str) -> str:
        return f"in row {row}, {name!r} is {self._present(name)[row][:40]!r} and would be {cell[:40]!r}"


def _fixed_columns(responses: Responses) -> set[str | None]:
    """Return the columns that say what was said, by whom and under which id."""
    files = responses.files.values()
    spoken = set(responses.columns) - set(responses.other_columns)
    return {*spoken, *(file.id_column for file in files), *(x for file in files for x in file.pair or ())}


@contextmanager
def pointing_to_join(responses: Responses, source: object) -> Iterator[None]:
    """Add the way forward to a refusal, if the refused table looks like more columns for the rows."""
    try:
        yield
    except GrayzoneError as error:
        sources: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
        with suppress(GrayzoneError):
            if len(sources) == 1 and (
                key := _shared_id(responses, read_columns(sources[0], responses, {})[0])
            ):
                error.args = (
                    f"{error} If it holds more columns for rows that the project has, such as scores, use "
                    f"`grayzone add-columns`, add_columns(…, on={key!r}) in Python, or File → Add columns.",
                )
        raise


def _shared_id(responses: Responses, table: Table) -> str | None:
    """Return a column by which the table could be joined, if it has any column to give."""
    shared = {ours: name for name in table.columns if (ours := our_column(responses, name))}
    new = set(table.columns) - {shared[x] for x in shared if x not in responses.joins.columns}
    if all(name.startswith("gz_") for name in new):
        return None
    for ours, theirs in (usual_keys(responses, table) or shared).items():
        cells = responses.column(ours) if ours in shared else responses.ids
        if ours == ROW_COLUMN or set(map(plain_id, cells)) & set(map(plain_id, table.column(theirs))) - {""}:
            return ours
    return None
