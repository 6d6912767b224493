"""Lets notes and citations be undo steps, and a row have several citations. It follows `format_3_steps`."""

import json
import sqlite3

from grayzone.store.migrations.script import run

_TABLE = """
ALTER TABLE {0} RENAME TO old_{0};
CREATE TABLE {0} (
    question INTEGER NOT NULL REFERENCES questions, row INTEGER NOT NULL REFERENCES responses,
    text TEXT NOT NULL, author TEXT NOT NULL, step INTEGER NOT NULL, was_sent INTEGER NOT NULL,
    PRIMARY KEY (question, row, author, step)
);
INSERT INTO {0} SELECT question, row, {1}, author, step, step != 0 FROM old_{0} ORDER BY rowid;
DROP TABLE old_{0}
"""


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE steps ADD COLUMN annotates INTEGER NOT NULL DEFAULT 0")
    connection.create_function("as_list", 2, lambda turn, text: json.dumps([[turn, text]]))
    run(connection, _TABLE.format("notes", "text"))
    run(connection, _TABLE.format("citations", "as_list(turn, text)"))
