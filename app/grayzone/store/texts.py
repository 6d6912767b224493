"""The distinct response texts, which stay in the file: a million of them would take gigabytes."""

import json
from collections.abc import Iterator, Sequence
from typing import overload

from grayzone.arrays import Ints
from grayzone.store.database import Database

# A label waits for the page that another thread is reading, and whole texts make long pages.
PAGE_TEXTS = 500


class Texts(Sequence[str]):
    """Texts by their numbers in the file. A slice is another such sequence, and reads nothing."""

    def __init__(self, database: Database, points: range | Ints) -> None:
        self._database, self._points = database, points

    def __len__(self) -> int:
        return len(self._points)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Texts": ...
    def __getitem__(self, index: int | slice) -> "str | Texts":
        if isinstance(index, slice):
            return Texts(self._database, self._points[index])
        point = int(self._points[index])
        with self._database.reading_content():
            return str(self._database.query("SELECT text FROM points WHERE id = ?", point)[0][0])

    def __iter__(self) -> Iterator[str]:
        sql = "SELECT text FROM json_each(?) JOIN points ON points.id = value ORDER BY key"
        for start in range(0, len(self), PAGE_TEXTS):
            page = json.dumps(list(map(int, self._points[start : start + PAGE_TEXTS])))
            yield from (text for (text,) in self._database.query(sql, page))
