"""Reading whole columns out of the cells that each row stores as one JSON list."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import zip_longest
from typing import Any

from grayzone.arrays import Ints
from grayzone.store.database import Database
from grayzone.store.source_files import SourceFile
from grayzone.store.texts import Texts, pages

_MOST_CELLS_SHARED = 50_000


def decoded(stored: Sequence[str]) -> list[Any]:
    """Return the value of each row's JSON. One call a page is several times faster than one a row."""
    values: list[Any] = json.loads(f"[{','.join(stored)}]")
    if len(values) != len(stored):
        raise ValueError("a row's cells are not one value")
    return values


class InputCells:
    """The cells of the input files. All are read when the first column is asked for, and then kept."""

    def __init__(
        self,
        database: Database,
        files: Mapping[int, SourceFile],
        file_of_row: Ints,
        text_of_row: Ints,
        texts: Texts,
    ) -> None:
        self._database, self._files, self._texts = database, files, texts
        self._file_of_row, self._text_of_row = file_of_row, text_of_row

    def column(self, name_in_file: Mapping[int, str | None]) -> list[str]:
        """Return each row's cell in the column that is named for its file, or "" if none is."""
        positions = {
            key: self._files[key].columns.index(name)
            for key, name in name_in_file.items()
            if name is not None
        }
        if not positions:
            return [""] * len(self._file_of_row)
        gathered, texts = [], cache(lambda: list(self._texts))
        for row, file in enumerate(self._file_of_row.tolist()):
            cell = self._by_position[positions[file]][row] if file in positions else ""
            # The response's own cell is stored as null, since its text is kept apart.
            gathered.append(texts()[self._text_of_row[row]] if cell is None else cell)
        return gathered

    @cached_property
    def _by_position(self) -> list[list[str | None]]:
        """The cells by position, then by row. A list for each row would burden the garbage collector."""
        width = max((len(file.columns) for file in self._files.values()), default=0)
        by_position: list[list[str | None]] = [[] for _ in range(width)]
        # Equal cells share one string, until a column proves to have few repeats.
        shared: list[dict[str | None, str | None]] = [{} for _ in range(width)]
        sql = "SELECT cells FROM responses WHERE row >= ? AND row < ? ORDER BY row"
        with self._database.reading_content():
            for page in pages(len(self._file_of_row)):
                rows = decoded([cells for (cells,) in self._database.query(sql, *page)])
                found = list(zip_longest(*rows, fillvalue=""))
                for position, (cells, known) in enumerate(zip(by_position, shared, strict=True)):
                    own = found[position] if position < len(found) else [""] * len(rows)
                    cells.extend(map(known.setdefault, own, own) if len(known) < _MOST_CELLS_SHARED else own)
        return by_position
