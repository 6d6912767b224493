"""The step from format 1 to format 2."""

import sqlite3

from grayzone.store.migrations.script import run

_SCRIPT = """
CREATE TABLE commits (id INTEGER PRIMARY KEY, token INTEGER NOT NULL);
INSERT INTO commits VALUES (NULL, random());
CREATE TABLE guidance_edits (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL REFERENCES steps, text TEXT NOT NULL
);
CREATE TABLE example_edits (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL REFERENCES steps, row INTEGER REFERENCES responses,
    class INTEGER, content TEXT
);
CREATE TABLE saved_queries (name TEXT PRIMARY KEY, query TEXT NOT NULL);
ALTER TABLE questions ADD COLUMN reference TEXT;
CREATE TABLE rubrics (
    id INTEGER PRIMARY KEY, question INTEGER NOT NULL REFERENCES questions,
    author TEXT NOT NULL, made_at TEXT NOT NULL, content TEXT NOT NULL
);
CREATE TABLE citations (
    question INTEGER NOT NULL REFERENCES questions, row INTEGER NOT NULL REFERENCES responses,
    turn INTEGER NOT NULL, text TEXT NOT NULL, author TEXT NOT NULL, step INTEGER NOT NULL,
    PRIMARY KEY (question, row, author, step)
);
ALTER TABLE audits ADD COLUMN scope BLOB;
CREATE TABLE confirmations (step INTEGER PRIMARY KEY REFERENCES steps);
ALTER TABLE graders ADD COLUMN shared INTEGER NOT NULL DEFAULT 1;
CREATE TABLE question_graders (
    question INTEGER NOT NULL REFERENCES questions,
    grader INTEGER NOT NULL REFERENCES graders ON DELETE CASCADE,
    informs INTEGER NOT NULL, PRIMARY KEY (question, grader)
);
ALTER TABLE scores ADD COLUMN verdict TEXT NOT NULL DEFAULT '';
ALTER TABLE scores ADD COLUMN reasoning TEXT NOT NULL DEFAULT '';
ALTER TABLE scores ADD COLUMN last_audit INTEGER NOT NULL DEFAULT 0;

ALTER TABLE steps ADD COLUMN shared INTEGER NOT NULL DEFAULT 0;
UPDATE steps SET shared = 1;

-- Format 1 kept colleagues' answers apart, and copied a label when it was adopted or its class removed.
-- The copies go, but for those that cleared a row. The kinds are 1 for carried, 2 for returned, and 3 for
-- settled: in format 1, a label given after somebody else's replaced it.
ALTER TABLE labels RENAME TO old_labels;
-- A colleague's answer never replaced a row's label, nor outvoted it. Where it now would, the label is
-- given again after it, as a settlement.
CREATE INDEX old_labels_by_row ON old_labels (row);
CREATE INDEX colleague_labels_by_row ON colleague_labels (row);
CREATE TEMP TABLE restated AS
    SELECT sent.step, kept.row, kept.class, kept.labeler, kept.given_at, kept.source
    FROM colleague_labels AS sent JOIN steps AS import ON sent.step = import.id
    JOIN old_labels AS kept ON kept.id = (
        SELECT max(old_labels.id) FROM old_labels JOIN steps ON step = steps.id
        WHERE row = sent.row AND step <= sent.step AND question = import.question AND state != 'dropped'
    )
    WHERE kept.class IS NOT NULL
        AND CASE kept.source WHEN 'hand' THEN kept.labeler = sent.labeler ELSE kept.class != sent.class END
        -- Nor did an answer that was sent again reopen what had been settled.
        OR kept.class != sent.class AND (sent.labeler, sent.class) = (
            SELECT labeler, class FROM colleague_labels JOIN steps ON step = steps.id
            WHERE row = sent.row AND labeler = sent.labeler AND step < kept.step AND state != 'dropped'
            ORDER BY colleague_labels.id DESC LIMIT 1
        );
CREATE TABLE labels (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL REFERENCES steps, row INTEGER NOT NULL REFERENCES responses,
    class INTEGER, source TEXT NOT NULL, labeler TEXT NOT NULL, given_at TEXT NOT NULL,
    kind INTEGER NOT NULL, seen INTEGER, bits BLOB
);
INSERT INTO labels (step, row, class, source, labeler, given_at, kind)
    SELECT step, row, class, source, labeler, given_at, kind FROM (
        SELECT id, step, row, class, labeler, given_at, 1 AS kind,
            CASE WHEN step IN (SELECT step FROM class_edits WHERE deleted) THEN 'bulk' ELSE source END
                AS source
        FROM old_labels WHERE step NOT IN (SELECT step FROM colleague_labels)
            AND step NOT IN (SELECT step FROM class_edits WHERE heir IS NOT NULL)
            AND (step NOT IN (SELECT step FROM bulk_steps) OR id IN (SELECT entry FROM bulk_steps))
        UNION ALL
        SELECT colleague_labels.id, step, row, class, labeler, made_at, 2, 'imported'
        FROM colleague_labels JOIN steps ON step = steps.id
        UNION ALL
        SELECT 1e18, step, row, class, labeler, given_at, 3, source FROM restated
    ) ORDER BY step, id;
DROP TABLE restated;
UPDATE labels SET kind = 3 WHERE source = 'hand' AND class IS NOT NULL AND id IN (
    SELECT id FROM (
        SELECT labels.id, min(labeler) OVER so_far != max(labeler) OVER so_far AS follows_another
        FROM labels JOIN steps ON step = steps.id WHERE source != 'bulk'
            AND row IN (SELECT row FROM labels WHERE source = 'hand')
        WINDOW so_far AS (PARTITION BY question, row ORDER BY labels.id)
    ) WHERE follows_another
);
DROP TABLE old_labels;
CREATE INDEX labels_by_step ON labels (step);
UPDATE labels SET (row, bits) = (SELECT first, bits FROM bulk_steps WHERE step = labels.step)
    WHERE step IN (SELECT step FROM bulk_steps);
DROP TABLE bulk_steps;
ALTER TABLE notes RENAME TO old_notes;
CREATE TABLE notes (
    question INTEGER NOT NULL REFERENCES questions, row INTEGER NOT NULL REFERENCES responses,
    text TEXT NOT NULL, author TEXT NOT NULL, step INTEGER NOT NULL, PRIMARY KEY (question, row, author, step)
);
INSERT INTO notes SELECT question, row, text, author, 0 FROM old_notes;
INSERT OR REPLACE INTO notes SELECT question, row, note, labeler, step
    FROM colleague_labels JOIN steps ON step = steps.id WHERE note != '';
DROP TABLE old_notes;
DROP TABLE colleague_labels;

-- Format 1 kept the columns that were added as graders in a setting.
INSERT OR IGNORE INTO graders (name, kind, model, condition, details)
    SELECT listed.value, 'column', '', '', json_object('column', listed.value)
    FROM json_each(coalesce((SELECT value FROM settings WHERE key = 'score columns'), '[]')) AS listed;
DELETE FROM settings WHERE key = 'score columns'
"""


def migrate(connection: sqlite3.Connection) -> None:
    _pack_bulk_steps(connection)
    run(connection, _SCRIPT)


def _pack_bulk_steps(connection: sqlite3.Connection) -> None:
    """Keep one entry of each bulk edit, with bits for all its rows. Format 1 had an entry for each."""
    import numpy as np  # The start screen imports this module, and must not wait for NumPy.

    connection.execute("CREATE TEMP TABLE bulk_steps (step INTEGER PRIMARY KEY, entry, first, bits)")
    alike = connection.execute(
        "SELECT step, min(id), group_concat(row) FROM labels "
        "WHERE step NOT IN (SELECT step FROM colleague_labels) GROUP BY step "
        "HAVING sum(source = 'bulk' AND class IS NOT NULL AND typeof(row) = 'integer') = count(*) "
        "AND min(class) = max(class) AND min(labeler) = max(labeler) "
        "AND min(row) >= 0 AND max(row) <= (SELECT max(row) FROM responses)"
    )
    for step, entry, listed in alike:
        rows = np.fromstring(listed, dtype=np.int64, sep=",")
        bits = np.packbits(np.bincount(rows - rows.min()) > 0).tobytes()
        connection.execute("INSERT INTO bulk_steps VALUES (?, ?, ?, ?)", (step, entry, int(rows.min()), bits))
