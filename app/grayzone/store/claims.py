"""Sharing a project file with other programs: taking turns at paid work, and waiting until it is free."""

import hashlib
import os
import platform
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import psutil

from grayzone.errors import GrayzoneError
from grayzone.progress import Progress
from grayzone.store.database import Database

Result = TypeVar("Result")

_SECONDS_PER_BEAT, _SECONDS_PER_LOOK = 10, 0.25
# Looks are counted, since machines' clocks differ, and no beat can be written while the file is locked.
_LOOKS_UNTIL_STALE = 180


def when_free(write: Callable[[], Result], progress: Progress) -> Result:
    """Do a write of one transaction, however long another program keeps the file locked."""
    while True:
        try:
            return write()
        except GrayzoneError as error:
            if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
                raise
        progress("Waiting to save: another program is keeping the project locked", 0, 0)
        time.sleep(_SECONDS_PER_LOOK)


@contextmanager
def claimed(database: Database, work: str, progress: Progress) -> Iterator[None]:
    """Wait until no other run is doing this work, and keep the others waiting for the length of the block."""
    holder, ended = secrets.token_hex(8), threading.Event()
    seen, looks = None, 0

    def take() -> tuple[str, int] | None:
        with database.transaction():
            sql = "SELECT holder, beats, machine, process FROM claims WHERE work = ?"
            for other, beats, machine, process in database.query(sql, work):
                is_stale = (other, beats) == seen and looks >= _LOOKS_UNTIL_STALE
                if not is_stale and (machine != _machine() or _is_running(process)):
                    return other, beats
            sql = "INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?, 0)"
            database.execute(sql, work, holder, _machine(), os.getpid())
        return None

    def beat() -> None:
        while not ended.wait(_SECONDS_PER_BEAT):
            with suppress(GrayzoneError):
                database.execute("UPDATE claims SET beats = beats + 1 WHERE holder = ?", holder)

    try:
        while held := when_free(take, progress):
            seen, looks = held, looks + 1 if held == seen else 0
            progress("Waiting for another run of this model", 0, 0)
            time.sleep(_SECONDS_PER_LOOK)
        threading.Thread(target=beat, daemon=True).start()
        yield
    finally:
        ended.set()
        # A claim that cannot be given back goes stale.
        with suppress(GrayzoneError):
            database.execute("DELETE FROM claims WHERE holder = ?", holder)


def _machine() -> str:
    return hashlib.sha256(platform.node().encode()).hexdigest()[:16]


def _is_running(process: int) -> bool:
    try:
        return bool(psutil.Process(process).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)
