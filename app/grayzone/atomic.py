"""Writing a file so that its final name never holds half of it."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors


def is_write_protected(path: Path) -> bool:
    """Whether `path` is an existing file that should not be changed."""
    # Root passes `os.access` whatever the mode says.
    return path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def takes_new_files(folder: Path) -> bool:
    """Found by trying, since on Windows neither the mode nor `os.access` tells."""
    if os.name == "posix" and not folder.stat().st_mode & 0o222:
        return False
    try:
        (trial := _scratch_in(folder)).touch(exist_ok=False)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS)
    trial.unlink()
    return True


def _scratch_in(folder: Path) -> Path:
    return folder / f".grayzone-{secrets.token_hex(4)}.part"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded.

    A file that is replaced keeps its mode, and a write-protected one is refused.
    """
    with file_errors(f"write {path}"):
        # A rename needs only the folder's permission, so the system would not refuse it.
        if is_write_protected(path):
            raise GrayzoneError(f"Cannot write {path}: it is write-protected. Choose another name.")
        path = Path(os.path.realpath(path))
        mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else None
        scratch = _scratch_in(path.parent)
        # The old file may be private, so its replacement is too until it is whole.
        scratch.touch(0o666 if mode is None else 0o600, exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if mode is not None:
                scratch.chmod(mode)
            scratch.replace(path)
            _sync_folder(path.parent)
        finally:
            scratch.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Flush the folder to disk, where the system allows it, so that the rename survives a power cut."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
