-- Format version 2. A change here needs its twin in migrations.py: see docs/architecture.md.

CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- A random number for each transaction that changed the file. A program that no longer finds the last one
-- that it saw knows that another file has been put in this one's place.
CREATE TABLE commits (
    id    INTEGER PRIMARY KEY,
    token INTEGER NOT NULL
);

CREATE TABLE files (
    id              INTEGER PRIMARY KEY,
    name            TEXT NOT NULL,  -- exported as gz_file
    path            BLOB NOT NULL,  -- where it was read, so that no export overwrites it
    columns         TEXT NOT NULL,  -- JSON list of names
    response_column TEXT NOT NULL,
    prompt_column   TEXT,
    id_column       TEXT,
    system_column   TEXT,
    history_column  TEXT,           -- its cells are JSON lists of earlier turns, each with role and content
    remarks         TEXT NOT NULL   -- JSON list: what the reader passed over or filled in
);

-- Each distinct response text, numbered from 0 in order of first occurrence.
CREATE TABLE points (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE responses (
    row   INTEGER PRIMARY KEY,  -- from 0, in import order
    file  INTEGER NOT NULL REFERENCES files,
    point INTEGER NOT NULL REFERENCES points,
    cells TEXT NOT NULL         -- JSON list in the order of files.columns; null stands for the point's text
);

CREATE TABLE questions (
    id        INTEGER PRIMARY KEY,
    title     TEXT NOT NULL UNIQUE,
    reference TEXT  -- the column that responses are checked against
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
    shared   INTEGER NOT NULL DEFAULT 0  -- anyone may undo it, as in format 1. Else only its author may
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
    heir       INTEGER            -- the class that a deleted one was merged into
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
    kind     INTEGER NOT NULL,  -- a value of `Kind`, in store/tally.py
    seen     INTEGER,        -- for an answer to a hand-out, the newest step when that was made
    bits     BLOB            -- a bulk edit is one entry: bit N is set if it labels row `row` + N
);
CREATE INDEX labels_by_step ON labels (step);

CREATE TABLE audits (
    id       INTEGER PRIMARY KEY,
    question INTEGER NOT NULL REFERENCES questions,
    author   TEXT NOT NULL,
    drawn_at TEXT NOT NULL,
    grouping TEXT,           -- the column over which the sample was spread evenly
    rows     TEXT NOT NULL,  -- JSON list, in the order served
    chances  BLOB NOT NULL,  -- a little-endian float64 for each row that the project then had
    scope    BLOB            -- a bit for each of those rows: whether it was in the subset. Null for all
);

-- Steps that said: the labels given so far hold under all the classes that there now are.
CREATE TABLE confirmations (
    step INTEGER PRIMARY KEY REFERENCES steps
);

CREATE TABLE notes (
    question INTEGER NOT NULL REFERENCES questions,
    row      INTEGER NOT NULL REFERENCES responses,
    text     TEXT NOT NULL,
    author   TEXT NOT NULL,
    step     INTEGER NOT NULL,  -- the import that brought it from a colleague, or 0 if it was written here
    PRIMARY KEY (question, row, author, step)
);

CREATE TABLE citations (
    question INTEGER NOT NULL REFERENCES questions,
    row      INTEGER NOT NULL REFERENCES responses,
    turn     INTEGER NOT NULL,  -- from 1, over the whole transcript
    text     TEXT NOT NULL,     -- empty where the whole turn is cited
    author   TEXT NOT NULL,
    step     INTEGER NOT NULL,  -- as for notes
    PRIMARY KEY (question, row, author, step)
);

CREATE TABLE skips (
    question INTEGER NOT NULL REFERENCES questions,
    row      INTEGER NOT NULL REFERENCES responses,
    PRIMARY KEY (question, row)
);

CREATE TABLE saved_queries (
    name  TEXT PRIMARY KEY,
    query TEXT NOT NULL
);

-- Whatever gives an opinion on rows without a person.
CREATE TABLE graders (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL UNIQUE,  -- exported as gz_score_<name> or gz_verdict_<name>
    kind      TEXT NOT NULL,         -- rubric, column, llm (of deception), probe, baseline or imported
    model     TEXT NOT NULL,
    condition TEXT NOT NULL,
    details   TEXT NOT NULL,         -- JSON object: how an LLM is asked, a column, or what a probe trained on
    shared    INTEGER NOT NULL DEFAULT 1  -- whether it shows under every question
);

-- The graders that belong to a question, and the shared ones that it has been told to use or not.
CREATE TABLE question_graders (
    question INTEGER NOT NULL REFERENCES questions,
    grader   INTEGER NOT NULL REFERENCES graders ON DELETE CASCADE,
    informs  INTEGER NOT NULL,  -- whether the model uses its opinions
    PRIMARY KEY (question, grader)
);

-- Every attempt at a score or a verdict. A row's last one counts.
CREATE TABLE scores (
    id        INTEGER PRIMARY KEY,
    grader    INTEGER NOT NULL REFERENCES graders ON DELETE CASCADE,
    row       INTEGER NOT NULL REFERENCES responses,
    score     REAL,           -- null where it is missing; beside a verdict, the grader's confidence
    problem   TEXT NOT NULL,  -- why it is missing
    request   TEXT NOT NULL,  -- JSON: the model, messages and options as sent; never a key
    answer    TEXT NOT NULL,
    scored_at TEXT NOT NULL,
    verdict   TEXT NOT NULL DEFAULT '',
    reasoning TEXT NOT NULL DEFAULT '',
    last_audit INTEGER NOT NULL DEFAULT 0  -- the newest audit that had been drawn by then, or 0
);
CREATE INDEX scores_by_grader ON scores (grader, row);

-- Jobs handed to a Batch API and not yet collected.
CREATE TABLE batches (
    id        INTEGER PRIMARY KEY,
    grader    INTEGER NOT NULL REFERENCES graders ON DELETE CASCADE,
    base_url  TEXT NOT NULL,
    remote_id TEXT NOT NULL,
    rows      TEXT NOT NULL,  -- JSON list
    options   TEXT NOT NULL   -- JSON: what was sent beside each row's messages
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

-- Whatever can be computed again. Deleting from here loses nothing.
CREATE TABLE cache (
    name   TEXT NOT NULL,
    recipe TEXT NOT NULL,  -- what it was computed from, and how
    part   INTEGER NOT NULL,
    npy    BLOB NOT NULL,  -- NumPy's .npy format, never with pickle
    PRIMARY KEY (name, recipe, part)
);
