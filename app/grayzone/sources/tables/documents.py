"""Parsing JSON with numbers kept as spelled, and turning records into rows of text."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import MOST_DEPTH, check_shape, check_table, too_deep, watch_memory
from grayzone.sources.memory import check_memory
from grayzone.sources.table import Table, distinct_names
from grayzone.strings import storable

_SPACE = re.compile(r"[\s\ufeff]*")  # Files joined with `cat` keep their byte-order marks.
_BYTES_PER_VALUE = 100
_quoted = json.JSONEncoder(ensure_ascii=False).encode


class Number(str):
    """A number as it was spelled, so that `1.10` and a 17-digit id come back unchanged."""


def fields_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) == len(pairs):
        return fields
    return dict(zip(distinct_names(key for key, _ in pairs), (value for _, value in pairs), strict=True))


_DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=Number, object_pairs_hook=fields_of, strict=False
)


def parse_documents(path: Path, text: str) -> Iterator[Any]:
    """Yield each JSON value in `text`, the content of `path`."""
    # The parser cannot be stopped inside a document, and `[1,1,…]` grows fifty times.
    check_memory(path, len(text) + _BYTES_PER_VALUE * sum(map(text.count, ",[{")))
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        document, position = _DECODER.raw_decode(text, space.end())
        yield document


def parse_cell(cell: str) -> Any:
    """Return the value of JSON text, or None for any other."""
    try:
        return _DECODER.decode(cell)
    except ValueError:
        return None


def table_of_records(path: Path, records: Iterable[Any], remarks: Iterable[str] = ()) -> Table:
    rows: list[Any] = []
    names: dict[str, str] = {}
    for number, record in enumerate(watch_memory(path, records, lambda _: len(names)), 1):
        if not isinstance(record, dict):
            way = " If the lists hold the rows, give --records '[*][*]'." if isinstance(record, list) else ""
            raise GrayzoneError(
                f'Record {number} of {path} is not an object. Each must look like {{"response": "…"}}.{way}'
            )
        try:
            cells = fields_of([(storable(k), storable(cell)) for k, cell in _flatten(record, "", 1)])
        except RecursionError as error:
            raise too_deep(path) from error
        names.update(cells)
        check_shape(path, number, len(names))
        # A record that lacks columns is padded only once it is known that all of them fit.
        rows.append([cells[name] for name in names] if len(cells) == len(names) else cells)
    check_table(path, len(rows), len(names))
    for at, row in enumerate(rows):
        if isinstance(row, dict):
            rows[at] = [row.get(name, "") for name in names]
        else:
            row += [""] * (len(names) - len(row))
    return Table(path, list(names), rows, [*remarks])


def expanded_size(value: Any, sizes: dict[int, int]) -> int:
    """Return about how many characters `value` has when written. `sizes` remembers objects that recur."""
    if not isinstance(value, list | dict):
        return 1 + (len(value) if isinstance(value, str) else 0)
    if id(value) not in sizes:
        items = [*value, *value.values()] if isinstance(value, dict) else value
        sizes[id(value)] = 1 + sum(expanded_size(item, sizes) for item in items)
    return sizes[id(value)]


def as_text(value: Any, depth: int = 0) -> str:
    return str(value) if isinstance(value, str) else "" if value is None else _as_json(value, depth)


def _flatten(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth > MOST_DEPTH:
        raise RecursionError
    for key, value in record.items():
        if value and isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, as_text(value, depth)


def _as_json(value: Any, depth: int) -> str:
    if isinstance(value, Number):
        return str(value)
    if not isinstance(value, list | dict):
        return _quoted(value)
    if depth >= MOST_DEPTH:
        raise RecursionError
    if isinstance(value, list):
        return f"[{', '.join([_as_json(item, depth + 1) for item in value])}]"
    return f"{{{', '.join([f'{_quoted(key)}: {_as_json(item, depth + 1)}' for key, item in value.items()])}}}"
