"""The distinct response texts, which stay in the file: a million of them would take gigabytes."""

import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import overload

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.store.cache import ArrayCache
from grayzone.store.database import Database

# A label waits for the page that another thread is reading, and whole texts make long pages.
PAGE_TEXTS = 500
_CHECKSUMS, _FEWEST_CHECKSUMS_KEPT = ("text checksums", "crc32"), 10_000


def pages(total: int, size: int = PAGE_TEXTS) -> Iterator[tuple[int, int]]:
    """Yield the start and stop of each page of a long read."""
    return ((start, min(start + size, total)) for start in range(0, total, size))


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
        for start, stop in pages(len(self)):
            page = json.dumps(list(map(int, self._points[start:stop])))
            yield from (text for (text,) in self._database.query(sql, page))


def numbers_of_texts(database: Database, wanted: Collection[str]) -> dict[str, int]:
    """Return the numbers of those texts that the file has.

    A large project keeps a checksum of each text, so that only the likely ones are read.
    """
    cache, count = ArrayCache(database), database.value("SELECT coalesce(max(id) + 1, 0) FROM points")
    sums = cache.load(*_CHECKSUMS)
    if sums is None or sums.dtype != np.uint32 or sums.ndim != 1 or len(sums) > count:
        sums = _checksums([])
    added = _checksums(Texts(database, range(len(sums), count)))
    with suppress(GrayzoneError):
        if len(added) and count >= _FEWEST_CHECKSUMS_KEPT:
            cache.store(*_CHECKSUMS, added, len(sums))
    likely = np.flatnonzero(np.isin(np.append(sums, added), _checksums(wanted if count else [])))
    found = zip(Texts(database, likely), likely.tolist(), strict=True)
    return {text: number for text, number in found if text in wanted}


def _checksums(texts: Iterable[str]) -> Ints:
    return np.fromiter((zlib.crc32(text.encode(errors="replace")) for text in texts), np.uint32)
