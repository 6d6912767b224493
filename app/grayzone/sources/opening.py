"""Opening one file: telling its format, unpacking and decoding it, and choosing its reader."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.decoding import decode, decode_as_before, without_marks
from grayzone.sources.exports.formula_guard import unguard_table
from grayzone.sources.limits import check_size, gunzip
from grayzone.sources.logs.inspect_logs import read_eval
from grayzone.sources.memory import check_memory
from grayzone.sources.pointing.documents import json_documents, table_documents, unpacked
from grayzone.sources.pointing.following import follow
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.roles import Roles
from grayzone.sources.study_files import study_kind
from grayzone.sources.table import Table
from grayzone.sources.tables.arrow import read_arrow
from grayzone.sources.tables.delimited import read_delimited
from grayzone.sources.tables.json_records import read_json
from grayzone.sources.tables.parquet import read_parquet
from grayzone.sources.tables.xlsx import read_xlsx
from grayzone.sources.tables.yaml_records import read_yaml, yaml_documents

# Around a table that was copied out of a chat. The first line break is kept, and with it the line numbers.
_CODE_FENCE = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)
# An object, or lists of them. A log whose lines start with "[12:00]" is none.
_JSON_START = re.compile(rb'[\s\[]*\{\s*"')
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
KNOWN_SUFFIXES = (*_TEXT_READERS, *_BINARY_READERS)
SUFFIXES = (*KNOWN_SUFFIXES, ".traj", ".gz")


@dataclass(frozen=True)
class OpenedFile:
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
        return table.with_remarks(remarks)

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


def open_file(path: Path, asked: Roles, encoding: str | None, unless_unicode: bool = False) -> OpenedFile:
    with file_errors(f"read {path}"):
        size = path.stat().st_size
    if (suffix := suffix_of(path)) is None:
        raise GrayzoneError(
            f"Cannot read {path}: it must hold JSON, or its name must end in {', '.join(KNOWN_SUFFIXES)}, "
            "with or without .gz after it."
        )
    if kind := study_kind(path):
        raise GrayzoneError(f"{path} holds a debate study's {kind}, and no responses. Open it on its own.")
    check_size(path, size)
    # Text is held three times: as bytes, decoded, and as cells. The other formats need less beside the bytes.
    check_memory(path, size if suffix in _BINARY_READERS else 3 * size)
    content, sha256 = _content(path)
    if suffix in _BINARY_READERS:
        return OpenedFile(path, _BINARY_READERS[suffix](path, content, asked), sha256=sha256)
    text, remarks = (decode_as_before if unless_unicode else decode)(path, content, encoding)
    # Nothing holds the bytes while the text is read.
    del content
    if (reader := _TEXT_READERS[suffix]) is read_delimited:
        return OpenedFile(path, _table_of_text(reader, path, text, remarks, asked), sha256=sha256)
    return OpenedFile(path, text, reader, tuple(remarks), sha256)


def format_of(table: Table) -> str:
    """Return the name of the format that a file was taken for."""
    return table.format or _FORMAT_NAMES.get(_own_suffix(table.path), "JSON")


def suffix_of(path: Path) -> str | None:
    """Return the suffix that says how to read a file: its own, or JSON's if it starts as JSON does."""
    if (own := _own_suffix(path)) in KNOWN_SUFFIXES:
        return own
    if not path.is_file():
        return None
    with file_errors(f"read {path}"), path.open("rb") as file:
        try:
            head = (gzip.open(file) if file.peek(2).startswith(_GZIP_START) else file).read(1000)  # noqa: SIM115
        except (gzip.BadGzipFile, EOFError, zlib.error):
            return None
    return ".json" if _JSON_START.match(without_marks(head)) else None


def _own_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _content(path: Path) -> tuple[bytes, str]:
    """Return a file's unpacked bytes, and the SHA-256 of the file as it lies on disk."""
    with file_errors(f"read {path}"):
        content = path.read_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    # By content, since browsers unpack a download and keep its name.
    return gunzip(path, content) if content.startswith(_GZIP_START) else content, sha256


def _table_of_text(
    reader: Callable[[Path, str, Roles], Table], path: Path, text: str, remarks: list[str], asked: Roles
) -> Table:
    if fenced := _CODE_FENCE.fullmatch(text):
        remarks.insert(0, "Passed over the code fence around the file.")
    table = reader(path, fenced[1] if fenced else text, asked).with_remarks(remarks)
    return unguard_table(table) if reader is read_delimited else table
