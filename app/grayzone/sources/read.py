"""Reading files, folders and DataFrames into rows of responses."""

import gc
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.checking.passages import marks_a_user, passages_of
from grayzone.sources.choices import Choices, has_column
from grayzone.sources.conversion import converted
from grayzone.sources.decoding import decode
from grayzone.sources.folders import files_in
from grayzone.sources.limits import reading_errors
from grayzone.sources.logs.batch_files import join_batches
from grayzone.sources.logs.lm_eval import results_beside, with_model
from grayzone.sources.opening import KNOWN_SUFFIXES, OpenedFile, open_file, suffix_of
from grayzone.sources.pointing.documents import table_documents
from grayzone.sources.pointing.following import follow
from grayzone.sources.pointing.paths import PathError
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.revisiting import Revisit, stamp_of
from grayzone.sources.roles import Roles, guess_roles, is_export
from grayzone.sources.sides import model_columns, response_columns
from grayzone.sources.study_files import study_kind
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.frames import read_frame
from grayzone.sources.tables.json_records import read_json
from grayzone.strings import counted, storable

if TYPE_CHECKING:
    import pandas as pd

_LIKE_A_PATH = re.compile(r"[.\[$]")


def read_piece(path: Path, piece: bytes | Table, told: Choices, *, is_first: bool) -> Table:
    """Return the rows of some lines of JSON, or of part of a table. Only the first must have every path."""
    content = piece if isinstance(piece, Table) else decode(path, piece, None)[0]
    file = OpenedFile(path, content, partial(read_json, is_piece=True), is_piece=not is_first)
    return _table_of(file, told.roles, [told.pointer], bool(told.is_pair))


def read_documents(path: Path, encoding: str | None = None) -> list[Any]:
    """Return the documents that a pointer is followed through. Those of a table are its rows."""
    with _reading(path):
        return open_file(path, Roles(), encoding).documents()


def read_table(path: Path, asked: Roles | None = None, pointer: Pointer | None = None) -> Table:
    """Read a file with every cell as the text it was. `asked` helps to find the header."""
    tables = read_tables([path], asked, pointer=pointer)
    if len(tables) > 1:
        raise GrayzoneError(f"{path} is a folder of {len(tables):,} files. Name one of them.")
    return tables[0]


def read_tables(
    paths: Iterable[Path],
    asked: Roles | None = None,
    encoding: str | None = None,
    *,
    unless_unicode: bool = False,
    as_pairs: bool = False,
    pointer: Pointer | None = None,
    otherwise: Pointer | None = None,
    revisit: Revisit | None = None,
    anew: bool = False,
) -> list[Table]:
    """Read files and folders together. What only adds to a file, as a Batch input does, yields no table.

    `unless_unicode` keeps a remembered `encoding` from a file that is plainly UTF-8 or UTF-16. `as_pairs`
    leaves the rows as the file has them, for `pair_input`. A file that a remembered `pointer` does not fit is
    read `otherwise`. On a `revisit`, a folder gives only new and changed files, unless all are read `anew`.
    """
    asked, tables = asked or Roles(), []
    read = partial(
        read_file,
        asked=asked,
        encoding=encoding,
        unless_unicode=unless_unicode,
        as_pairs=as_pairs,
        pointers=(pointer, otherwise or pointer),
    )
    holds = _may_hold_pairs if as_pairs else partial(_may_hold_responses, asked=asked)
    for path in paths:
        with file_errors(f"read {path}"):
            is_folder = path.is_dir()
        if is_folder and revisit and revisit.knows(path):
            tables += _read_new_in(path, read, holds, revisit, anew)
        else:
            tables += _read_folder(path, read, holds) if is_folder else [read(path)]
    results = [table for table in tables if table.kind is FileKind.LM_EVAL_RESULTS]
    if results and all(table.kind is not FileKind.LM_EVAL_SAMPLES for table in tables):
        raise GrayzoneError(
            f"{results[0].path} holds only the totals of an lm-evaluation-harness run. "
            "Open its samples_*.jsonl, which --log_samples writes."
        )
    # A folder of Inspect logs often has a canceled run, which should not hold up the others.
    empty = [table for table in tables if not table.rows or not table.columns]
    for table in empty:
        if table.kind is not FileKind.INSPECT or len(empty) == len(tables):
            raise GrayzoneError(" ".join([f"{table.path} has no rows.", *table.remarks]))
    tables = [
        with_model(table, results, _results_beside(table))
        if table.kind is FileKind.LM_EVAL_SAMPLES
        else table
        for table in join_batches(tables)
        if table.rows and table.kind is not FileKind.LM_EVAL_RESULTS
    ]
    for table in empty:
        tables[0].remarks.append(f"Passed over {table.path.name}, which has no samples.")
    return tables


def table_of_frame(
    frame: "pd.DataFrame",
    name: str,
    asked: Roles | None = None,
    *,
    as_pairs: bool = False,
    pointer: Pointer | None = None,
    otherwise: Pointer | None = None,
) -> Table:
    """Read a DataFrame as if it were a file of this name."""
    with _reading(Path(name)):
        table = read_frame(Path(name), frame)
        file = OpenedFile(table.path, table)
        table = _table_of(file, asked or Roles(), (pointer, otherwise or pointer), as_pairs)
    if not table.rows or not table.columns:
        raise GrayzoneError(f"{name} has no rows.")
    return table


def _read_folder(folder: Path, read: Callable[[Path], Table], holds: Callable[[Table], bool]) -> list[Table]:
    """Read a folder's files of responses. Its notes and settings should not hold up the logs."""
    files = files_in(folder)
    readable = [path for path in files if suffix_of(path)]
    tables, unfit = [], []
    for path in [x for x in readable if not study_kind(x)] or readable:
        try:
            tables.append(read(path))
        except PathError as error:
            unfit.append(error)
    if unfit and not tables:
        raise unfit[0]
    if not tables:
        raise GrayzoneError(
            f"{folder} holds no file of JSON, and none that ends in {', '.join(KNOWN_SUFFIXES)}."
        )
    # Where no file has a plain response column, the user is to choose one.
    tables = list(filter(holds, tables)) or [table for table in tables if table.rows] or tables
    taken = {table.path for table in tables}
    if others := [storable(str(path.relative_to(folder))) for path in files if path not in taken]:
        first = next((table for table in tables if table.kind is not FileKind.LM_EVAL_RESULTS), tables[0])
        first.remarks.append(
            f"Found no responses in {counted(len(others), 'other file')} of the folder: "
            f"{', '.join(others[:5])}{', …' if others[5:] else '.'}"
        )
    return tables


def _read_new_in(
    folder: Path, read: Callable[[Path], Table], holds: Callable[[Table], bool], revisit: Revisit, anew: bool
) -> list[Table]:
    """Read the new and changed files, if any, of a folder that the project has files from."""
    tables, paths = [], [path for path in readable_in(folder) if not revisit.is_output(path)]
    unread = [path for path in paths if anew or not revisit.has_taken(path)]
    for path in unread:
        try:
            table = read(path)
        except GrayzoneError as error:
            if not isinstance(error, PathError):
                revisit.unreadable[path] = error
            continue
        if holds(table) and (not is_export(table) or revisit.takes_export(path)):
            tables.append(table)
    if tables and (passed := len(paths) - len(unread)):
        tables[0].remarks.append(f"Passed over {counted(passed, 'file')} that the project already has.")
    # A canceled Inspect run is no error here.
    return tables if any(table.rows for table in tables) else []


def readable_in(folder: Path) -> list[Path]:
    """Return a folder's files that are of a kind to hold responses."""
    return [path for path in files_in(folder) if suffix_of(path) and not study_kind(path)]


def _may_hold_pairs(table: Table) -> bool:
    return bool(table.rows and (response_columns(table) or model_columns(table.columns)))


def _may_hold_responses(table: Table, asked: Roles) -> bool:
    if table.kind is not FileKind.PLAIN:
        return True
    try:
        return bool(table.rows and guess_roles(table, Roles(asked.response)).response)
    except GrayzoneError:
        return False


def read_file(
    path: Path,
    asked: Roles,
    encoding: str | None = None,
    unless_unicode: bool = False,
    as_pairs: bool = False,
    pointers: Sequence[Pointer | None] = (None,),
) -> Table:
    with _reading(path):
        stamp, file = stamp_of(path), open_file(path, asked, encoding, unless_unicode)
        table = _table_of(file, asked, pointers, as_pairs)
        text = file.content if isinstance(file.content, str) else ""
        table = replace(table, passages=passages_of(text), has_user=marks_a_user(text))
        return replace(table, sha256=file.sha256, stamp=stamp)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    # The collector would go through the growing heap of records again and again, for a third of the time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with reading_errors(path):
            yield
    finally:
        if was_collecting:
            gc.enable()


def _table_of(file: OpenedFile, asked: Roles, pointers: Sequence[Pointer | None], as_pairs: bool) -> Table:
    """Return a file's rows, by the first of the pointers that fits it."""
    *remembered, last = dict.fromkeys(
        x or Pointer(prompt=asked.prompt, response=asked.response) for x in pointers
    )
    for pointer in remembered:
        with suppress(PathError):
            return _rows_by(pointer, file, asked, as_pairs)
    return _rows_by(last, file, asked, as_pairs)


def _rows_by(pointer: Pointer, file: OpenedFile, asked: Roles, as_pairs: bool) -> Table:
    """Return a file's rows. A `prompt` or `response` is a column if there is one, and otherwise a path."""
    if pointer.is_beyond_columns:
        return _finished(file.followed(pointer), asked, as_pairs)
    table = file.table(asked)
    paths = [x for x in pointer.paths.values() if _LIKE_A_PATH.search(x) and not has_column(table, x)]
    if not paths or as_pairs or is_export(table):
        return _finished(table, asked, as_pairs)
    with suppress(GrayzoneError):
        rows = _finished(table, asked, as_pairs)
        if all(has_column(rows, path) for path in paths):
            return rows
    try:
        return _finished(file.followed(pointer), asked, as_pairs)
    except PathError:
        # The paths may start at records that were found within the document.
        return _finished(follow(file.path, table_documents(table), pointer), asked, as_pairs)


def _finished(table: Table, asked: Roles, as_pairs: bool) -> Table:
    pointer = table.pointer
    if as_pairs or (pointer and pointer.finds_responses):
        return table
    rows = converted(table, replace(asked, prompt=table.pointed_column(asked.prompt or "") or asked.prompt))
    return replace(rows, pointer=rows.pointer or pointer)


def _results_beside(samples: Table) -> list[Table]:
    tables = []
    for path in results_beside(samples.path):
        # The user did not name this file, so a fault in it must not stop the import.
        with suppress(GrayzoneError):
            tables.append(read_file(path, Roles()))
    return [table for table in tables if table.kind is FileKind.LM_EVAL_RESULTS]
