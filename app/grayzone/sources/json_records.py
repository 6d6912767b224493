"""JSON and JSONL: objects become rows, and nested fields become columns by dotted path."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.roles import Roles, names_a_role
from grayzone.sources.table import Table, distinct_names, storable

_SPACE = re.compile(r"\s*")


class _Number(str):
    """A number as it was spelled, so that `1.10` and a 17-digit id come back unchanged."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) == len(pairs):
        return fields
    return dict(zip(distinct_names(key for key, _ in pairs), (value for _, value in pairs), strict=True))


_DECODER = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=_Number, object_pairs_hook=_object, strict=False
)


def read_json(path: Path, text: str, asked: Roles) -> Table:
    """Read one document or a series of them, whatever the file's name says."""
    try:
        return table_of_documents(path, list(_documents(text)), asked)
    except json.JSONDecodeError as error:
        raise GrayzoneError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from error
    except RecursionError as error:
        raise GrayzoneError(f"{path} is nested too deeply to read.") from error


def table_of_documents(path: Path, documents: list[Any], asked: Roles) -> Table:
    remarks: list[str] = []
    records = _unwrap(path, documents[0], asked, remarks) if len(documents) == 1 else documents
    flat = [_row(path, number, record) for number, record in enumerate(records, 1)]
    columns = list(dict.fromkeys(name for cells in flat for name in cells))
    return Table(path, columns, [[cells.get(name, "") for name in columns] for cells in flat], remarks)


def _documents(text: str) -> Iterator[Any]:
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        document, position = _DECODER.raw_decode(text, space.end())
        yield document


def _unwrap(path: Path, document: Any, asked: Roles, remarks: list[str]) -> list[Any]:
    """The records of a lone document: a list, columns, an object around one list, or one record."""
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        if columns := _as_columns(document, asked):
            if len({len(cells) for cells in columns.values()}) > 1:
                lengths = ", ".join(f"{name!r} has {len(cells)}" for name, cells in columns.items())
                raise GrayzoneError(f"The lists in {path} differ in length: {lengths}.")
            return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
        lists = [k for k, v in document.items() if v and isinstance(v, list) and isinstance(v[0], dict)]
        is_record = any(isinstance(v, str) and names_a_role(k, asked) for k, v in document.items())
        if len(lists) == 1 and not is_record:
            if len(document) > 1:
                remarks.append(f"Read the list under {lists[0]!r}, and not the fields beside it.")
            return list(document[lists[0]])
    return [document]


def _as_columns(document: dict[str, Any], asked: Roles) -> dict[str, list[Any]]:
    """The cells of each column, where a table was saved as lists or, as pandas does, by row number."""
    values = list(document.values())
    if all(isinstance(v, dict) and v.keys() == values[0].keys() and all(map(str.isdigit, v)) for v in values):
        columns = {name: [cells[row] for row in values[0]] for name, cells in document.items()}
    elif all(isinstance(value, list) for value in values):
        columns = document
    else:
        return {}
    named = (cells for name, cells in columns.items() if names_a_role(name, asked))
    return columns if any(not any(isinstance(cell, dict) for cell in cells) for cells in named) else {}


def _row(path: Path, number: int, record: Any) -> dict[str, str]:
    if not isinstance(record, dict):
        raise GrayzoneError(
            f'Record {number} of {path} is not an object. Each must look like {{"response": "…"}}.'
        )
    return _object([(storable(name), storable(cell)) for name, cell in _flatten(record, "")])


def _flatten(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if value and isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            cell = str(value) if isinstance(value, str) else "" if value is None else _as_json(value)
            yield prefix + key, cell


def _as_json(value: Any) -> str:
    if isinstance(value, _Number):
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_as_json(key)}: {_as_json(item)}' for key, item in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)
