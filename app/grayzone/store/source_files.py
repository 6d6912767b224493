"""The files that a project's rows came from, and the parts that their columns play."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from grayzone.store.database import Database


class PairColumns(NamedTuple):
    """The columns of a pair's response B, and of the models that gave A and B."""

    rival: str
    model_a: str | None = None
    model_b: str | None = None


@dataclass(frozen=True)
class SourceFile:
    """An input file, and which of its columns play which part."""

    name: str
    path: Path
    columns: tuple[str, ...]
    response_column: str
    prompt_column: str | None
    id_column: str | None
    system_column: str | None
    history_column: str | None
    remarks: tuple[str, ...]
    pair: PairColumns | None = None


def add_file(database: Database, file: SourceFile) -> int:
    return database.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        file.name,
        os.fsencode(file.path),
        json.dumps(file.columns),
        file.response_column,
        file.prompt_column,
        file.id_column,
        file.system_column,
        file.history_column,
        json.dumps(file.remarks),
        file.pair and json.dumps(file.pair),
    )


def files_of(database: Database) -> dict[int, SourceFile]:
    return {file: _source_file(*fields) for file, *fields in database.query("SELECT * FROM files")}


def _source_file(name: str, path: bytes, columns: str, *rest: Any) -> SourceFile:
    response, prompt, ids, system, history, remarks, pair = rest
    names, notes = tuple(json.loads(columns)), tuple(json.loads(remarks))
    sides = pair and PairColumns(*json.loads(pair))
    return SourceFile(name, stored_path(path), names, response, prompt, ids, system, history, notes, sides)


def stored_path(path: bytes) -> Path:
    # On Windows, `fsdecode` refuses a name that another system stored and that is not UTF-8.
    return Path(path.decode(sys.getfilesystemencoding(), "surrogateescape"))
