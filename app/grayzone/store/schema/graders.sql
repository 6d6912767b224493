-- Whatever gives an opinion on rows without a person.
CREATE TABLE graders (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL UNIQUE,  -- exported as gz_score_<name> or gz_verdict_<name>
    kind      TEXT NOT NULL,         -- llm, column, probe, baseline, imported, or notes for an LLM that takes notes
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
    last_audit INTEGER NOT NULL DEFAULT 0,  -- the newest audit that had been drawn by then, or 0
    parts     INTEGER NOT NULL DEFAULT 0,  -- in how many a long transcript was read
    sureness  TEXT NOT NULL DEFAULT ''  -- JSON: under a question of tags, the grader's confidence for each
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
