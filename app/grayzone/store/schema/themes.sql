-- Themes that an analyst has edited. Until then they are computed from the notes, and none is stored.
CREATE TABLE themes (
    source     TEXT NOT NULL,  -- whose texts they group: the notes, a column or a grader
    position   INTEGER NOT NULL,
    name       TEXT NOT NULL,  -- empty for the notes that were dropped
    definition TEXT NOT NULL,
    PRIMARY KEY (source, position)
);

CREATE TABLE theme_notes (
    source TEXT NOT NULL,
    row    INTEGER NOT NULL REFERENCES responses,
    writer TEXT NOT NULL,     -- which of the row's notes it is
    digest INTEGER,           -- of the text that was placed; NULL if it was moved by hand
    theme  INTEGER NOT NULL,  -- a position in themes
    PRIMARY KEY (source, row, writer)
) WITHOUT ROWID;
