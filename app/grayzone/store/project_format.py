"""Telling a project from any other file, and upgrading one of an older format."""

import filecmp
import os
import sqlite3
from contextlib import closing
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import BinaryIO

from grayzone.atomic import atomic_path, set_mode
from grayzone.errors import GrayzoneError, file_errors
from grayzone.progress import Progress
from grayzone.store.migrations import FORMAT_VERSION, migrate

SUFFIX = ".grayzone"
_APPLICATION_ID = int.from_bytes(b"GRZN")
# A larger file would take too long to check on opening; its damage shows when that part is read.
_LARGEST_CHECKED = 200_000_000
_TRIES = 3
_PIECE_BYTES = 8 * 2**20


def is_database(path: Path) -> bool:
    """Say whether a file is SQLite's, since a project can be given any name."""
    with file_errors(f"read {path}"), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def is_project(path: Path) -> bool:
    """Say whether a path that may also name a file of responses means a project."""
    return path.suffix == SUFFIX or (os.path.isfile(path) and is_database(path))  # noqa: PTH113 - never raises


def write_schema(connection: sqlite3.Connection) -> None:
    parts = sorted(files("grayzone.store").joinpath("schema").iterdir(), key=lambda part: part.name)
    schema = "".join(part.read_text("utf-8") for part in parts if part.name.endswith(".sql"))
    connection.executescript(
        f"BEGIN; PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        f"{schema} COMMIT;"
    )


def checked_version(connection: sqlite3.Connection, name: Path) -> int:
    """Return the format of a sound project that this Grayzone can open. Any other file is refused."""
    if _pragma(connection, "application_id") != _APPLICATION_ID:
        raise GrayzoneError(f"Cannot use {name}: it is not a Grayzone project.")
    if (version := _pragma(connection, "user_version")) > FORMAT_VERSION:
        raise GrayzoneError(
            f"{name} was saved by a newer Grayzone (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade Grayzone to open it."
        )
    # A trigger or view that we did not write could change what is saved or shown.
    if version < 1 or any(kind != "table" for kind, *_ in _shape(connection)):
        raise _altered(name)
    if version == FORMAT_VERSION:
        _check_tables(connection, name)
    is_small = _pragma(connection, "page_count") * _pragma(connection, "page_size") < _LARGEST_CHECKED
    if is_small and connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise _altered(name)
    return version


def upgrade_in_place(
    connection: sqlite3.Connection, path: Path, name: Path, progress: Progress
) -> Path | None:
    """Upgrade in one transaction, and return the copy of the old file that is kept beside it.

    None means that another program has just done the upgrade.
    """
    # Of two programs that both hold a read lock, SQLite refuses one the write lock at once.
    for _ in range(_TRIES - 1):
        try:
            return _upgrade_once(connection, path, name, progress)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            # Holding no lock, this waits for the other's upgrade, however slow its disk or network.
            connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
    return _upgrade_once(connection, path, name, progress)


def _upgrade_once(connection: sqlite3.Connection, path: Path, name: Path, progress: Progress) -> Path | None:
    # Closing a file drops all of this process's locks on it, so `old` stays open until the commit.
    with file_errors(f"read {name}"), path.open("rb") as old, connection:
        # The read lock that this takes keeps other programs from writing during the copy.
        connection.execute("BEGIN")
        if (version := _pragma(connection, "user_version")) == FORMAT_VERSION:
            return None
        copy = _keep_copy(old, path, version, progress)
        progress("Upgrading the project to the current format", 0, 0)
        _migrate_checked(connection, version, name)
    return copy


def upgraded_scratch_copy(
    connection: sqlite3.Connection, name: Path, progress: Progress
) -> sqlite3.Connection:
    """Return a read-only upgrade of a project that cannot be written to. SQLite deletes it on closing."""
    progress("Reading a project from an older Grayzone", 0, 0)
    copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    connection.backup(copy)
    with copy:
        copy.execute("BEGIN")
        _migrate_checked(copy, _pragma(copy, "user_version"), name)
    copy.execute("PRAGMA query_only = ON")
    return copy


def _keep_copy(old: BinaryIO, path: Path, version: int, progress: Progress) -> Path:
    """Copy the old file under a free name, or reuse the copy that an interrupted upgrade left."""
    endings = (f".format-{version}" + (f" ({number})" if number > 1 else "") for number in count(1))
    names = (path.with_stem(path.stem + ending) for ending in endings)
    taken = []
    while (copy := next(names)).exists():
        taken.append(copy)
    with atomic_path(copy) as scratch, scratch.open("wb") as new:
        set_mode(scratch, path.stat().st_mode)
        size = path.stat().st_size
        while piece := old.read(_PIECE_BYTES):
            new.write(piece)
            progress("Keeping a copy of the old file before upgrading it", new.tell(), size)
    for earlier in taken:
        if filecmp.cmp(earlier, copy, shallow=False):
            copy.unlink()
            return earlier
    return copy


def _migrate_checked(connection: sqlite3.Connection, version: int, name: Path) -> None:
    try:
        migrate(connection, version)
    except sqlite3.Error as error:
        # A missing table or column, as opposed to a full disk or a lock.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH):
            raise _altered(name) from error
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise _altered(name) from error
    _check_tables(connection, name)


def _check_tables(connection: sqlite3.Connection, name: Path) -> None:
    with closing(sqlite3.connect(":memory:")) as fresh:
        write_schema(fresh)
        if _shape(connection) != _shape(fresh):
            raise _altered(name)


def _shape(connection: sqlite3.Connection) -> set[tuple[str, ...]]:
    """Return each table's columns in order, and any trigger or view."""
    sql = (
        "SELECT m.type, m.name, c.cid, c.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c "
        "WHERE m.type != 'index' AND m.name NOT LIKE 'sqlite%'"
    )
    return set(connection.execute(sql))


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchall()[0][0])


def _altered(name: Path) -> GrayzoneError:
    return GrayzoneError(f"Cannot use {name}: the file is damaged, or was altered outside Grayzone.")
