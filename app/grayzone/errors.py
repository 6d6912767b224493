"""Errors that a user can mend. Anything else that is raised is a bug in Grayzone."""

from collections.abc import Iterator
from contextlib import contextmanager


class GrayzoneError(Exception):
    """A problem that the user can mend; the message names the cause."""

    __module__ = "grayzone"


class ProjectReplaced(GrayzoneError):
    """Another file has taken the place of an open project, so its row numbers mean other rows."""


@contextmanager
def file_errors(attempt: str) -> Iterator[None]:
    """Report the system's refusal of `attempt`, such as "read a.csv", as a `GrayzoneError`."""
    try:
        yield
    except OSError as error:
        raise GrayzoneError(f"Cannot {attempt}: {error.strerror or error}.") from error


def first_line(error: Exception) -> str:
    """Of a library's error, whose further lines are advice for programmers."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
