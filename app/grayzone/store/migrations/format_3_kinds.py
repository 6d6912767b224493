"""Questions have kinds, and a file's rows may be pairs."""

import sqlite3


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE files ADD COLUMN pair_columns TEXT")
    connection.execute(
        "CREATE TABLE kind_edits (step INTEGER PRIMARY KEY REFERENCES steps, kind TEXT NOT NULL)"
    )
