"""Which file the preview offers for pointing, when, and with which paths filled in."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.choices import Choices
from grayzone.sources.doubts import sound_pointers
from grayzone.sources.folders import files_in
from grayzone.sources.pointing.picks import Picks
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.search import find_pointers
from grayzone.sources.pointing.tree import tree_of
from grayzone.sources.preview import Preview
from grayzone.sources.read import read_documents

_LARGE_FILE, _FIRST_ITEMS, _DEPTH_CUT = 3_000_000, 100, 5


def picks_in(files: Preview, at: int, encoding: str | None) -> Picks:
    """Return the tree of the file at a place, with the paths that it was read by, or else the likeliest."""
    given = files.inputs[at]
    encoding = encoding or (given.choices.encoding if given.choices else None)
    table = given.table
    if at not in files.unsure:
        return _picks(table.path, encoding, table.pointer or Pointer())
    fault = files.faults.get(at)
    best = next(sound_pointers(table, Choices(encoding=encoding), fault), None)
    # Paths settle a doubt, so none that fail the same check are filled in.
    return _picks(table.path, encoding, best or (Pointer() if fault else None))


def offer_for_doubt(files: Preview, encoding: str | None) -> tuple[Picks, str] | None:
    """Return a doubtful file's tree and the cause, unless choosing among its columns will do."""
    if not files.unsure or files.has_pairs:
        return None
    # A folder's notes and settings are doubtful too, and are small.
    at = max(sorted(files.faults or files.unsure), key=lambda at: len(files.inputs[at].table.rows))
    with suppress(GrayzoneError):
        picks = picks_in(files, at, encoding)
        if at in files.faults or picks.tree.is_nested:
            return picks, files.cause(at)
    return None


def offer_for_refusal(
    paths: Sequence[Path], error: Exception, encoding: str | None
) -> tuple[Picks, str] | None:
    """Return the tree of the file that was refused and the cause, if it has anything to point at."""
    with suppress(GrayzoneError, OSError):
        files = [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]
        named = [file for file in files if str(file) in str(error)] or files[:1]
        for path in sorted(named, key=lambda file: -len(str(file)))[:1]:
            picks = _picks(path, encoding)
            if any(branch.examples for branch in picks.tree.walk()):
                cause = str(error).replace(str(path), "\0").split(". ")[0].replace("\0", path.name)
                return picks, f"{cause.removesuffix('.')}."
    return None


def _picks(path: Path, encoding: str | None, pointer: Pointer | None = None) -> Picks:
    documents = read_documents(path, encoding)
    pointer = pointer or next(iter(find_pointers(documents)), Pointer())
    start = _start_of(documents, _DEPTH_CUT) if path.stat().st_size > _LARGE_FILE else []
    return Picks(path, tree_of(documents), pointer, start)


def _start_of(value: Any, depth: int) -> Any:
    if depth and isinstance(value, dict):
        return {name: _start_of(x, depth - 1) for name, x in islice(value.items(), _FIRST_ITEMS)}
    if depth and isinstance(value, list):
        return [_start_of(x, depth - 1) for x in value[:_FIRST_ITEMS]]
    return value
