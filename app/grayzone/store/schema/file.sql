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

CREATE TABLE saved_queries (
    name  TEXT PRIMARY KEY,
    query TEXT NOT NULL
);

-- Whatever can be computed again. Deleting from here loses nothing.
CREATE TABLE cache (
    name   TEXT NOT NULL,
    recipe TEXT NOT NULL,  -- what it was computed from, and how
    part   INTEGER NOT NULL,
    npy    BLOB NOT NULL,  -- NumPy's .npy format, never with pickle
    PRIMARY KEY (name, recipe, part)
);
