"""Coming back to a project's folder for what is new, without reading the files that were taken."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.decoding import without_marks
from grayzone.sources.table import FileKind, Table
from grayzone.store.cache import ArrayCache
from grayzone.store.database import Database
from grayzone.store.imports import imports_of
from grayzone.store.source_files import files_of

_FOLDERS, _STAMPS, _NO_LOGS, _REMOVED = "folders", "file stamps", "no logs", "removed files"
# An export's header or first record.
_EXPORT_START = re.compile(rb'\A[^\n]*(?:\A|[,"])gz_(?:row|label)[,"]')
# What `add` and `report` print with --json.
_REPORT_START = re.compile(rb'\A\{\s+"(?:added": \d+,\s+"first_row|question": .*,\s+"kind)": ')
_HEAD_BYTES = 1 << 16


def stamp_of(path: Path) -> str:
    """Return a text that changes whenever the file does. Take it before reading, since a log may grow."""
    with file_errors(f"read {path}"):
        status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def own_folders(database: Database) -> list[Path]:
    """Return the folders that the project takes new files from."""
    return list(map(Path, json.loads(database.setting(_FOLDERS, "[]"))))


def adopt_folders(database: Database, paths: Iterable[Path]) -> None:
    """Make the folders among `paths` the project's own, unless it has some that are still there."""
    folders, own = [str(path.resolve()) for path in paths if path.is_dir()], own_folders(database)
    if folders and not (own and all(map(Path.is_dir, own))):
        database.store_setting(_FOLDERS, json.dumps(folders))


def record_no_logs(database: Database, paths: Iterable[Path]) -> None:
    """Note files that are known to hold no responses. Later ones may differ in the numbers of their names."""
    if names := set(map(_without_numbers, paths)):
        known = json.loads(database.setting(_NO_LOGS, "[]"))
        database.store_setting(_NO_LOGS, json.dumps(sorted(names.union(known))))


def removed_files(database: Database) -> set[Path]:
    """Return the files that the user took out of the project, and has not added since."""
    return set(map(Path, json.loads(database.setting(_REMOVED, "[]"))))


def record_removed(database: Database, paths: Iterable[Path]) -> None:
    database.store_setting(_REMOVED, json.dumps(sorted(map(str, paths))))


def _without_numbers(path: Path) -> str:
    return re.sub(r"\d+", "0", path.name)


def record_stamps(database: Database, tables: Sequence[Table]) -> None:
    """Note the files that were read. Those that are joined with others must be read again with them."""
    if removed := removed_files(database):
        record_removed(database, removed.difference(each.path.resolve() for each in tables))
    alone = (each for each in tables if each.stamp and each.kind in (FileKind.PLAIN, FileKind.INSPECT))
    if stamps := {str(each.path.resolve()): each.stamp for each in alone}:
        # In the cache, which is emptied when a file is removed from the project.
        cache = ArrayCache(database)
        cache.store_json(_STAMPS, "", (cache.load_json(_STAMPS, "") or {}) | stamps)


class Revisit:
    """What a project knows of the files in a folder that it has taken some from."""

    def __init__(self, database: Database) -> None:
        self._stamps: dict[str, str] = ArrayCache(database).load_json(_STAMPS, "") or {}
        imports, names = imports_of(database), {file.name for file in files_of(database).values()}
        self._paths = {each.path for each in imports}
        no_logs = json.loads(database.setting(_NO_LOGS, "[]"))
        self._no_logs = set(no_logs).difference(map(_without_numbers, self._paths))
        # An export's rows keep the names of the files that they first came from.
        self._exports = {each.path.parent for each in imports if each.name not in names}
        self.unreadable: dict[Path, GrayzoneError] = {}
        """The files that this visit could not read. They do not hold up the others."""

    def knows(self, folder: Path) -> bool:
        resolved = folder.resolve()
        return any(path.is_relative_to(resolved) for path in self._paths)

    def accounts_for(self, path: Path) -> bool:
        """Say whether the project has read the file at any time, or knows that it is no log."""
        is_known = path.resolve() in self._paths or _without_numbers(path) in self._no_logs
        return is_known or self.has_taken(path) or self.is_output(path)

    def has_taken(self, path: Path) -> bool:
        """Say whether the project has read the file as it now is."""
        return self._stamps.get(str(path.resolve())) == stamp_of(path)

    def takes_export(self, path: Path) -> bool:
        """Say whether an export is a source, as in a folder of them, and not this project's own output."""
        return path.resolve().parent in self._exports

    def is_output(self, path: Path) -> bool:
        """Tell an export or a report by its start. An empty file may be one that is yet to be written."""
        try:
            with path.open("rb") as file:
                head = without_marks(file.read(_HEAD_BYTES))
        except OSError:
            return False  # Reading it will say why.
        is_export = _EXPORT_START.match(head) and not self.takes_export(path)
        return bool(not head.strip() or is_export or _REPORT_START.match(head))


def checked_folders(database: Database) -> list[Path]:
    """Return the project's folders, or refuse if it has none or one is gone."""
    folders = own_folders(database)
    gone = next((f"{each} is no longer there" for each in folders if not each.is_dir()), "")
    if gone or not folders:
        raise GrayzoneError(
            f"{gone or 'This project was not made from a folder'}. Add its folder once, as with "
            "`grayzone add PROJECT FOLDER`, and the project will remember it."
        )
    return folders
