-- How each column is read. The entry with the highest first_row holds for all rows, and the others are kept
-- for when a file is removed. A column has none while it holds only gaps, or is part of the conversation.
CREATE TABLE readings (
    name      TEXT NOT NULL,
    first_row INTEGER NOT NULL,  -- of the import that decided it
    reading   TEXT NOT NULL,     -- JSON object: the kind, the notation, and the words that are no gaps
    PRIMARY KEY (name, first_row)
);
