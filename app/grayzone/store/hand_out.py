"""What a hand-out knows of the project that it was made from."""

import json
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from grayzone.errors import GrayzoneError
from grayzone.store.database import Database
from grayzone.store.project_format import is_database

_SETTING = "hand-out"


@dataclass(frozen=True)
class HandOut:
    """Where a hand-out came from. `rows` has each row's number there, and `rubric` is as JSON.

    `is_by_login` marks a recipient that is only a login name, which two people may share.
    """

    sender: str
    recipient: str
    project: int
    rows: list[int]
    rubric: dict[str, Any]
    is_by_login: bool = False

    def __post_init__(self) -> None:
        if not (
            isinstance(self.sender, str) and isinstance(self.recipient, str) and isinstance(self.rows, list)
        ):
            raise TypeError("a hand-out's origin is not as it was written")

    @classmethod
    def of(cls, database: Database) -> Self | None:
        """Return a hand-out's origin, or None for any other project."""
        with database.reading_content():
            return cls(**json.loads(stored)) if (stored := database.setting(_SETTING)) else None

    @classmethod
    def project_of(cls, path: Path) -> int | None:
        """Return the identity of the project that a file was handed out from. The file is not upgraded."""
        with suppress(GrayzoneError):
            if is_database(path):
                with closing(Database(path)) as database, database.reading_content():
                    return int(json.loads(database.setting(_SETTING))["project"])
        return None

    def store(self, database: Database) -> None:
        database.store_setting(_SETTING, json.dumps(asdict(self)))


def project_identity(database: Database) -> int:
    """Return a random number that a project shares only with its copies."""
    return int(database.value("SELECT token FROM commits ORDER BY id LIMIT 1"))
