"""Runs claim their work, so that two of them never send the same rows."""

import sqlite3


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute(
        "CREATE TABLE claims (work TEXT PRIMARY KEY, holder TEXT NOT NULL, machine TEXT NOT NULL, "
        "process INTEGER NOT NULL, beats INTEGER NOT NULL)"
    )
