-- A question's kind, as it is written before the title. With no edit in force, it has classes.
CREATE TABLE kind_edits (
    step INTEGER PRIMARY KEY REFERENCES steps,
    kind TEXT NOT NULL
);
