-- An answer to a question of tags. A label's class is the id of one of these, which no class shares.
CREATE TABLE tag_sets (
    id       INTEGER PRIMARY KEY,
    question INTEGER NOT NULL REFERENCES questions,
    yes      TEXT NOT NULL,  -- JSON list of class ids
    no       TEXT NOT NULL,  -- the same. A tag in neither list is unread
    UNIQUE (question, yes, no)
);
