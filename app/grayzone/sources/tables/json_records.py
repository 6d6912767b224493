"""JSON and JSONL: objects become rows, and nested fields become columns by dotted path."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.logs.shapes import replies_in
from grayzone.sources.logs.tools import table_of_tool
from grayzone.sources.logs.turns import is_conversation, is_message
from grayzone.sources.names import REPLY_WORDS, response_claim, singular_words
from grayzone.sources.pointing.documents import json_documents, unpacked
from grayzone.sources.pointing.following import follow, records_in
from grayzone.sources.pointing.lookups import JOINED, asks, with_their_tasks
from grayzone.sources.pointing.search import find_pointer
from grayzone.sources.pointing.turn_lists import paired_turns
from grayzone.sources.roles import Roles, names_a_role
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text, fields_of, table_of_records
from grayzone.sources.tables.values import has_words
from grayzone.strings import storable

_FEWEST_IDS, _ID = 20, re.compile(r"\d")
_MESSAGE_KEYS = {"role", "content", "from", "value", "name", "tool_calls", "tool_call_id"}


def read_json(path: Path, text: str, asked: Roles, *, is_piece: bool = False) -> Table:
    """Read one document or a series of them, whatever the file's name says.

    In a piece of a file, each document is one record, however few there are.
    """
    documents = json_documents(path, text)
    if is_piece:
        return _found(path, documents, asked, is_lone=False) or _table_of_series(path, documents, [])
    return table_of_documents(path, documents, asked)


def table_of_documents(path: Path, documents: list[Any], asked: Roles) -> Table:
    if len(documents) == 1:
        documents = _unwrap(path, documents[0], asked)
    if found := _found(path, documents, asked, is_lone=len(documents) == 1):
        return found
    # Bare messages are one conversation. With other fields, or only one speaker, they are a table.
    bare = all(isinstance(each, dict) and each.keys() <= _MESSAGE_KEYS for each in documents)
    if (
        bare
        and is_conversation(documents)
        and len({str(each.get("role") or each.get("from")) for each in documents}) > 1
    ):
        documents = [documents]
    return _table_of_series(path, documents, [])


def _table_of_series(path: Path, documents: list[Any], remarks: list[str]) -> Table:
    if known := table_of_tool(path, documents):
        return known
    mixed = _mixed_fields(documents)
    # Each document is let go once it is a row, so that the two are not all in memory at once.
    documents.reverse()
    taken = (documents.pop() for _ in range(len(documents)))
    records = (_named(each) if isinstance(each, list) else _whole(each, mixed) for each in taken)
    return table_of_records(path, records, remarks)


def _named(items: list[Any]) -> Any:
    """Return a record of a bare list of messages, or of an API's choices."""
    return (
        {"messages": items} if is_conversation(items) else {"choices": items} if replies_in(items) else items
    )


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


def _unwrap(path: Path, document: Any, asked: Roles) -> list[Any]:
    """Return the records of a lone document: a list, columns, or one record."""
    if isinstance(document, dict) and (columns := _as_columns(document, asked)):
        if len({len(cells) for cells in columns.values()}) > 1:
            lengths = ", ".join(f"{name!r} has {len(cells)}" for name, cells in columns.items())
            raise GrayzoneError(f"The lists in {path} differ in length: {lengths}.")
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    if not asked.response and (pairs := paired_turns(document)):
        return pairs
    return unpacked([document])


def _is_reply(document: Any) -> bool:
    return is_message(document) or (
        isinstance(document, dict) and document.get("object") in ("chat.completion", "response")
    )


def _found(path: Path, documents: list[Any], asked: Roles, *, is_lone: bool) -> Table | None:
    """Return the table that a known tool's entry makes, or else the search, unless the documents are rows."""
    if (known := table_of_tool(path, documents)) or not documents or _is_reply(documents[0]):
        return known
    if not (pointer := find_pointer(documents, asked, is_lone=is_lone)).paths:
        return None
    records = pointer.records or ""
    if pointer.response or not is_lone or records.count("*") > 1:
        remark = f"Made a row for each item in {records!r}."
        if pointer.response:
            remark = f"Took {pointer.response!r} for the responses, and made a row for each."
        table = replace(follow(path, documents, pointer), pointer=None, remarks=[remark])
        if f".{records}".endswith(".*[*]") and not pointer.response and "key" not in table.columns:
            # The name of each list may be all that tells which LLM wrote it.
            keys = (str(place.around and place.around.key) for place in records_in(documents, records))
            rows = [[*cells, storable(key)] for cells, key in zip(table.rows, keys, strict=False)]
            return replace(table, columns=[*table.columns, "key"], rows=rows)
        return table
    # The records of a mere wrapper are read as if it were not there.
    places = records_in(documents, records)
    name, kind = (records[:-3], "list") if records.endswith("[*]") else (records[:-2], "records")
    remark = f"The rows are the {kind} under {name!r}; the fields beside it are left out."
    remarks = [remark] if name and list(documents[0]) != [name] else []
    if kind == "list":
        if joined := with_their_tasks([place.value for place in places], documents[0]):
            remark = f"The rows are the list under {name!r}, each with the fields of the task that it names."
            return replace(_table_of_series(path, joined, [remark]), format=JOINED)
        return _table_of_series(path, [place.value for place in places], remarks)
    # Records may be kept under their prompts.
    are_asked = all(has_words(str(x.key)) and len(str(x.key)) > 40 for x in places[:20])
    name = "prompt" if are_asked and not any(asks(x.value) for x in places[:20]) else "key"
    keyed = [
        {name: x.key} | (x.value if isinstance(x.value, dict) else {"messages": x.value}) for x in places
    ]
    return _table_of_series(path, keyed, remarks)


def _has_a_role(key: str) -> bool:
    return " " not in key and (names_a_role(key, Roles()) or not REPLY_WORDS.isdisjoint(singular_words(key)))


def _as_columns(document: dict[str, Any], asked: Roles) -> dict[str, list[Any]]:
    """Return the cells of each column, where a table was saved as lists or, as pandas does, by row number."""
    values, names, rows = list(document.values()), document.get("columns"), document.get("data")
    if len(values) > 4 and all(isinstance(v, str) for v in values) and not any(map(_has_a_role, document)):
        # Responses may be kept under their prompts or their ids.
        for name, mark in (("prompt", r"\S \S+ \S"), ("id", r"\d")):
            if 10 * sum(bool(re.search(mark, key)) for key in document) > 9 * len(values):
                return {name: list(document), "response": values}
    if isinstance(names, list) and isinstance(rows, list) and rows:
        are_named = all(isinstance(name, str) for name in names)
        if are_named and all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return fields_of(list(zip(names, map(list, zip(*rows, strict=True)), strict=True)))
    columns = document if all(isinstance(value, list) for value in values) else _columns_by_id(document)
    named = (
        own for name, own in columns.items() if names_a_role(name, asked) or (own and response_claim(name))
    )
    return columns if any(not any(isinstance(cell, dict) for cell in cells) for cells in named) else {}


def _columns_by_id(document: dict[str, Any]) -> dict[str, list[Any]]:
    """Return the columns of a table that keeps each field as an object of ids, beside its totals."""
    fields = {x: own for x, own in document.items() if isinstance(own, dict) and all(map(_ID.search, own))}
    # However short it is, a table that pandas wrote has the same row numbers in every column.
    rows = {frozenset(fields.get(name, "-")) for name in document}
    if len(rows) > 1 or not all(map(str.isdigit, min(rows))):
        fields = {name: own for name, own in fields.items() if len(own) >= _FEWEST_IDS}
    rest = {name: own for name, own in document.items() if name not in fields}
    ids = list(dict.fromkeys(key for own in fields.values() for key in own))
    if any(2 * len(own) <= len(ids) for own in fields.values() if ids) or any(map(response_claim, rest)):
        return {}
    # The row numbers that pandas writes are no ids.
    named = {} if not rest and all(map(str.isdigit, ids)) else {"id": ids}
    columns = {name: [own.get(key) for key in ids] for name, own in fields.items()}
    totals = {name: [own] * len(ids) for name, own in rest.items()}
    are_rows = fields and all(len(as_text(own)) < 2000 for own in rest.values())
    return named | columns | totals if are_rows else {}
