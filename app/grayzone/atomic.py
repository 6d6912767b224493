"""Writing a file so that its final name never holds half of it."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grayzone.errors import file_errors


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    with file_errors(f"write {path}"):
        path = Path(os.path.realpath(path))
        scratch = path.parent / f".grayzone-{secrets.token_hex(4)}.part"
        # A file that was private stays private.
        scratch.touch(stat.S_IMODE(path.stat().st_mode) | 0o600 if path.is_file() else 0o666, exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
            _sync_folder(path.parent)
        finally:
            scratch.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Make the new name outlast a power cut, on the systems that let a folder be synced."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
