"""The connection to a project file: its transactions and errors, and noticing that the file was replaced."""

import getpass
import os
import sqlite3
import sys
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from grayzone.atomic import atomic_path, is_write_protected, takes_new_files
from grayzone.errors import GrayzoneError, ProjectReplaced, file_errors, is_long_for_windows
from grayzone.progress import Progress, no_progress
from grayzone.store.migrations import FORMAT_VERSION
from grayzone.store.project_format import (
    checked_version,
    upgrade_in_place,
    upgraded_scratch_copy,
    write_schema,
)

# A long read goes in pages, so that it never holds up a label.
PAGE_ROWS = 5000
# In bytes, outside Windows: SQLite's own limit, and that of the usual file systems.
_LONGEST_PATH, _LONGEST_NAME = 512, 255

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is keeping it locked",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder cannot be opened for writing",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or reported an error",
    sqlite3.SQLITE_NOTADB: "it is not a Grayzone project",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only, or it was moved while open",
}
# SQLite has no result code of its own for these.
_WORDS_OF_DAMAGE = (
    "no such table: main.",
    "decode to UTF-8",
    "malformed JSON",
    "unsupported file format",
    "foreign key mismatch",
)


class Database:
    """One connection, which threads may share. Edits through it are recorded as made by `author`.

    The rollback journal is used rather than WAL so that the project is one complete file at all
    times: a copy made while it is open holds every label, and network drives work.
    """

    def __init__(self, path: Path, shown_as: Path | None = None, *, in_memory: bool = False) -> None:
        self.path = path.resolve()
        self.author = login_name()
        self._name = shown_as or path
        self._lock = threading.RLock()
        self._closed = self._replaced = self._only_reads = False
        self._is_scratch_copy = in_memory
        self._stamp = _stamp(self.path)
        self._last_commit: tuple[int, int] | None = None
        # Where the file as it was is kept, if opening it upgraded it.
        self.old_copy: Path | None = None
        with self._access():
            self._connection = _connect_in_memory() if in_memory else _connect(self.path)

    @classmethod
    def open(cls, path: Path, progress: Progress = no_progress, *, read_only: bool = False) -> "Database":
        """Open a project, and upgrade it if it is of an older format. Any other file is refused untouched."""
        database = cls._existing(path)
        database._only_reads = read_only
        try:
            with database._access():
                if checked_version(database._connection, path) < FORMAT_VERSION:
                    database._upgrade(progress)
                database._check_commits()
        except BaseException:
            database.close()
            raise
        return database

    @classmethod
    def check(cls, path: Path) -> None:
        """Refuse what `open` would refuse, without upgrading anything."""
        with closing(cls._existing(path)) as database, database._access():
            checked_version(database._connection, path)

    @classmethod
    @contextmanager
    def create(cls, path: Path) -> Iterator["Database"]:
        """Yield an empty project to fill, which appears at `path` only when it is complete."""
        with atomic_path(path) as scratch, closing(cls(scratch, shown_as=path)) as database:
            with database._access():
                # A scratch file that fails is thrown away, and a journal on disk would be left behind.
                database._connection.execute("PRAGMA journal_mode = MEMORY")
                write_schema(database._connection)
                database._stamp = _stamp(database.path)
            with database.transaction():
                yield database
            # SQLite would replay the journal of an earlier project of this name into the new one.
            Path(f"{path.resolve()}-journal").unlink(missing_ok=True)

    @property
    def is_read_only(self) -> bool:
        return self._only_reads or self._is_scratch_copy or is_write_protected(self.path)

    @property
    def is_in_use(self) -> bool:
        """Say whether a call would have to wait for another thread."""
        if is_free := self._lock.acquire(blocking=False):
            self._lock.release()
        return not is_free

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Make a block all or nothing, and on disk when it ends. Nested blocks join the outermost.

        Raises `ProjectReplaced` if the file is no longer the one that was opened.
        """
        if write and self._only_reads:
            raise GrayzoneError(f"{self._name} was opened read-only.")
        with self._access():
            if self._connection.in_transaction:
                yield
                return
            self._follow_file()
            connection, changes = self._connection, self._connection.total_changes
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self._rolling_back():
                self._check_commits()
                yield
                ours = None
                if connection.total_changes != changes:
                    connection.execute("INSERT INTO commits VALUES (NULL, random())")
                    (ours,) = connection.execute("SELECT * FROM commits ORDER BY id DESC LIMIT 1").fetchall()
                connection.commit()
            if ours:
                self._last_commit, self._stamp = ours, _stamp(self.path)

    @contextmanager
    def reading_content(self) -> Iterator[None]:
        """Report values that make no sense as damage, which SQLite itself cannot notice."""
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, zlib.error) as error:
            raise GrayzoneError(f"Cannot use {self._name}: the file is damaged.") from error

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._access():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first cell of the result, or None where there is no row."""
        found = self.query(sql, *parameters)
        return found[0][0] if found else None

    def scan(self, table: str, columns: str) -> Iterator[Any]:
        """Read a table that is numbered from 0."""
        start = 0
        sql = f"SELECT {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT ?"
        while page := self.query(sql, start, PAGE_ROWS):
            yield from page
            start += len(page)

    def execute(self, sql: str, *parameters: object) -> int:
        """Run one statement, and return the id of the row it inserted, if any."""
        with self.transaction():
            return self._connection.execute(sql, parameters).lastrowid or 0

    def execute_many(self, sql: str, records: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, records)

    def setting(self, key: str, default: str = "") -> str:
        stored = self.value("SELECT value FROM settings WHERE key = ?", key)
        return default if stored is None else str(stored)

    def store_setting(self, key: str, value: str) -> None:
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, value)

    @classmethod
    def _existing(cls, path: Path) -> "Database":
        with file_errors(f"open {path}"):
            path.stat()
        if path.is_dir():
            raise GrayzoneError(f"{path} is a folder, not a Grayzone project.")
        return cls(path)

    def _upgrade(self, progress: Progress) -> None:
        if self.is_read_only or not takes_new_files(self.path.parent):
            with closing(self._connection) as original:
                self._connection = upgraded_scratch_copy(original, self._name, progress)
                self._is_scratch_copy = True
            return
        try:
            with self._access(), self._rolling_back():
                self.old_copy = upgrade_in_place(self._connection, self.path, self._name, progress)
        except GrayzoneError as error:
            raise GrayzoneError(
                f"{self._name} is from an older Grayzone, and could not be upgraded. It is unchanged. {error}"
            ) from error

    @contextmanager
    def _rolling_back(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(sqlite3.Error):
                self._connection.rollback()
                # After a failed write, SQLite restores the file and removes its journal at the next read.
                self._connection.execute("PRAGMA schema_version").fetchall()
            raise

    def _follow_file(self) -> None:
        """Reconnect if the file changed on disk. SQLite would keep using the old file or its cached pages."""
        stamp = _stamp(self.path)
        if stamp is None or stamp == self._stamp:
            return
        if self._is_scratch_copy:
            # Nothing can be written through the copy, but it may be out of date.
            if self._stamp and stamp[:2] != self._stamp[:2]:
                raise self._give_up()
            return
        try:
            old, self._connection, self._stamp = self._connection, _connect(self.path), stamp
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise self._give_up() from error
            raise
        old.close()

    def _check_commits(self) -> None:
        """Check that the file still has the last commit that we saw, and note its newest."""
        seen = self._last_commit
        sql = "SELECT id, token FROM commits WHERE id IN (?, (SELECT max(id) FROM commits)) ORDER BY id"
        try:
            found = self._connection.execute(sql, [seen[0] if seen else None]).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
            found = []  # No such table: the file is of an older format.
        if seen and seen not in found:
            raise self._give_up()
        self._last_commit = found[-1] if found else None

    def _give_up(self) -> ProjectReplaced:
        self._replaced = True
        return ProjectReplaced(
            f"{self._name} was replaced by another file, or had rows removed, while it was open. "
            "Open it again."
        )

    @contextmanager
    def _access(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise GrayzoneError(f"The project {self._name} is closed.")
            if self._replaced:
                raise self._give_up()
            try:
                yield
            except UnicodeDecodeError as error:  # SQLite's own message quotes a damaged name.
                raise GrayzoneError(f"Cannot use {self._name}: the file is damaged.") from error
            except sqlite3.Error as error:
                # The low byte of an extended result code is its primary code.
                cause = _CAUSES.get(code := getattr(error, "sqlite_errorcode", 0) & 0xFF)
                if code == sqlite3.SQLITE_CANTOPEN and _is_too_long(self.path):
                    cause = "its path is too long. Use a shorter name or folder"
                if any(said in str(error) for said in _WORDS_OF_DAMAGE):
                    cause = _CAUSES[sqlite3.SQLITE_CORRUPT]
                if cause is None:
                    raise
                raise GrayzoneError(f"Cannot use {self._name}: {cause}.") from error


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{_uri(path)}?mode={'ro' if is_write_protected(path) else 'rw'}"
    connection = sqlite3.connect(address, uri=True, timeout=15, isolation_level=None, check_same_thread=False)
    try:
        # EXTRA also syncs the journal's removal, without which a power cut can undo a commit.
        # On macOS, only `fullfsync` empties the drive's own cache.
        connection.executescript(
            "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"
            "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _connect_in_memory() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    write_schema(connection)
    return connection


def _uri(path: PurePath) -> str:
    """Return the path as the system spells it. SQLite refuses `as_uri`'s host for a share's server."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def _is_too_long(path: Path) -> bool:
    """Say whether the journal's path is too long. It is longer than the project's, so it fails first."""
    journal = Path(f"{path}-journal")
    if sys.platform == "win32":
        return is_long_for_windows(journal)
    return len(os.fsencode(journal)) > _LONGEST_PATH or len(os.fsencode(journal.name)) > _LONGEST_NAME


def _stamp(path: Path) -> tuple[int, ...] | None:
    """Return a value that changes when the file is written to or replaced, or None if it is gone."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "analyst"
