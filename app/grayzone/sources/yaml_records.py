"""YAML, read as JSON would be."""

from pathlib import Path

import yaml

from grayzone.errors import GrayzoneError
from grayzone.sources.json_records import table_of_documents
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table


def read_yaml(path: Path, text: str, asked: Roles) -> Table:
    try:
        # The base loader builds nothing but text, lists and dicts, so `no` and `007` stay as written.
        return table_of_documents(path, list(yaml.load_all(text, yaml.BaseLoader)), asked)
    except yaml.YAMLError as error:
        raise GrayzoneError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    except RecursionError as error:
        raise GrayzoneError(f"{path} is nested too deeply to read.") from error
