"""Add the tables of themes. An older project had none."""

import sqlite3

from grayzone.store.migrations.script import run

_SCRIPT = """
CREATE TABLE themes (
    source     TEXT NOT NULL,
    position   INTEGER NOT NULL,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (source, position)
);
CREATE TABLE theme_notes (
    source TEXT NOT NULL,
    row    INTEGER NOT NULL REFERENCES responses,
    writer TEXT NOT NULL,
    digest INTEGER,
    theme  INTEGER NOT NULL,
    PRIMARY KEY (source, row, writer)
) WITHOUT ROWID
"""


def migrate(connection: sqlite3.Connection) -> None:
    run(connection, _SCRIPT)
