"""The files of a project's folder that an addition does not take, and saying so."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from grayzone.errors import GrayzoneError, LogsLeftOut
from grayzone.sources.choices import Remembered
from grayzone.sources.input_table import Input
from grayzone.sources.read import read_file, readable_in
from grayzone.sources.revisiting import Revisit, removed_files
from grayzone.sources.roles import Roles, guess_roles, is_export
from grayzone.sources.table import FileKind
from grayzone.store.database import Database
from grayzone.strings import counted, storable

# A column of the figures that commands print with --json.
_END_OF_INTERVAL = re.compile(r"(\w+_)?low")


def held_back(
    database: Database, inputs: Sequence[Input], folders: Sequence[Path], remembered: Remembered | None
) -> dict[Path, str]:
    """Return the files found in `folders` that are not to be taken unasked, each with the reason.

    Without `remembered`, as when the user names the response, a file of any shape will do.
    """
    removed, doubts = removed_files(database), {}
    for given in inputs:
        table, path = given.table, given.table.path
        if not (given.in_folder and any(map(path.is_relative_to, folders))):
            continue
        if path.resolve() in removed:
            doubts[path] = f"{path.name} was removed from the project before."
        elif remembered and remembered.readings and not (given.doubt or is_export(table)):
            roles = guess_roles(table, given.roles)
            if not any(each.is_like(table, roles) for each in remembered.readings):
                doubts[path] = f"{path.name} is not shaped like the project's earlier files."
    return doubts


def check_none_left_out(
    database: Database,
    paths: Sequence[Path],
    added: int,
    doubts: dict[Path, str],
    unreadable: dict[Path, GrayzoneError],
) -> None:
    """Raise if files in the folders among `paths` gave no rows, since one may be a log in a new shape."""
    causes: dict[Path, object] = {**unreadable, **doubts}
    left_out = dict.fromkeys([*causes, *left_out_in(paths, Revisit(database))]) if paths else {}
    if not (names := [path.name for path in left_out]):
        return
    said = [
        f"Added {counted(added, 'row')}." if added else "Nothing was added.",
        f"Took no rows from {', '.join(names[:5])}{', …' if names[5:] else '.'}",
        *map(str, list(causes.values())[:5]),
    ]
    if len(left_out) > len(causes):
        said.append(
            "Add a log by its name and say which column is the response, join scores as columns, and move "
            "anything else out of the folder."
        )
    elif doubts:
        said.append("Add such a file by its name, or move it out of the folder.")
    raise LogsLeftOut(storable(" ".join(said)), added, list(doubts))


def left_out_in(folders: Iterable[Path], revisit: Revisit) -> list[Path]:
    """Return the files that gave no rows and may be logs. A log's companion files are left out."""

    def may_be_log(path: Path) -> bool:
        with suppress(GrayzoneError):
            table = read_file(path, Roles())
            is_own = is_export(table) or any(map(_END_OF_INTERVAL.fullmatch, table.columns))
            return table.kind is FileKind.PLAIN and bool(table.rows) and not is_own
        return True

    paths = (path for folder in folders if folder.is_dir() for path in readable_in(folder))
    return [path for path in paths if not revisit.accounts_for(path) and may_be_log(path)]
