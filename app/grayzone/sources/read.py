"""Choosing the reader for a file, and bringing what it read into rows of responses."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bs4.dammit import UnicodeDammit

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.conversion import converted
from grayzone.sources.exports.formula_guard import unguard_table
from grayzone.sources.limits import check_size, gunzip, too_deep
from grayzone.sources.logs.batch_files import join_batches
from grayzone.sources.logs.inspect_logs import read_eval
from grayzone.sources.logs.lm_eval import results_beside, with_model
from grayzone.sources.memory import check_memory, memory_errors
from grayzone.sources.roles import Roles
from grayzone.sources.table import Kind, Table
from grayzone.sources.tables.delimited import read_delimited
from grayzone.sources.tables.frames import read_frame
from grayzone.sources.tables.json_records import read_json
from grayzone.sources.tables.parquet import read_parquet
from grayzone.sources.tables.xlsx import read_xlsx
from grayzone.sources.tables.yaml_records import read_yaml

if TYPE_CHECKING:
    import pandas as pd

# Around a table that was copied out of a chat. The first line break is kept, and with it the line numbers.
_CODE_FENCE = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)


def _decoded(reader: Callable[[Path, str, Roles], Table], path: Path, content: bytes, asked: Roles) -> Table:
    """Decode `content` and read it with a reader of text."""
    # One emoji makes Python keep the whole text at four bytes a character. The cells are one more copy.
    width = 1 if content.isascii() else 4 if b"\xf0" in content else 2
    check_memory(path, (width + 1) * len(content))
    # Unlike statistical detectors, this never takes valid UTF-8 for something else.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text[:8]:
        raise GrayzoneError(f"{path} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8.")
    fenced = _CODE_FENCE.fullmatch(text)
    table = reader(path, fenced[1] if fenced else text, asked)
    remarks = ["Passed over the code fence around the file."] if fenced else []
    if decoded.original_encoding not in (None, "utf-8", "utf-16le", "utf-16be"):
        remarks.append(f"Read as {decoded.original_encoding}, since it is not valid UTF-8.")
    return replace(table, remarks=[*table.remarks, *remarks])


def _read_csv(path: Path, content: bytes, asked: Roles) -> Table:
    return unguard_table(_decoded(read_delimited, path, content, asked))


READERS: dict[str, Callable[[Path, bytes, Roles], Table]] = {
    ".csv": _read_csv,
    ".tsv": _read_csv,
    ".xlsx": read_xlsx,
    ".parquet": read_parquet,
    ".json": partial(_decoded, read_json),
    ".jsonl": partial(_decoded, read_json),
    ".ndjson": partial(_decoded, read_json),
    ".yaml": partial(_decoded, read_yaml),
    ".yml": partial(_decoded, read_yaml),
    ".eval": read_eval,
}
SUFFIXES = (*READERS, ".gz")
read_piece_of_lines = partial(_decoded, partial(read_json, is_piece=True))


def read_table(path: Path, asked: Roles | None = None) -> Table:
    """Read a file with every cell as the text it was. `asked` helps to find the header."""
    return read_tables([path], asked)[0]


def read_tables(paths: Iterable[Path], asked: Roles | None = None) -> list[Table]:
    """Read files together. One that only adds to another, as a Batch input does, yields no table."""
    tables = [_read(path, asked or Roles()) for path in paths]
    results = [table for table in tables if table.kind is Kind.LM_EVAL_RESULTS]
    if results and all(table.kind is not Kind.LM_EVAL_SAMPLES for table in tables):
        raise GrayzoneError(
            f"{results[0].path} holds only the totals of an lm-evaluation-harness run. "
            "Open its samples_*.jsonl, which --log_samples writes."
        )
    # A folder of Inspect logs often has a cancelled run, which should not hold up the others.
    empty = [table for table in tables if not table.rows or not table.columns]
    for table in empty:
        if table.kind is not Kind.INSPECT or len(empty) == len(tables):
            raise GrayzoneError(" ".join([f"{table.path} has no rows.", *table.remarks]))
    tables = [
        with_model(table, results, _results_beside(table)) if table.kind is Kind.LM_EVAL_SAMPLES else table
        for table in join_batches(tables)
        if table.rows and table.kind is not Kind.LM_EVAL_RESULTS
    ]
    for table in empty:
        tables[0].remarks.append(f"Passed over {table.path.name}, which has no samples.")
    return tables


def table_of_frame(frame: "pd.DataFrame", name: str, asked: Roles | None = None) -> Table:
    """Read a DataFrame as if it were a file of this name."""
    try:
        with memory_errors(name):
            table = converted(read_frame(Path(name), frame), asked or Roles())
    except RecursionError as error:
        raise too_deep(Path(name)) from error
    if not table.rows or not table.columns:
        raise GrayzoneError(f"{name} has no rows.")
    return table


def _read(path: Path, asked: Roles) -> Table:
    with file_errors(f"read {path}"):
        size = path.stat().st_size
    reader = READERS.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if reader is None:
        raise GrayzoneError(
            f"Cannot read {path}: its name must end in {', '.join(READERS)}, with or without .gz after it."
        )
    check_size(path, size)
    # Text is held three times: as bytes, decoded, and as cells. The other formats need less beside the bytes.
    check_memory(path, size if reader in (read_xlsx, read_parquet, read_eval) else 3 * size)
    try:
        with memory_errors(path):
            return converted(reader(path, _content(path), asked), asked)
    except RecursionError as error:
        raise too_deep(path) from error


def _content(path: Path) -> bytes:
    with file_errors(f"read {path}"):
        content = path.read_bytes()
    # By content, since browsers unpack a download and keep its name.
    return gunzip(path, content) if content.startswith(b"\x1f\x8b") else content


def _results_beside(samples: Table) -> list[Table]:
    tables = []
    for path in results_beside(samples.path):
        # The user did not name this file, so a fault in it must not stop the import.
        with suppress(GrayzoneError):
            tables.append(_read(path, Roles()))
    return [table for table in tables if table.kind is Kind.LM_EVAL_RESULTS]
