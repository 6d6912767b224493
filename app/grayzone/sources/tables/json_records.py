"""JSON and JSONL: objects become rows, and nested fields become columns by dotted path."""

import json
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.logs.inspect_logs import is_inspect_log, table_of_log
from grayzone.sources.logs.lm_eval import results_table
from grayzone.sources.logs.turns import is_conversation
from grayzone.sources.roles import Roles, names_a_role
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import parse_documents, table_of_records

_MESSAGE_KEYS = {"role", "content", "from", "value", "name", "tool_calls", "tool_call_id"}


def read_json(path: Path, text: str, asked: Roles, *, is_piece: bool = False) -> Table:
    """Read one document or a series of them, whatever the file's name says.

    In a piece of a file, each document is one record, however few there are.
    """
    try:
        documents = list(parse_documents(path, text))
        return (
            _table_of_series(path, documents, []) if is_piece else table_of_documents(path, documents, asked)
        )
    except json.JSONDecodeError as error:
        raise GrayzoneError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{error.msg.removesuffix(' at').replace(' starting', ', starting there')}."
        ) from error


def table_of_documents(path: Path, documents: list[Any], asked: Roles) -> Table:
    remarks: list[str] = []
    if len(documents) == 1:
        if is_inspect_log(documents[0]):
            return table_of_log(path, documents[0], documents[0].get("samples") or [])
        if results := results_table(path, documents[0]):
            return results
        documents = _unwrap(path, documents[0], asked, remarks)
    # Bare messages are one conversation. With other fields, or only one speaker, they are a table.
    bare = is_conversation(documents) and all(each.keys() <= _MESSAGE_KEYS for each in documents)
    if bare and len({str(each.get("role") or each.get("from")) for each in documents}) > 1:
        documents = [documents]
    return _table_of_series(path, documents, remarks)


def _table_of_series(path: Path, documents: list[Any], remarks: list[str]) -> Table:
    records = ({"messages": each} if is_conversation(each) else each for each in documents)
    return table_of_records(path, records, remarks)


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
        if len(lists) == 1 and not is_record and not is_conversation(document[lists[0]]):
            if len(document) > 1:
                remarks.append(
                    f"The rows are the list under {lists[0]!r}; the fields beside it are left out."
                )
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
