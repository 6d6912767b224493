"""The record of each file that was imported: when, from what bytes, and how it was read."""

import json
from collections.abc import Iterable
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


def record_imports(database: Database, imports: Iterable[Import]) -> None:
    database.execute_many(
        "INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (
                *(each.first_row, each.addition, each.name, each.sha256, each.imported_at),
                each.reading and json.dumps(each.reading),
                json.dumps(each.brought),
            )
            for each in imports
        ),
    )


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
