"""Bounds on what is read, far above real use, so that a runaway file is refused before memory runs out."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path

from grayzone.errors import GrayzoneError

MOST_BYTES = 8 * 2**30
MOST_COLUMNS = 16_384
MOST_CELLS = 200_000_000
MOST_DEPTH = 100

# Even logs that repeat themselves shrink far less. A small file may shrink as it likes.
_MOST_RATIO = 500
_ALWAYS_UNPACKED = 256 * 2**20


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise GrayzoneError(f"{path} holds more than the limit of {MOST_BYTES >> 30} GiB. Split it.")


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise GrayzoneError(f"{path} has more than the limit of {MOST_COLUMNS:,} columns.")
    if rows * columns > MOST_CELLS:
        raise GrayzoneError(f"{path} has more than the limit of {MOST_CELLS:,} cells. Split it.")


def too_deep(path: Path) -> GrayzoneError:
    return GrayzoneError(f"{path} is nested too deeply to read: the limit is {MOST_DEPTH} levels.")


def gunzip(path: Path, content: bytes) -> bytes:
    # Piece by piece, since the size that gzip declares wraps at 4 GiB and counts only the last member.
    packed, unpacked = io.BytesIO(content), io.BytesIO()
    try:
        with gzip.open(packed) as file:
            while piece := file.read(2**22):
                _check_unpacked(path, packed.tell(), unpacked.tell() + len(piece))
                unpacked.write(piece)
    except (OSError, EOFError, zlib.error) as error:
        raise GrayzoneError(f"{path} is not a whole gzip file: {error}.") from error
    return unpacked.getvalue()


def open_zip(path: Path, content: bytes) -> zipfile.ZipFile:
    """The declared sizes can be trusted, since no member is read past its own."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    _check_unpacked(path, len(content), sum(member.file_size for member in archive.infolist()))
    return archive


def _check_unpacked(path: Path, packed: int, unpacked: int) -> None:
    check_size(path, unpacked)
    if unpacked > max(_ALWAYS_UNPACKED, _MOST_RATIO * packed):
        raise GrayzoneError(f"{path} unpacks to more than the limit of {_MOST_RATIO} times its size.")
