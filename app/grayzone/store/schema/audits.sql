-- How an audit divides the rows. Audits that divide them alike share one.
CREATE TABLE designs (
    id     INTEGER PRIMARY KEY,
    strata BLOB NOT NULL  -- zlib of a little-endian int32 for each row: its group, or -1 outside the audit
);

CREATE TABLE audits (
    id        INTEGER PRIMARY KEY,
    question  INTEGER NOT NULL REFERENCES questions,
    author    TEXT NOT NULL,
    drawn_at  TEXT NOT NULL,
    grouping  TEXT NOT NULL,     -- JSON list of the columns that made its groups
    query     TEXT NOT NULL,     -- what chose its rows, if a query did
    design    INTEGER NOT NULL REFERENCES designs,
    row_count INTEGER NOT NULL,  -- how many rows the project then had
    margin    REAL,              -- at which it is to stop
    is_open   INTEGER NOT NULL   -- whether more rounds are to follow
);

-- See `Round` in stats/weights.py.
CREATE TABLE rounds (
    id       INTEGER PRIMARY KEY,
    audit    INTEGER NOT NULL REFERENCES audits,
    rows     TEXT NOT NULL,  -- JSON list, in the order served
    chances  TEXT NOT NULL,  -- JSON list: those rows' chances
    says     TEXT NOT NULL,  -- JSON list: its weight in each group
    left_out BLOB NOT NULL   -- zlib of a bit for each row: whether it was read or drawn already
);

-- What the model guessed of an audit's rows when its figures were first given.
CREATE TABLE frozen_guesses (
    audit     INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    tags      TEXT NOT NULL,     -- JSON list of the tags that the guesses are about, if any
    reached   INTEGER NOT NULL,  -- how many of its rows had been worked through
    last_step INTEGER NOT NULL,  -- the newest that gave labels, which tells the rubric
    row_count INTEGER NOT NULL,  -- rows from this one on have been removed
    classes   TEXT NOT NULL,     -- JSON list of ids
    rows      BLOB NOT NULL,     -- zlib of a bit for each row
    guesses   BLOB NOT NULL,     -- a little-endian float64 for each of those rows and each class
    UNIQUE (audit, tags)
);
