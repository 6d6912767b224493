-- The query whose hits a step labeled. Saved queries are written out, since they may change.
CREATE TABLE searches (
    step  INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    query TEXT NOT NULL,
    PRIMARY KEY (step, query)
);
