"""Errors that a user can mend. Anything else that is raised is a bug in Grayzone."""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_LONGEST_WINDOWS_PATH = 259


class GrayzoneError(Exception):
    """A problem that the user can mend; the message names the cause."""

    __module__ = "grayzone"


class LogsLeftOut(GrayzoneError):
    """A folder has new files that may be logs, and that gave no rows. The `added` rows are kept.

    The `doubtful` files were read, and wait only for the user's word.
    """

    def __init__(self, message: str, added: int = 0, doubtful: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.added, self.doubtful = added, list(doubtful)


class ProjectReplaced(GrayzoneError):
    """Another file has taken the place of an open project, so its row numbers mean other rows."""


@contextmanager
def file_errors(attempt: str) -> Iterator[None]:
    """Report the system's refusal of `attempt`, such as "read a.csv", as a `GrayzoneError`."""
    try:
        yield
    except OSError as error:
        raise GrayzoneError(f"Cannot {attempt}: {error.strerror or error}.{_advice(error)}") from error


def _advice(error: OSError) -> str:
    """Return advice on Windows, which calls a long path missing, and a file that is in use forbidden."""
    paths = [Path(each) for each in (error.filename, error.filename2) if isinstance(each, str | Path)]
    if sys.platform != "win32":
        return ""
    if error.errno in (errno.ENOENT, errno.EINVAL) and any(map(is_long_for_windows, paths)):
        return " The path may be too long for Windows. Use a folder with a shorter one."
    if isinstance(error, PermissionError) and paths and os.path.isfile(paths[-1]):  # noqa: PTH113 - never raises
        return " If it is open in Excel, Grayzone or another program, close it there and try again."
    return ""


def is_long_for_windows(path: Path) -> bool:
    """Say whether Windows would refuse this path unless long paths have been turned on."""
    return len(str(path.absolute())) > _LONGEST_WINDOWS_PATH


def first_line(error: Exception) -> str:
    """Return the first line of a library's error. Its further lines are advice for programmers."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def checked_name(name: object, noun: str) -> str:
    """Return a name without the spaces around it, or refuse it if it is blank or no text."""
    if not isinstance(name, str) or not name.strip():
        raise GrayzoneError(f"A {noun} needs a name that is text and not blank, but got {name!r}.")
    return name.strip()
