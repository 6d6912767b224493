"""A label may be a set of tags."""

import sqlite3


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute(
        "CREATE TABLE tag_sets (id INTEGER PRIMARY KEY, question INTEGER NOT NULL REFERENCES questions, "
        "yes TEXT NOT NULL, no TEXT NOT NULL, UNIQUE (question, yes, no))"
    )
