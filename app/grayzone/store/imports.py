"""The record of each file that was imported: when, from what bytes, and how it was read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grayzone.store.database import Database
from grayzone.store.source_files import stored_path


@dataclass(frozen=True)
class Import:
    """One input file. The table `imports` in schema/rows.sql describes the fields."""

    first_row: int
    addition: int
    name: str
    sha256: str | None
    imported_at: str | None
    reading: dict[str, Any] | None
    brought: dict[str, Any]
    path: Path


def record_import(database: Database, new: Import) -> None:
    fields = new.first_row, new.addition, new.name, new.sha256, new.imported_at
    as_json = new.reading and json.dumps(new.reading), json.dumps(new.brought)
    database.execute("INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?, ?)", *fields, *as_json)


def imports_of(database: Database) -> list[Import]:
    """Return the project's imports, oldest first."""
    sql = (
        "SELECT first_row, addition, imports.name, sha256, imported_at, reading, brought, path FROM imports "
        "JOIN responses ON row = first_row JOIN files ON file = files.id ORDER BY first_row"
    )
    with database.reading_content():
        return [
            Import(
                row, addition, name, sha256, at, how and json.loads(how), json.loads(new), stored_path(path)
            )
            for row, addition, name, sha256, at, how, new, path in database.query(sql)
        ]


def class_ids(database: Database) -> set[int]:
    """Return the id of every class that any question has had."""
    return {class_id for (class_id,) in database.query("SELECT DISTINCT class FROM class_edits")}
