"""Choosing the reader for a file, and bringing what it read into rows of responses."""

import codecs
import gzip
import hashlib
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.checking import passages_of
from grayzone.sources.choices import Choices, has_column
from grayzone.sources.conversion import converted
from grayzone.sources.decoding import NotTextError, decode
from grayzone.sources.exports.formula_guard import unguard_table
from grayzone.sources.folders import files_in
from grayzone.sources.limits import check_size, gunzip, too_deep
from grayzone.sources.logs.batch_files import join_batches
from grayzone.sources.logs.inspect_logs import read_eval
from grayzone.sources.logs.lm_eval import results_beside, with_model
from grayzone.sources.memory import check_memory, memory_errors
from grayzone.sources.pointing.documents import json_documents, table_documents, unpacked
from grayzone.sources.pointing.following import follow
from grayzone.sources.pointing.paths import PathError
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.revisiting import Revisit, stamp_of
from grayzone.sources.roles import Roles, guess_roles, is_export
from grayzone.sources.sides import model_columns, response_columns
from grayzone.sources.study_files import study_kind
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.arrow import read_arrow
from grayzone.sources.tables.delimited import read_delimited
from grayzone.sources.tables.frames import read_frame
from grayzone.sources.tables.json_records import read_json
from grayzone.sources.tables.parquet import read_parquet
from grayzone.sources.tables.xlsx import read_xlsx
from grayzone.sources.tables.yaml_records import read_yaml, yaml_documents
from grayzone.strings import counted, storable

if TYPE_CHECKING:
    import pandas as pd

# Around a table that was copied out of a chat. The first line break is kept, and with it the line numbers.
_CODE_FENCE = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)
# An object, or lists of them. A log whose lines start with "[12:00]" is none.
_JSON_START = re.compile(rb'[\s\[]*\{\s*"')
_LIKE_A_PATH = re.compile(r"[.\[$]")
# A column of the figures that commands print with --json.
_END_OF_INTERVAL = re.compile(r"(\w+_)?low")
_GZIP_START = b"\x1f\x8b"

_TEXT_READERS: dict[str, Callable[[Path, str, Roles], Table]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".yaml": read_yaml,
    ".yml": read_yaml,
}
_BINARY_READERS: dict[str, Callable[[Path, bytes, Roles], Table]] = {
    ".xlsx": read_xlsx,
    ".parquet": read_parquet,
    ".arrow": read_arrow,
    ".feather": read_arrow,
    ".eval": read_eval,
}
_FORMAT_NAMES = {
    ".csv": "CSV", ".tsv": "TSV", ".jsonl": "JSON Lines", ".ndjson": "JSON Lines", ".yaml": "YAML",
    ".yml": "YAML", ".xlsx": "Excel workbook", ".parquet": "Parquet", ".arrow": "Arrow", ".feather": "Arrow",
    ".eval": "Inspect log",
}  # fmt: skip
_KNOWN = (*_TEXT_READERS, *_BINARY_READERS)
SUFFIXES = (*_KNOWN, ".traj", ".gz")


def _table_of_text(
    reader: Callable[[Path, str, Roles], Table], path: Path, text: str, remarks: list[str], asked: Roles
) -> Table:
    if fenced := _CODE_FENCE.fullmatch(text):
        remarks.insert(0, "Passed over the code fence around the file.")
    table = reader(path, fenced[1] if fenced else text, asked)
    table = replace(table, remarks=[*table.remarks, *remarks])
    return unguard_table(table) if reader is read_delimited else table


def read_piece(path: Path, piece: bytes | Table, told: Choices, *, is_first: bool) -> Table:
    """Return the rows of some lines of JSON, or of part of a table. Only the first must have every path."""
    content = piece if isinstance(piece, Table) else decode(path, piece, None)[0]
    file = _File(path, content, partial(read_json, is_piece=True), is_piece=not is_first)
    return _table_of(file, told.roles, [told.pointer], bool(told.is_pair))


def read_documents(path: Path, encoding: str | None = None) -> list[Any]:
    """Return the documents that a pointer is followed through. Those of a table are its rows."""
    with _reading(path):
        return _open(path, Roles(), encoding).documents()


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
        _read,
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
    # A folder of Inspect logs often has a cancelled run, which should not hold up the others.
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
    try:
        with memory_errors(name):
            table = read_frame(Path(name), frame)
            file = _File(table.path, table)
            table = _table_of(file, asked or Roles(), (pointer, otherwise or pointer), as_pairs)
    except RecursionError as error:
        raise too_deep(Path(name)) from error
    if not table.rows or not table.columns:
        raise GrayzoneError(f"{name} has no rows.")
    return table


def format_of(table: Table) -> str:
    """What a file was taken for."""
    return table.format or _FORMAT_NAMES.get(_own_suffix(table.path), "JSON")


def _own_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _read_folder(folder: Path, read: Callable[[Path], Table], holds: Callable[[Table], bool]) -> list[Table]:
    """Read a folder's files of responses. Its notes and settings should not hold up the logs."""
    files = files_in(folder)
    readable = [path for path in files if _suffix(path)]
    tables, unfit = [], []
    for path in [x for x in readable if not study_kind(x)] or readable:
        try:
            tables.append(read(path))
        except PathError as error:
            unfit.append(error)
    if unfit and not tables:
        raise unfit[0]
    if not tables:
        raise GrayzoneError(f"{folder} holds no file of JSON, and none that ends in {', '.join(_KNOWN)}.")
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
    """Read what may be new in a folder that the project has files from, which may be nothing."""
    tables, paths = [], [path for path in readable_in(folder) if not revisit.is_output(path)]
    unread = [path for path in paths if anew or not revisit.has_taken(path)]
    for path in unread:
        with suppress(PathError):
            table = read(path)
            if holds(table) and (not is_export(table) or revisit.takes_export(path)):
                tables.append(table)
    if tables and (passed := len(paths) - len(unread)):
        tables[0].remarks.append(f"Passed over {counted(passed, 'file')} that the project already has.")
    # A canceled Inspect run is no error here.
    return tables if any(table.rows for table in tables) else []


def readable_in(folder: Path) -> list[Path]:
    """Return a folder's files that are of a kind to hold responses."""
    return [path for path in files_in(folder) if _suffix(path) and not study_kind(path)]


def left_out_in(folders: Iterable[Path], revisit: Revisit) -> list[Path]:
    """Return the files that gave no rows and may be logs. What only adds to a log is not among them."""

    def may_be_log(path: Path) -> bool:
        with suppress(GrayzoneError):
            table = _read(path, Roles())
            is_own = is_export(table) or any(map(_END_OF_INTERVAL.fullmatch, table.columns))
            return table.kind is FileKind.PLAIN and bool(table.rows) and not is_own
        return True

    paths = (path for folder in folders if folder.is_dir() for path in readable_in(folder))
    return [path for path in paths if not revisit.accounts_for(path) and may_be_log(path)]


def _may_hold_pairs(table: Table) -> bool:
    return bool(table.rows and (response_columns(table) or model_columns(table.columns)))


def _may_hold_responses(table: Table, asked: Roles) -> bool:
    if table.kind is not FileKind.PLAIN:
        return True
    try:
        return bool(table.rows and guess_roles(table, Roles(asked.response)).response)
    except GrayzoneError:
        return False


def _suffix(path: Path) -> str | None:
    """The suffix that says how to read a file: its own, or JSON's if it starts as JSON does."""
    if (own := _own_suffix(path)) in _KNOWN:
        return own
    if not path.is_file():
        return None
    with file_errors(f"read {path}"), path.open("rb") as file:
        try:
            head = (gzip.open(file) if file.peek(2).startswith(_GZIP_START) else file).read(1000)  # noqa: SIM115
        except (gzip.BadGzipFile, EOFError, zlib.error):
            return None
    # Without byte-order marks and the zeros of UTF-16.
    return ".json" if _JSON_START.match(head.translate(None, b"\0\xef\xbb\xbf\xfe\xff")) else None


def _read(
    path: Path,
    asked: Roles,
    encoding: str | None = None,
    unless_unicode: bool = False,
    as_pairs: bool = False,
    pointers: Sequence[Pointer | None] = (None,),
) -> Table:
    with _reading(path):
        stamp, file = stamp_of(path), _open(path, asked, encoding, unless_unicode)
        table = _table_of(file, asked, pointers, as_pairs)
        passages = passages_of(file.content) if isinstance(file.content, str) else ()
        return replace(table, sha256=file.sha256, stamp=stamp, passages=passages)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with memory_errors(path):
            yield
    except RecursionError as error:
        raise too_deep(path) from error


@dataclass(frozen=True)
class _File:
    """A file's `content`: its table, or the text of JSON or YAML, which `reader` makes a table of."""

    path: Path
    content: Table | str
    reader: Callable[[Path, str, Roles], Table] = read_json
    remarks: tuple[str, ...] = ()
    sha256: str | None = None
    is_piece: bool = False

    def followed(self, pointer: Pointer) -> Table:
        table = follow(self.path, self.documents(), pointer, is_strict=not self.is_piece)
        remarks = self.content.remarks if isinstance(self.content, Table) else self.remarks
        return replace(table, remarks=[*table.remarks, *remarks])

    def table(self, asked: Roles) -> Table:
        if isinstance(self.content, Table):
            return self.content
        return _table_of_text(self.reader, self.path, self.content, [*self.remarks], asked)

    def documents(self) -> list[Any]:
        if isinstance(self.content, Table):
            return table_documents(self.content)
        fenced = _CODE_FENCE.fullmatch(self.content)
        parse = yaml_documents if self.reader is read_yaml else json_documents
        return unpacked(parse(self.path, fenced[1] if fenced else self.content))


def _open(path: Path, asked: Roles, encoding: str | None, unless_unicode: bool = False) -> _File:
    with file_errors(f"read {path}"):
        size = path.stat().st_size
    if (suffix := _suffix(path)) is None:
        raise GrayzoneError(
            f"Cannot read {path}: it must hold JSON, or its name must end in {', '.join(_KNOWN)}, "
            "with or without .gz after it."
        )
    if kind := study_kind(path):
        raise GrayzoneError(f"{path} holds a debate study's {kind}, and no responses. Open it on its own.")
    check_size(path, size)
    # Text is held three times: as bytes, decoded, and as cells. The other formats need less beside the bytes.
    check_memory(path, size if suffix in _BINARY_READERS else 3 * size)
    content, sha256 = _content(path)
    if suffix in _BINARY_READERS:
        return _File(path, _BINARY_READERS[suffix](path, content, asked), sha256=sha256)
    text, remarks = (_decode_as_before if unless_unicode else decode)(path, content, encoding)
    # Nothing holds the bytes while the text is read.
    del content
    if (reader := _TEXT_READERS[suffix]) is read_delimited:
        return _File(path, _table_of_text(reader, path, text, remarks, asked), sha256=sha256)
    return _File(path, text, reader, tuple(remarks), sha256)


def _table_of(file: _File, asked: Roles, pointers: Sequence[Pointer | None], as_pairs: bool) -> Table:
    """Return a file's rows, by the first of the pointers that fits it."""
    *remembered, last = dict.fromkeys(
        x or Pointer(prompt=asked.prompt, response=asked.response) for x in pointers
    )
    for pointer in remembered:
        with suppress(PathError):
            return _rows_by(pointer, file, asked, as_pairs)
    return _rows_by(last, file, asked, as_pairs)


def _rows_by(pointer: Pointer, file: _File, asked: Roles, as_pairs: bool) -> Table:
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


def _decode_as_before(path: Path, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """Decode in a remembered `encoding`, unless the bytes plainly are in another."""
    # UTF-8 is named to get past a bad byte, which says nothing against a later file of Windows-1252.
    if encoding and (_is_unicode(content) or re.fullmatch("utf[-_]?8", encoding.lower())):
        with suppress(NotTextError):
            return decode(path, content, None)
    return decode(path, content, encoding)


def _is_unicode(content: bytes) -> bool:
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    # UTF-16 without its mark, and the ISO 2022 encodings, can pass for UTF-8.
    return b"\0" not in content and b"\x1b$" not in content


def _content(path: Path) -> tuple[bytes, str]:
    """Return a file's unpacked bytes, and the SHA-256 of the file as it lies on disk."""
    with file_errors(f"read {path}"):
        content = path.read_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    # By content, since browsers unpack a download and keep its name.
    return gunzip(path, content) if content.startswith(_GZIP_START) else content, sha256


def _results_beside(samples: Table) -> list[Table]:
    tables = []
    for path in results_beside(samples.path):
        # The user did not name this file, so a fault in it must not stop the import.
        with suppress(GrayzoneError):
            tables.append(_read(path, Roles()))
    return [table for table in tables if table.kind is FileKind.LM_EVAL_RESULTS]
