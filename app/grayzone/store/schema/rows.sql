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
    remarks         TEXT NOT NULL,  -- JSON list: what the reader passed over or filled in
    pair_columns    TEXT            -- JSON: a `PairColumns` of store/source_files.py, if the rows are pairs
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

-- Each file or DataFrame that was read. Its rows reach to the next one's. An export may fill several `files`.
CREATE TABLE imports (
    first_row   INTEGER PRIMARY KEY REFERENCES responses,
    addition    INTEGER NOT NULL,  -- the first row of all the files that were added together with it
    name        TEXT NOT NULL,
    sha256      TEXT,              -- of the file as it lay on disk. Null for a DataFrame, or if unknown
    imported_at TEXT,              -- ISO 8601, UTC. Null if unknown
    reading     TEXT,              -- JSON: a `FileReading` of sources/choices.py. Null if it sets no example
    brought     TEXT NOT NULL      -- JSON, on an addition's first file: new classes, and a replaced reference
);
