"""Records what each step's labels were given under, and makes every step its author's alone."""

import json
import sqlite3
from bisect import bisect_right

from grayzone.store.migrations.script import run

_SCRIPT = """
CREATE TABLE meanings (id INTEGER PRIMARY KEY, content TEXT NOT NULL UNIQUE);
ALTER TABLE class_edits ADD COLUMN stands_in INTEGER NOT NULL DEFAULT 0;

-- Other tables refer to the steps, so they are rebuilt under their own name, with the checks put off.
PRAGMA defer_foreign_keys = ON;
CREATE TEMP TABLE old_steps AS SELECT * FROM steps;
DROP TABLE steps;
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, question INTEGER NOT NULL REFERENCES questions,
    summary TEXT NOT NULL, author TEXT NOT NULL, made_at TEXT NOT NULL, state TEXT NOT NULL,
    meaning INTEGER REFERENCES meanings
);
INSERT INTO steps SELECT id, question, summary, author, made_at, state, NULL FROM old_steps;
DROP TABLE old_steps;
CREATE INDEX steps_by_question ON steps (question, state);

CREATE TEMP TABLE readings AS SELECT step, min(coalesce(seen, step)) AS seen FROM labels GROUP BY step;
INSERT INTO readings SELECT step, step FROM confirmations;
ALTER TABLE labels RENAME TO old_labels;
CREATE TABLE labels (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL REFERENCES steps, row INTEGER NOT NULL REFERENCES responses,
    class INTEGER, source TEXT NOT NULL, labeler TEXT NOT NULL, given_at TEXT NOT NULL,
    kind INTEGER NOT NULL, bits BLOB
);
INSERT INTO labels SELECT id, step, row, class, source, labeler, given_at, kind, bits FROM old_labels;
DROP TABLE old_labels;
CREATE INDEX labels_by_step ON labels (step)
"""

_STEPS = "FROM {} JOIN steps ON step = steps.id WHERE question = ? AND state != 'dropped'"


def migrate(connection: sqlite3.Connection) -> None:
    run(connection, _SCRIPT)
    for question, reference in connection.execute("SELECT id, reference FROM questions").fetchall():
        _record_meanings(connection, question, reference)
    connection.execute("DROP TABLE readings")


def _record_meanings(connection: sqlite3.Connection, question: int, reference: str | None) -> None:
    """Replay the rubric's edits. Those made before the first audit are taken to hold for earlier labels."""

    def select(columns: str, table: str, more: str = "") -> list[tuple]:  # type: ignore[type-arg]
        return connection.execute(f"SELECT {columns} {_STEPS.format(table)} {more}", [question]).fetchall()

    in_force = "AND state != 'undone' ORDER BY step"
    classes = select("step, class, definition", "class_edits", f"{in_force}, class_edits.id")
    guidances = select("step, text", "guidance_edits", in_force)
    audited = "SELECT value FROM audits JOIN rounds ON audit = audits.id, json_each(rows) WHERE question = ?1"
    ((first_audited,),) = select(
        "min(seen)", "labels JOIN readings USING (step)", f"AND source != 'bulk' AND row IN ({audited})"
    )
    edits = sorted({edit[0] for edit in (*classes, *guidances)})
    worded = first_audited or max(edits, default=0)
    known: dict[int, int] = {}
    for step, seen in select("step, seen", "readings"):
        if (stage := bisect_right(edits, seen)) not in known:
            present = {own for at, own, _ in classes if at <= seen}
            definitions = {
                own: text for at, own, text in classes if own in present and at <= max(seen, worded)
            }
            guidance = ["", *(text for at, text in guidances if at <= max(seen, worded))][-1]
            content = json.dumps([sorted(definitions.items()), guidance, reference])
            connection.execute("INSERT OR IGNORE INTO meanings VALUES (NULL, ?)", [content])
            ((known[stage],),) = connection.execute("SELECT id FROM meanings WHERE content = ?", [content])
        connection.execute("UPDATE steps SET meaning = ? WHERE id = ?", [known[stage], step])
