"""YAML, read as JSON would be."""

from pathlib import Path
from typing import Any

import yaml

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_size
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.json_records import table_of_documents

_MOST_GROWTH = 100
_ALWAYS_EXPANDED = 10_000_000


def read_yaml(path: Path, text: str, asked: Roles) -> Table:
    try:
        # The base loader builds nothing but text, lists and dicts, so `no` and `007` stay as written.
        documents = list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise GrayzoneError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    size = _expanded_size(documents, {})
    if size > max(_ALWAYS_EXPANDED, _MOST_GROWTH * len(text)):
        raise GrayzoneError(
            f"The aliases in {path} expand it past the limit of {_MOST_GROWTH} times its size."
        )
    check_size(path, size)
    return table_of_documents(path, documents, asked)


def _expanded_size(value: Any, sizes: dict[int, int]) -> int:
    """An alias is loaded as the same object again, so each is measured only once."""
    if not isinstance(value, list | dict):
        return len(value or "") + 1
    if id(value) not in sizes:
        items = [*value, *value.values()] if isinstance(value, dict) else value
        sizes[id(value)] = 1 + sum(_expanded_size(item, sizes) for item in items)
    return sizes[id(value)]
