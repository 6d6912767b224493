"""Makes each audit one round, with only its own rows' chances."""

import json
import sqlite3
import zlib

from grayzone.store.migrations.script import run

_SCRIPT = """
ALTER TABLE audits RENAME TO old_audits;
CREATE TABLE designs (id INTEGER PRIMARY KEY, strata BLOB NOT NULL);
CREATE TABLE audits (
    id INTEGER PRIMARY KEY, question INTEGER NOT NULL REFERENCES questions, author TEXT NOT NULL,
    drawn_at TEXT NOT NULL, grouping TEXT NOT NULL, query TEXT NOT NULL,
    design INTEGER NOT NULL REFERENCES designs, row_count INTEGER NOT NULL, margin REAL,
    is_open INTEGER NOT NULL
);
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY, audit INTEGER NOT NULL REFERENCES audits, rows TEXT NOT NULL,
    chances TEXT NOT NULL, says TEXT NOT NULL, left_out BLOB NOT NULL
);
CREATE TABLE frozen_guesses (
    audit INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE, tags TEXT NOT NULL, reached INTEGER NOT NULL,
    last_step INTEGER NOT NULL, row_count INTEGER NOT NULL, classes TEXT NOT NULL, rows BLOB NOT NULL,
    guesses BLOB NOT NULL, UNIQUE (audit, tags)
)
"""
# About what a new round counts for each of its rows.
_SAY = 3


def migrate(connection: sqlite3.Connection) -> None:
    import numpy as np  # The start screen imports this package, and must not wait for NumPy.

    run(connection, _SCRIPT)
    for (question,) in connection.execute("SELECT DISTINCT question FROM old_audits").fetchall():
        sql = "SELECT id, author, drawn_at, grouping, rows, chances, scope FROM old_audits WHERE question = ?"
        audits = connection.execute(sql, [question]).fetchall()
        count = max(len(each[5]) // 8 for each in audits)
        scopes = np.array([np.arange(count) < len(each[5]) // 8 for each in audits])
        for scope, (*_, bits) in zip(scopes, audits, strict=True):
            scope &= bits is None or np.unpackbits(np.frombuffer(bits, np.uint8), count=count).astype(bool)
        # Audits were weighed against each other within each stretch of rows that the same ones covered.
        stretches = np.unique(scopes, axis=1, return_inverse=True)[1].ravel()
        for scope, (audit, author, drawn_at, grouping, rows, stored, _) in zip(scopes, audits, strict=True):
            chances = np.frombuffer(stored, "<f8")
            strata = np.where(scope, stretches, -1)[: len(chances)].astype("<i4")
            connection.execute("INSERT INTO designs VALUES (?, ?)", [audit, zlib.compress(strata.tobytes())])
            by = json.dumps(grouping.split(" / ") if grouping else [])
            fields = [audit, question, author, drawn_at, by, audit, len(chances)]
            connection.execute("INSERT INTO audits VALUES (?, ?, ?, ?, ?, '', ?, ?, NULL, 0)", fields)
            listed = chances[json.loads(rows)], _SAY * np.bincount(stretches[: len(chances)], chances)
            left_out = zlib.compress(np.packbits((chances == 0) & (strata >= 0)).tobytes())
            fields = [audit, rows, *(json.dumps(each.tolist()) for each in listed), left_out]
            connection.execute("INSERT INTO rounds VALUES (NULL, ?, ?, ?, ?, ?)", fields)
    connection.execute("DROP TABLE old_audits")
