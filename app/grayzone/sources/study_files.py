"""Telling a debate study's files from files of responses, which are JSON lines too. It imports little."""

import json
from pathlib import Path

DECK, RESULTS = "deck", "results"
_FIELDS = {DECK: {"deck", "claims", "mlxtend_image"}, RESULTS: {"deck", "claims", "machine_belief"}}
_LONGEST_LINE = 1 << 15


def study_kind(path: Path) -> str | None:
    """Tell a deck or results by the first line. A folder is results if it holds some that are named so."""
    try:
        if path.is_dir():
            named = (each for each in path.glob("*results*.jsonl") if each.is_file())
            return RESULTS if RESULTS in map(study_kind, named) else None
        if not path.is_file():
            return None
        with path.open("rb") as file:
            first = json.loads(file.read(_LONGEST_LINE).lstrip().partition(b"\n")[0])
    except (OSError, ValueError, RecursionError):
        return None
    return next(
        (kind for kind, own in _FIELDS.items() if isinstance(first, dict) and own <= set(first)), None
    )
