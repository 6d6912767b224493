"""Gives questions and classes ids that hold across projects.

The ids follow from what the file holds, so that a project, its copies and its hand-outs get the same ones.
"""

import hashlib
import json
import sqlite3

from grayzone.store.migrations.script import run

_SCRIPT = """
CREATE TABLE identities (
    question INTEGER NOT NULL REFERENCES questions, class INTEGER, uid TEXT NOT NULL,
    step INTEGER REFERENCES steps, PRIMARY KEY (question, uid)
);
CREATE TABLE senders (step INTEGER NOT NULL REFERENCES steps, sender TEXT NOT NULL, labeler TEXT NOT NULL);
INSERT INTO senders SELECT DISTINCT step, 'unknown ' || labeler, labeler FROM labels WHERE kind = 2;
-- These bear the second in which they were taken back, so any answer from that second is no newer.
UPDATE labels SET given_at = replace(given_at, '+', '.999999+') WHERE kind = 2
"""


def migrate(connection: sqlite3.Connection) -> None:
    run(connection, _SCRIPT)
    ((project,),) = connection.execute("SELECT token FROM commits ORDER BY id LIMIT 1").fetchall()
    setting = connection.execute("SELECT value FROM settings WHERE key = 'hand-out'").fetchall()
    records = _of_hand_out(connection, json.loads(setting[0][0])) if setting else []
    starts = "SELECT question, made_at, author, min(id) FROM steps GROUP BY question"
    for question, made_at, author, _ in connection.execute(starts).fetchall():
        # Copies number their later questions alike. A hand-out knows only that number, so it is an id too.
        records += [(question, None, _uid(project, question, *more)) for more in ((made_at, author), ())]
    # The same goes for classes, which a hand-out knows by their number and their name at the time.
    names = (
        "SELECT question, class, name FROM class_edits JOIN steps ON step = steps.id ORDER BY class_edits.id"
    )
    records += [
        (question, own, _uid(project, own, name)) for question, own, name in connection.execute(names)
    ]
    connection.executemany("INSERT OR IGNORE INTO identities VALUES (?, ?, ?, NULL)", records)


def _of_hand_out(connection: sqlite3.Connection, old: dict[str, object]) -> list[tuple[int, int | None, str]]:
    """Return the ids that the lead's project gives its question and classes, and drop their numbers."""
    project, class_ids = old["project"], old["class_ids"]
    if not isinstance(class_ids, dict):
        raise TypeError("a hand-out's classes are not named")
    kept = {key: old[key] for key in ("sender", "recipient", "project", "rows", "rubric")}
    connection.execute("UPDATE settings SET value = ? WHERE key = 'hand-out'", [json.dumps(kept)])
    classes = [(1, own, _uid(project, own, name)) for name, own in class_ids.items()]
    return [(1, None, _uid(project, old["question"])), *classes]


def _uid(*parts: object) -> str:
    return f"gz{hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]}"
