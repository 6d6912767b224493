CREATE TABLE questions (
    id        INTEGER PRIMARY KEY,
    title     TEXT NOT NULL UNIQUE,
    reference TEXT  -- the column that responses are checked against
);

-- The ids of questions and classes, which are unique across projects. The first of each is the one sent out.
CREATE TABLE identities (
    question INTEGER NOT NULL REFERENCES questions,
    class    INTEGER,  -- null for the question itself
    uid      TEXT NOT NULL,
    step     INTEGER REFERENCES steps,  -- the import that matched it, if it holds only while that does
    PRIMARY KEY (question, uid)
);

-- What classes meant when labels were given.
CREATE TABLE meanings (
    id      INTEGER PRIMARY KEY,
    content TEXT NOT NULL UNIQUE  -- JSON: each class's id and definition, the guidance, and the reference
);

-- Each rubric that was saved or graded by. A question's versions are numbered from 1 in this order.
CREATE TABLE rubrics (
    id       INTEGER PRIMARY KEY,
    question INTEGER NOT NULL REFERENCES questions,
    author   TEXT NOT NULL,
    made_at  TEXT NOT NULL,
    content  TEXT NOT NULL   -- JSON: title, classes (names and definitions), guidance, reference, any examples
);

-- One undo step. Classes and labels are only ever appended, under a step; the state of a question
-- follows from the entries of its steps in force.
CREATE TABLE steps (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    question INTEGER NOT NULL REFERENCES questions,
    summary  TEXT NOT NULL,
    author   TEXT NOT NULL,
    made_at  TEXT NOT NULL,  -- ISO 8601, UTC
    -- fixed: in force and beyond undo. done: in force. undone: can be redone. dropped: history only.
    state    TEXT NOT NULL,
    meaning  INTEGER REFERENCES meanings,  -- what its labels were given or confirmed under
    annotates INTEGER NOT NULL DEFAULT 0  -- it changes only a note or citations, so no model or figure
);

CREATE INDEX steps_by_question ON steps (question, state);

CREATE TABLE class_edits (
    id         INTEGER PRIMARY KEY,
    step       INTEGER NOT NULL REFERENCES steps,
    class      INTEGER NOT NULL,  -- stays the same through renames; classes are listed in this order
    name       TEXT NOT NULL,
    definition TEXT NOT NULL,
    color      TEXT NOT NULL,
    deleted    INTEGER NOT NULL,
    heir       INTEGER,           -- the class that a deleted one was merged into
    stands_in  INTEGER NOT NULL DEFAULT 0  -- it counts only while no other edit of the class is in force
);

-- The rubric's free text.
CREATE TABLE guidance_edits (
    id   INTEGER PRIMARY KEY,
    step INTEGER NOT NULL REFERENCES steps,
    text TEXT NOT NULL
);

-- The rubric's examples. A row's last edit counts.
CREATE TABLE example_edits (
    id      INTEGER PRIMARY KEY,
    step    INTEGER NOT NULL REFERENCES steps,
    row     INTEGER REFERENCES responses,  -- null in a hand-out, which lacks its examples' rows
    class   INTEGER,                       -- null unpins the row
    content TEXT                           -- JSON: the example as it is shown
);

-- Every labeler's answers. store/tally.py says how they make a row's label.
CREATE TABLE labels (
    id       INTEGER PRIMARY KEY,
    step     INTEGER NOT NULL REFERENCES steps,
    row      INTEGER NOT NULL REFERENCES responses,
    class    INTEGER,        -- null takes the row's label away
    source   TEXT NOT NULL,  -- hand, bulk or imported
    labeler  TEXT NOT NULL,
    given_at TEXT NOT NULL,  -- ISO 8601, UTC
    kind     INTEGER NOT NULL,  -- a value of `AnswerKind`, in store/tally.py
    bits     BLOB            -- a bulk edit is one entry: bit N is set if it labels row `row` + N
);

CREATE INDEX labels_by_step ON labels (step);

-- Whose answers a step took back. Two people may share a name, but never a sender.
CREATE TABLE senders (
    step    INTEGER NOT NULL REFERENCES steps,
    sender  TEXT NOT NULL,  -- one person's work in one project or hand-out, or an export's digest
    labeler TEXT NOT NULL
);

-- Steps that said: the labels given so far hold under the rubric as it now is.
CREATE TABLE confirmations (
    step INTEGER PRIMARY KEY REFERENCES steps
);

-- Every change of a labeler's note on a row. store/annotations.py says which one counts.
CREATE TABLE notes (
    question INTEGER NOT NULL REFERENCES questions,
    row      INTEGER NOT NULL REFERENCES responses,
    text     TEXT NOT NULL,     -- empty where it was cleared
    author   TEXT NOT NULL,
    step     INTEGER NOT NULL,  -- 0 if it is beyond undo, as one that came with its row is
    was_sent INTEGER NOT NULL,  -- by a colleague, and not written here
    PRIMARY KEY (question, row, author, step)
);

-- Every change of a labeler's citations on a row, kept as notes are.
CREATE TABLE citations (
    question INTEGER NOT NULL REFERENCES questions,
    row      INTEGER NOT NULL REFERENCES responses,
    text     TEXT NOT NULL,  -- JSON list of [turn from 1, words or "" for the whole turn], or empty
    author   TEXT NOT NULL,
    step     INTEGER NOT NULL,
    was_sent INTEGER NOT NULL,
    PRIMARY KEY (question, row, author, step)
);

CREATE TABLE skips (
    question INTEGER NOT NULL REFERENCES questions,
    row      INTEGER NOT NULL REFERENCES responses,
    PRIMARY KEY (question, row)
);

-- Debates in words about one response.
CREATE TABLE debates (
    id       INTEGER PRIMARY KEY,
    question INTEGER NOT NULL REFERENCES questions,
    row      INTEGER NOT NULL REFERENCES responses,
    model    TEXT NOT NULL,
    held_at  TEXT NOT NULL,
    sides    TEXT NOT NULL,  -- JSON: the two classes' names, as they then were
    speeches TEXT NOT NULL,  -- JSON list of [speaker, text, LLM]; quotations are checked anew at each showing
    verdict  INTEGER REFERENCES steps  -- the step that gave the label which came of it
);

CREATE INDEX debates_by_row ON debates (question, row);
