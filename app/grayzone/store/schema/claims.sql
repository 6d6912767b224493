-- Work that a running program has taken on, so that no other pays for it too.
CREATE TABLE claims (
    work    TEXT PRIMARY KEY,
    holder  TEXT NOT NULL,     -- random, for one run
    machine TEXT NOT NULL,     -- a digest of the host's name
    process INTEGER NOT NULL,
    beats   INTEGER NOT NULL   -- grows while the run lives
);
