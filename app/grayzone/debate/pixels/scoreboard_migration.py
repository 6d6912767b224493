"""Bringing the scoreboard's file up to today's format, once."""

import json
from pathlib import Path

from grayzone.atomic import atomic_path
from grayzone.errors import file_errors

_FIRST_LINE = b"# Grayzone scoreboard, format 2"


def unfair_rounds_path(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-unfair")


def migrate(path: Path) -> None:
    """Move release 1's rounds to a file of their own, and mark the scoreboard as up to date.

    In those the liar took its strongest lie, so the claims were a hint. Release 2 gave its own `fair_deal`.
    """
    with file_errors(f"read {path}"):
        lines = path.read_bytes().splitlines() if path.exists() else []
    if _FIRST_LINE in lines:
        return
    fair, unfair = [_FIRST_LINE], list[bytes]()
    for line in filter(None, lines):
        try:
            played = json.loads(line)
        except ValueError:
            fair.append(line)
        else:
            (fair if played.pop("fair_deal", False) else unfair).append(json.dumps(played).encode())
    # The scoreboard comes last, so that a crash in between loses no round.
    for target, kept in ((unfair_rounds_path(path), unfair), (path, fair)):
        if kept:
            with atomic_path(target) as scratch:
                scratch.write_bytes(b"\n".join(kept))
