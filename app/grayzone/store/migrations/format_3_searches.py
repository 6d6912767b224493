"""Add the table of searches. An older project recorded none."""

import sqlite3

from grayzone.store.migrations.script import run

_SCRIPT = """
CREATE TABLE searches (
    step  INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    query TEXT NOT NULL,
    PRIMARY KEY (step, query)
)
"""


def migrate(connection: sqlite3.Connection) -> None:
    run(connection, _SCRIPT)
