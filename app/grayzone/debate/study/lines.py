"""Files of one JSON object a line, as decks and results are."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from grayzone.errors import GrayzoneError, file_errors

VERSION = 1
_Read = TypeVar("_Read")


def read_lines(path: Path, kind: str, read: Callable[[dict[str, Any]], _Read]) -> list[_Read]:
    """Return what `read` makes of each line. It raises a `ValueError` for fields that make no sense."""
    with file_errors(f"read {path}"):
        lines = path.read_bytes().splitlines()
    found = []
    for number, line in enumerate(lines, 1):
        try:
            if fields := line.strip() and json.loads(line):
                if fields["version"] > VERSION:
                    raise GrayzoneError(f"{path} was written by a newer Grayzone. Upgrade to open it.")
                found.append(read(fields))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise GrayzoneError(f"{path} is no {kind}, or its line {number:,} is damaged.") from error
    return found


def as_line(fields: dict[str, Any]) -> bytes:
    return json.dumps({"version": VERSION, **fields}, separators=(",", ":")).encode() + b"\n"


def check(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError("the fields do not fit together")
