"""The numbered steps that bring an older project up to today's format.

A released step never changes. Each spells out its own SQL, since schema.sql moves on without it.
"""

import sqlite3


def _to_format_2(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE commits (id INTEGER PRIMARY KEY, token INTEGER NOT NULL)")
    connection.execute("INSERT INTO commits VALUES (NULL, random())")


# By the format that each leads to.
STEPS = {2: _to_format_2}
FORMAT_VERSION = max(STEPS)


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Take every step after `version`, within the caller's transaction."""
    for target in range(version + 1, FORMAT_VERSION + 1):
        STEPS[target](connection)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
