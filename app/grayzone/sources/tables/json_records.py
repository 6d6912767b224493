"""JSON and JSONL: objects become rows, and nested fields become columns by dotted path."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.conversion import converted
from grayzone.sources.logs.inspect_logs import is_inspect_log, table_of_log
from grayzone.sources.logs.lm_eval import results_table
from grayzone.sources.logs.shapes import conversation_in
from grayzone.sources.logs.tools import table_of_tool
from grayzone.sources.logs.turns import is_conversation, is_message
from grayzone.sources.roles import Roles, guess_roles, names_a_role
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text, fields_of, parse_documents, table_of_records

_MESSAGE_KEYS = {"role", "content", "from", "value", "name", "tool_calls", "tool_call_id"}
_RECORDS_TO_TRY, _LISTS_TO_TRY = 20, 50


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
        if known := table_of_tool(path, documents):
            return known
        documents = _unwrap(path, documents[0], asked, remarks)
    # Bare messages are one conversation. With other fields, or only one speaker, they are a table.
    bare = all(isinstance(each, dict) and each.keys() <= _MESSAGE_KEYS for each in documents)
    if (
        bare
        and is_conversation(documents)
        and len({str(each.get("role") or each.get("from")) for each in documents}) > 1
    ):
        documents = [documents]
    return _table_of_series(path, documents, remarks)


def _table_of_series(path: Path, documents: list[Any], remarks: list[str]) -> Table:
    if known := table_of_tool(path, documents):
        return known
    mixed = _mixed_fields(documents)
    # Each document is let go once it is a row, so that the two are not all in memory at once.
    documents.reverse()
    taken = (documents.pop() for _ in range(len(documents)))
    records = ({"messages": each} if is_conversation(each) else _whole(each, mixed) for each in taken)
    return table_of_records(path, records, remarks)


def _mixed_fields(documents: list[Any]) -> list[str]:
    """Return the fields with a role that are an object in some records, and text or a list in others."""
    records = [each for each in documents if isinstance(each, dict)]
    objects = {key for each in records for key, value in each.items() if isinstance(value, dict)}
    return [
        key
        for key in objects
        if names_a_role(key, Roles())
        if any(each.get(key) and not isinstance(each[key], dict) for each in records)
    ]


def _whole(record: Any, mixed: list[str]) -> Any:
    """Return a record whose mixed fields also hold their objects as text, or those cells would be empty."""
    if not mixed or not isinstance(record, dict):
        return record
    fields = []
    for key, value in record.items():
        if key in mixed and value and isinstance(value, dict):
            fields += [(key, as_text(value)), *((f"{key}.{name}", item) for name, item in value.items())]
        else:
            fields.append((key, value))
    return fields_of(fields)


def _unwrap(path: Path, document: Any, asked: Roles, remarks: list[str]) -> list[Any]:
    """Return the records of a lone document: a list, columns, an object around one list, or one record."""
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        if columns := _as_columns(document, asked):
            if len({len(cells) for cells in columns.values()}) > 1:
                lengths = ", ".join(f"{name!r} has {len(cells)}" for name, cells in columns.items())
                raise GrayzoneError(f"The lists in {path} differ in length: {lengths}.")
            return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
        if not _is_record(document, asked):
            return _rows_within(path, document, remarks) or [document]
    return [document]


def _is_record(document: dict[str, Any], asked: Roles) -> bool:
    is_reply = is_message(document) or document.get("object") in ("chat.completion", "response")
    return is_reply or any(isinstance(v, str) and names_a_role(k, asked) for k, v in document.items())


def _rows_within(path: Path, document: dict[str, Any], remarks: list[str]) -> list[Any]:
    """Return the records that an object only wraps: its one list, or the one that has responses."""
    lists = dict(_lists_in(document, ""))
    outer = [name for name in lists if name in document]
    if len(outer) == 1 and not is_conversation(lists[outer[0]]):
        # One run of an agent may have a list of tools beside its conversation.
        rest = {key: value for key, value in document.items() if key not in outer}
        is_aside = not _has_responses(path, lists[outer[0]]) and _has_responses(path, [rest])
        found = [] if is_aside else outer
    elif _is_keyed(path, document):
        return [{"key": key} | record for key, record in document.items()]
    elif conversation_in(document) or _has_responses(path, [document]):
        found = []
    else:
        found = [name for name in list(lists)[:_LISTS_TO_TRY] if _has_responses(path, lists[name])]
    if len(found) != 1:
        return []
    if len(document) > 1 or found != outer:
        remarks.append(f"The rows are the list under {found[0]!r}; the fields beside it are left out.")
    return lists[found[0]]


def _lists_in(document: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists_in(value, f"{prefix}{key}.")
        elif value and isinstance(value, list) and isinstance(value[0], dict):
            yield prefix + key, value


def _is_keyed(path: Path, document: dict[str, Any]) -> bool:
    """Return whether an object holds like records under their ids."""
    records = list(document.values())
    if len(records) < 2 or any(names_a_role(key, Roles()) for key in document):
        return False
    alike = all(isinstance(each, dict) and each.keys() == records[0].keys() for each in records)
    return alike and len(records[0]) > 1 and _has_responses(path, records)


def _has_responses(path: Path, records: list[Any]) -> bool:
    table = table_of_records(path, [each for each in records[:_RECORDS_TO_TRY] if isinstance(each, dict)])
    return len(table.columns) > 0 and bool(_named_response(converted(table, Roles())))


def _named_response(table: Table) -> str | None:
    """Return the response column, unless it is so only for being the only one."""
    name = guess_roles(table, Roles()).response
    return name if name and names_a_role(name.rpartition(".")[2], Roles()) else None


def _as_columns(document: dict[str, Any], asked: Roles) -> dict[str, list[Any]]:
    """Return the cells of each column, where a table was saved as lists or, as pandas does, by row number."""
    values = list(document.values())
    if all(isinstance(v, dict) and v.keys() == values[0].keys() and all(map(str.isdigit, v)) for v in values):
        columns = {name: [cells[row] for row in values[0]] for name, cells in document.items()}
    elif all(isinstance(value, list) for value in values):
        columns = document
    else:
        return {}
    named = (cells for name, cells in columns.items() if names_a_role(name, asked))
    return columns if any(not any(isinstance(cell, dict) for cell in cells) for cells in named) else {}
