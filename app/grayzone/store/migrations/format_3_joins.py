"""Columns can be joined to rows that a project already has."""

import sqlite3


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE joins (id INTEGER PRIMARY KEY, name TEXT NOT NULL, path BLOB)")
    connection.execute(
        "CREATE TABLE joined_cells (row INTEGER NOT NULL REFERENCES responses, name TEXT NOT NULL, "
        "cell TEXT NOT NULL, PRIMARY KEY (row, name)) WITHOUT ROWID"
    )
