"""The connection to a project file: its format check, transactions and errors."""

import getpass
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors

SUFFIX = ".grayzone"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"GRZN")
# A long read goes in pages, so that it never holds up a label.
PAGE_ROWS = 5000
# A larger file would take too long to check on opening; its damage shows when that part is read.
_LARGEST_CHECKED = 200_000_000

_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is keeping it locked",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder cannot be opened for writing",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or reported an error",
    sqlite3.SQLITE_NOTADB: "it is not a Grayzone project",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only, or it was moved while open",
}


class Database:
    """One connection, which threads may share. Edits through it are recorded as made by `author`.

    The rollback journal is used rather than WAL so that the project is one complete file at all
    times: a copy made while it is open holds every label, and network drives work.
    """

    def __init__(self, path: Path, shown_as: Path | None = None) -> None:
        self.path = path.resolve()
        self.author = _login_name()
        self._name = shown_as or path
        self._lock = threading.RLock()
        self._closed = False
        with self._access():
            self._connection = sqlite3.connect(
                f"{self.path.as_uri()}?mode=rw",
                uri=True,
                timeout=15,
                isolation_level=None,
                check_same_thread=False,
            )
            try:
                # EXTRA also syncs the journal's removal, without which a power cut can undo a commit.
                self._connection.executescript(
                    "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF"
                )
            except sqlite3.Error:
                self._connection.close()
                raise

    @classmethod
    def open(cls, path: Path) -> "Database":
        """Open an existing project; any other file is refused untouched."""
        with file_errors(f"open {path}"):
            path.stat()
        if path.is_dir():
            raise GrayzoneError(f"{path} is a folder, not a Grayzone project.")
        database = cls(path)
        try:
            database._check_format()
        except GrayzoneError:
            database.close()
            raise
        return database

    @classmethod
    @contextmanager
    def create(cls, path: Path) -> Iterator["Database"]:
        """Yield an empty project to fill, which appears at `path` only when it is complete."""
        with atomic_path(path) as scratch, closing(cls(scratch, shown_as=path)) as database:
            with database._access():
                database._connection.executescript(
                    f"BEGIN; PRAGMA application_id = {_APPLICATION_ID};"
                    f"PRAGMA user_version = {FORMAT_VERSION};"
                    f"{_schema()} COMMIT;"
                )
            with database.transaction():
                yield database
            # SQLite would replay the journal of an earlier project of this name into the new one.
            Path(f"{path.resolve()}-journal").unlink(missing_ok=True)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Make a block all or nothing, and on disk when it ends. Nested blocks join the outermost."""
        with self._access():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()

    @contextmanager
    def reading_content(self) -> Iterator[None]:
        """Report values that make no sense as damage, which SQLite itself cannot notice."""
        try:
            yield
        except (ValueError, TypeError, LookupError) as error:
            raise GrayzoneError(f"Cannot use {self._name}: the file is damaged.") from error

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._access():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """The first cell of the result, or None where there is no row."""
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

    def _check_format(self) -> None:
        if self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise GrayzoneError(f"Cannot use {self._name}: it is not a Grayzone project.")
        if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
            raise GrayzoneError(
                f"{self._name} was saved by a newer Grayzone (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade Grayzone to open it."
            )
        with closing(sqlite3.connect(":memory:")) as fresh, self._access():
            fresh.executescript(_schema())
            # A trigger or view that we did not write could change what is saved or shown.
            is_sound = _shape(self._connection) == _shape(fresh)
        if is_sound and self.path.stat().st_size < _LARGEST_CHECKED:
            is_sound = self.value("PRAGMA quick_check(1)") == "ok"
        if not is_sound:
            raise GrayzoneError(
                f"Cannot use {self._name}: the file is damaged, or was altered outside Grayzone."
            )

    @contextmanager
    def _access(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise GrayzoneError(f"The project {self._name} is closed.")
            try:
                yield
            except sqlite3.Error as error:
                # The low byte of an extended result code is its primary code.
                cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
                if "decode to UTF-8" in str(error):
                    cause = _CAUSES[sqlite3.SQLITE_CORRUPT]
                if cause is None:
                    raise
                raise GrayzoneError(f"Cannot use {self._name}: {cause}.") from error


def is_database(path: Path) -> bool:
    """Whether a file is SQLite's, since a project can be given any name."""
    with file_errors(f"read {path}"), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _schema() -> str:
    return files("grayzone.store").joinpath("schema.sql").read_text("utf-8")


def _shape(connection: sqlite3.Connection) -> set[tuple[str, ...]]:
    """Each table's columns, and any trigger or view."""
    sql = (
        "SELECT m.type, m.name, c.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c "
        "WHERE m.type != 'index' AND m.name NOT LIKE 'sqlite%'"
    )
    return set(connection.execute(sql))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "analyst"
