-- Each column that `add_columns` filled, once for each time that it did.
CREATE TABLE joins (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    path BLOB            -- where it was read, so that no export overwrites it. Null for a DataFrame
);

-- These cells take the place of any that the row's own file had in that column.
CREATE TABLE joined_cells (
    row  INTEGER NOT NULL REFERENCES responses,
    name TEXT NOT NULL,
    cell TEXT NOT NULL,
    PRIMARY KEY (row, name)
) WITHOUT ROWID;
