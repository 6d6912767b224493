"""YAML, read as JSON would be."""

from pathlib import Path
from typing import Any

import yaml

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_size
from grayzone.sources.memory import check_memory
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import expanded_size
from grayzone.sources.tables.json_records import table_of_documents

_MOST_GROWTH = 100
_ALWAYS_EXPANDED = 10_000_000
# The parser keeps a node, with its start and end, for every key and value.
_BYTES_PER_NODE = 500


def read_yaml(path: Path, text: str, asked: Roles) -> Table:
    return table_of_documents(path, yaml_documents(path, text), asked)


def yaml_documents(path: Path, text: str) -> list[Any]:
    check_memory(path, _BYTES_PER_NODE * sum(map(text.count, (",", ": ", "- "))))
    try:
        # The base loader builds nothing but text, lists and dicts, so `no` and `007` stay as written.
        documents = list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise GrayzoneError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    size = expanded_size(documents, {})
    if size > max(_ALWAYS_EXPANDED, _MOST_GROWTH * len(text)):
        raise GrayzoneError(
            f"The aliases in {path} expand it past the limit of {_MOST_GROWTH} times its size."
        )
    check_size(path, size)
    check_memory(path, size)
    return documents
