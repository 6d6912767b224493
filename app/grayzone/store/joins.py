"""The cells that were joined to rows after their import. They lie over the files' own, which stay."""

import os
from collections.abc import Mapping
from pathlib import Path

from grayzone.store.database import PAGE_ROWS, Database
from grayzone.store.source_files import stored_path
from grayzone.store.texts import pages

# For a query on `responses`: the row's joined cells, as a JSON object.
JOINED_CELLS = "(SELECT json_group_object(name, cell) FROM joined_cells WHERE row = responses.row)"


class Joins:
    """The joins that the file had when this was made: the `columns` that they filled, and their `paths`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        found = database.query("SELECT id, name, path FROM joins ORDER BY id")
        self._last = found[-1][0] if found else 0
        self.columns: list[str] = list(dict.fromkeys(name for _, name, _ in found))
        self.paths = {stored_path(path) for *_, path in found if path}

    @property
    def outgrown(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM joins WHERE id > ?", self._last))

    def laid_over(self, name: str, cells: list[str]) -> list[str]:
        """Put a column's joined cells into `cells`, which has one for each row, and return it."""
        sql = "SELECT row, cell FROM joined_cells WHERE row >= ? AND row < ? AND name = ?"
        for start, stop in pages(len(cells), PAGE_ROWS) if name in self.columns else ():
            for row, cell in self._database.query(sql, start, stop, name):
                cells[row] = cell
        return cells


def join_cells(database: Database, name: str, cells: Mapping[int, str], path: Path | None) -> None:
    with database.transaction():
        database.execute("INSERT INTO joins VALUES (NULL, ?, ?)", name, path and os.fsencode(path))
        records = ((row, name, cell) for row, cell in cells.items())
        database.execute_many("INSERT OR REPLACE INTO joined_cells VALUES (?, ?, ?)", records)
