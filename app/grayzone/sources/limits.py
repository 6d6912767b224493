"""Bounds on what is read, far above real use, so that a runaway file is refused before memory runs out."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.memory import check_memory, memory_errors

MOST_BYTES = 8 * 2**30
MOST_COLUMNS = 16_384
MOST_CELLS = 200_000_000
MOST_DEPTH = 100
MOST_FILES = 100_000

# Even repetitive logs compress far less than this. Small files are exempt.
_MOST_RATIO = 500
_ALWAYS_UNPACKED = 256 * 2**20

# What an import takes beside the text itself: lists of cells, their copies, and the JSON that is stored.
_BYTES_PER_CELL, _BYTES_PER_ROW = 20, 400
_CELLS_PER_CHECK = 100_000

_Row = TypeVar("_Row")


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise GrayzoneError(f"{path} holds more than the limit of {MOST_BYTES >> 30} GiB. Split it.")


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise GrayzoneError(f"{path} has more than the limit of {MOST_COLUMNS:,} columns.")
    if rows * columns > MOST_CELLS:
        raise GrayzoneError(f"{path} has more than the limit of {MOST_CELLS:,} cells. Split it.")


def table_bytes(rows: int, columns: int) -> int:
    """Return about how much memory importing a table takes, beside its text."""
    return rows * (_BYTES_PER_ROW + columns * _BYTES_PER_CELL)


def check_table(path: Path, rows: int, columns: int, text_bytes: int = 0) -> None:
    """Refuse a table of this size, before it is built, if it is past a limit or would not fit in memory."""
    check_shape(path, rows, columns)
    check_memory(path, table_bytes(rows, columns) + text_bytes)


def watch_memory(path: Path, rows: Iterable[_Row], cells_in: Callable[[_Row], int]) -> Iterator[_Row]:
    """Yield `rows`, and refuse the file once memory is nearly used up."""
    cells = 0
    for row in rows:
        cells += 1 + cells_in(row)
        if cells > _CELLS_PER_CHECK:
            check_memory(path, 0)
            cells = 0
        yield row


def too_deep(path: Path) -> GrayzoneError:
    return GrayzoneError(f"{path} is nested too deeply to read: the limit is {MOST_DEPTH} levels.")


@contextmanager
def reading_errors(path: Path) -> Iterator[None]:
    """Report a file that cannot be opened, does not fit in memory or is nested too deeply."""
    try:
        with file_errors(f"read {path}"), memory_errors(path):
            yield
    except RecursionError as error:
        raise too_deep(path) from error


def gunzip(path: Path, content: bytes) -> bytes:
    """Unpack gzip, stopping as soon as the result is past a limit."""
    # Piece by piece, since the size that gzip declares wraps at 4 GiB and counts only the last member.
    packed, unpacked = io.BytesIO(content), io.BytesIO()
    try:
        with gzip.open(packed) as file:
            while piece := file.read(2**22):
                _check_unpacked(path, packed.tell(), unpacked.tell() + len(piece))
                # Reading what is unpacked takes two more copies of it.
                check_memory(path, 2 * unpacked.tell())
                unpacked.write(piece)
    except (OSError, EOFError, zlib.error) as error:
        raise GrayzoneError(f"{path} is not a whole gzip file: {error}.") from error
    return unpacked.getvalue()


def open_zip(path: Path, content: bytes) -> zipfile.ZipFile:
    """Open a zip archive whose declared sizes are within the limits. No member is read past its own."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    _check_unpacked(path, len(content), sum(member.file_size for member in archive.infolist()))
    return archive


def _check_unpacked(path: Path, packed: int, unpacked: int) -> None:
    check_size(path, unpacked)
    check_ratio(path, packed, unpacked)


def check_ratio(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(_ALWAYS_UNPACKED, _MOST_RATIO * packed):
        raise GrayzoneError(f"{path} unpacks to more than the limit of {_MOST_RATIO} times its size.")
