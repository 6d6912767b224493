"""Record a reading for each column. Labels stay as they were given, and no column is refused."""

import json
import sqlite3

from grayzone.store.readings.reading import Reading, has_values

_TABLE = """
CREATE TABLE readings (
    name      TEXT NOT NULL,
    first_row INTEGER NOT NULL,
    reading   TEXT NOT NULL,
    PRIMARY KEY (name, first_row)
)"""


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute(_TABLE)
    try:
        columns = _other_columns(connection)
    except (ValueError, TypeError, LookupError) as error:
        raise sqlite3.DatabaseError("the file is damaged") from error
    for name, (first_row, cells) in columns.items():
        if has_values(cells):
            reading = Reading.of(cells, name).to_json()
            connection.execute("INSERT INTO readings VALUES (?, ?, ?)", (name, first_row, reading))


def _other_columns(connection: sqlite3.Connection) -> dict[str, tuple[int, list[str]]]:
    """Return the first row and the cells of each column that is no part of the conversation."""
    sql = "SELECT id, columns, response_column, prompt_column, system_column, history_column FROM files"
    places = {
        file: [(at, name) for at, name in enumerate(json.loads(names)) if name not in parts]
        for file, names, *parts in connection.execute(sql).fetchall()
    }
    columns: dict[str, tuple[int, list[str]]] = {}
    for row, file, stored in connection.execute("SELECT row, file, cells FROM responses ORDER BY row"):
        cells = json.loads(stored)
        for at, name in places[file]:
            columns.setdefault(name, (row, []))[1].append(str(cells[at] or ""))
    return columns
