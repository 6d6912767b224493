"""The readings that a project has recorded, and its columns as read by them."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from grayzone.arrays import Ints
from grayzone.store.database import Database
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import ColumnKind, Reading
from grayzone.store.responses import FILE_COLUMN, GivenColumn, Responses

_read: WeakKeyDictionary[Responses, dict[str, Column]] = WeakKeyDictionary()


def recorded_readings(database: Database, row_count: int) -> dict[str, Reading]:
    """Return the readings that hold for the first `row_count` rows."""
    sql = "SELECT name, reading FROM readings WHERE first_row < ? ORDER BY first_row"
    with database.reading_content():
        return {name: Reading.from_json(reading) for name, reading in database.query(sql, row_count)}


def record_readings(database: Database, readings: Mapping[str, Reading], first_row: int) -> None:
    # A join may fill earlier rows than those that decided the column so far.
    later = ((name, first_row) for name in readings)
    database.execute_many("DELETE FROM readings WHERE name = ? AND first_row > ?", later)
    records = ((name, first_row, reading.to_json()) for name, reading in readings.items())
    database.execute_many("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", records)


def read_column(responses: Responses, name: str) -> Column:
    """Return a column as the project reads it, or for a name such as `created:week`, each row's period.

    Each is read once, and threads may share it.
    """
    if isinstance(name, GivenColumn):
        return Column.of(name, name.cells)
    columns, known = _read.setdefault(responses, {}), responses.all_columns
    of_times, _, period = str(name).rpartition(":")
    if name not in columns and name not in known and of_times in known:
        columns[name] = read_column(responses, of_times).by_period(period)
    if name not in columns:
        columns[name] = Column.of(name, responses.column(name), _readings(responses).get(name))
    return columns[name]


def columns_at(responses: Responses, names: Sequence[str], rows: Ints) -> list[Column]:
    """Return columns of these rows alone. The other rows are not read."""
    files = [responses.files[key].name for key in responses.file_of_row[rows].tolist()]
    cells, readings = responses.cells_of(rows) | {FILE_COLUMN: files}, _readings(responses)
    return [Column.of(name, cells[name], readings.get(name)) for name in names]


def column_kinds(responses: Responses) -> dict[str, str]:
    """Return what each column holds. Only those that have no recorded reading are read."""
    recorded = recorded_readings(responses._database, len(responses))
    kinds = {
        name: (recorded.get(name) or read_column(responses, name).reading).kind
        for name in responses.other_columns
        if name != FILE_COLUMN
    }
    return {name: str(kinds.get(name, ColumnKind.TEXT)) for name in responses.columns}


def time_columns(responses: Responses) -> list[str]:
    """Return the columns that hold times. Those that were recorded as text are not even read."""
    recorded = recorded_readings(responses._database, len(responses))
    texts = {name for name, x in recorded.items() if x.of_items == ColumnKind.TEXT and not x.has_codes}
    return [x for x in responses.other_columns if x not in texts and read_column(responses, x).holds_times]


def _readings(responses: Responses) -> dict[str, Reading]:
    recorded = recorded_readings(responses._database, len(responses))
    return recorded | {FILE_COLUMN: Reading(words=("na", "none", "null"))}
