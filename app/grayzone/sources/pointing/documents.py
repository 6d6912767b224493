"""The documents that a pointer is followed through."""

import json
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import parse_documents
from grayzone.sources.tables.values import structure_in


def json_documents(path: Path, text: str) -> list[Any]:
    try:
        # A logger that is handed JSON often encodes it once more.
        return [structure_in(x) or x if isinstance(x, str) else x for x in parse_documents(path, text)]
    except json.JSONDecodeError as error:
        raise GrayzoneError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{error.msg.removesuffix(' at').replace(' starting', ', starting there')}."
        ) from error


def unpacked(documents: list[Any]) -> list[Any]:
    """Return the items of a lone list, so that JSON and JSON Lines have the same paths."""
    return documents[0] if len(documents) == 1 and isinstance(documents[0], list) else documents


def table_documents(table: Table) -> list[Any]:
    """Return each row as an object, with the JSON in its cells decoded and its dotted columns nested."""
    names = set(table.columns)
    ways = [name.split(".") for name in table.columns]
    # Where `a` is a column, `a.b` cannot lie within it.
    ways = [
        [name] if "" in way or any(".".join(way[:end]) in names for end in range(1, len(way))) else way
        for name, way in zip(table.columns, ways, strict=True)
    ]
    documents = []
    for cells in table.rows:
        document: dict[str, Any] = {}
        for (*outer, key), cell in zip(ways, cells, strict=True):
            within = document
            for name in outer:
                within = within.setdefault(name, {})
            within[key] = structure_in(cell) or cell or None
        documents.append(document)
    return documents
