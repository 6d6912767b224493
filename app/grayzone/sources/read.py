"""Choosing the reader for a file."""

import re
from dataclasses import replace
from pathlib import Path

from bs4.dammit import UnicodeDammit

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.delimited import read_delimited
from grayzone.sources.formula_guard import unguard_table
from grayzone.sources.json_records import read_json
from grayzone.sources.pairs import split_pairs
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.yaml_records import read_yaml

READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".yaml": read_yaml,
    ".yml": read_yaml,
}

# Around a table that was copied out of a chat. The first line break is kept, and with it the line numbers.
_CODE_FENCE = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)


def read_table(path: Path, asked: Roles | None = None) -> Table:
    """Read a file with every cell as the text it was. `asked` helps to find the header."""
    with file_errors(f"read {path}"):
        content = path.read_bytes()
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise GrayzoneError(f"Cannot read {path}: its name must end in {', '.join(READERS)}.")
    # Unlike statistical detectors, this never takes valid UTF-8 for something else.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    fenced = _CODE_FENCE.fullmatch(text)
    table = reader(path, fenced[1] if fenced else text, asked or Roles())
    if not table.rows or not table.columns:
        raise GrayzoneError(f"{path} has no rows.")
    remarks = ["Passed over the code fence around the file."] if fenced else []
    if decoded.original_encoding not in (None, "utf-8", "utf-16le", "utf-16be"):
        remarks.append(f"Read as {decoded.original_encoding}, since it is not valid UTF-8.")
    return split_pairs(unguard_table(replace(table, remarks=[*table.remarks, *remarks])))
