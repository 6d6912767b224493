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
    """`rows` has each row's number in that project. `rubric` is as JSON, and as it was at `step`."""

    sender: str
    recipient: str
    project: int
    question: int
    step: int
    rows: list[int]
    class_ids: dict[str, int]
    rubric: dict[str, Any]

    @classmethod
    def of(cls, database: Database) -> Self | None:
        """None for any other project."""
        with database.reading_content():
            return cls(**json.loads(stored)) if (stored := database.setting(_SETTING)) else None

    @classmethod
    def project_of(cls, path: Path) -> int | None:
        """The identity of the project that a file was handed out from. The file is not upgraded."""
        with suppress(GrayzoneError):
            if is_database(path):
                with closing(Database(path)) as database:
                    return hand_out.project if (hand_out := cls.of(database)) else None
        return None

    def store(self, database: Database) -> None:
        database.store_setting(_SETTING, json.dumps(asdict(self)))


def project_identity(database: Database) -> int:
    """The same for a project and its copies."""
    return int(database.value("SELECT token FROM commits ORDER BY id LIMIT 1"))
