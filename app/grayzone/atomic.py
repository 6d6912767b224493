"""Writing a file so that its final name never holds half of it."""

import errno
import os
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors
from grayzone.file_names import is_allowed_on_windows

# A virus scanner or a search index holds a new file for a moment, and Windows then refuses to rename it.
_PAUSES_WHILE_HELD = (0.01, 0.05, 0.15, 0.3, 0.5)


def is_write_protected(path: Path) -> bool:
    """Say whether `path` is an existing file that should not be changed."""
    # Root passes `os.access` whatever the mode says.
    return path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def takes_new_files(folder: Path) -> bool:
    """Say whether a file can be made in the folder, by trying: on Windows no mode or `os.access` tells."""
    if os.name == "posix" and not folder.stat().st_mode & 0o222:
        return False
    try:
        (trial := _scratch_in(folder)).touch(exist_ok=False)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS)
    _discard(trial)
    return True


def _scratch_in(folder: Path) -> Path:
    return folder / f".grayzone-{secrets.token_hex(4)}.part"


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a file that could not be put in place afterward."""
    with file_errors(f"write {path}"):
        # A rename needs only the folder's permission, so the system would not refuse it.
        if is_write_protected(path):
            raise GrayzoneError(f"Cannot write {path}: it is write-protected. Choose another name.")
        if sys.platform == "win32":
            if not is_allowed_on_windows(path.name):
                raise GrayzoneError(f"Cannot write {path}: Windows forbids that name. Choose another.")
            if path.is_file():
                _once_free(lambda: path.open("rb+").close())


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded.

    A file that is replaced keeps its mode, and a write-protected one is refused.
    """
    check_writable(path)
    with file_errors(f"write {path}"):
        path = Path(os.path.realpath(path))
        mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else None
        scratch = _scratch_in(path.parent)
        # The old file may be private, so its replacement is too until it is whole.
        scratch.touch(0o666 if mode is None else 0o600, exist_ok=False)
        try:
            yield scratch
            _once_free(partial(_sync_file, scratch))
            if mode is not None:
                set_mode(scratch, mode)
            move(scratch, path)
            _sync_folder(path.parent)
        finally:
            _discard(scratch)


def move(source: Path, target: Path) -> None:
    _once_free(partial(source.replace, target))


def set_mode(path: Path, mode: int) -> None:
    """Set a file's mode if that is possible. Memory sticks and some network drives have none."""
    with suppress(OSError):
        path.chmod(mode)


def _discard(scratch: Path) -> None:
    """Remove a scratch file if possible. A failure to tidy up must not hide the error before it."""
    with suppress(OSError):
        _once_free(scratch.unlink)


def _once_free(act: Callable[[], object]) -> None:
    for pause in _PAUSES_WHILE_HELD if sys.platform == "win32" else ():
        with suppress(PermissionError):
            act()
            return
        time.sleep(pause)
    act()


def _sync_file(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())
        if sys.platform == "darwin":
            import fcntl

            # On macOS, `fsync` leaves the data in the drive's own cache. Network drives refuse this.
            with suppress(OSError):
                fcntl.fcntl(written, fcntl.F_FULLFSYNC)


def _sync_folder(folder: Path) -> None:
    """Flush the folder to disk, where the system allows it, so that the rename survives a power cut."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
