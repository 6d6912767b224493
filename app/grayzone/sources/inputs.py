"""Reading the files or DataFrames that a caller names into tables with their roles."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from grayzone.errors import GrayzoneError
from grayzone.sources.input_table import Input
from grayzone.sources.preview import Preview
from grayzone.sources.read import read_tables, table_of_frame
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.wide import stack_responses

if TYPE_CHECKING:
    import pandas as pd

_FileOrFrame: TypeAlias = Union[str, PathLike[str], "pd.DataFrame"]
Sources: TypeAlias = _FileOrFrame | Iterable[_FileOrFrame] | Preview


def read_inputs(
    sources: Sources,
    response: str | Sequence[str] | None,
    roles: Roles,
    encoding: str | None = None,
    labels: Sequence[str] = (),
) -> list[Input]:
    """Several `response` columns hold one model each, and `labels` one labeler each."""
    import pandas as pd

    if isinstance(sources, Preview):
        return sources.inputs
    responses = [response] if isinstance(response, str) else list(response or [])
    roles = replace(roles, response=responses[0] if responses else None)
    roles = replace(roles, labels=labels[0]) if labels else roles
    is_one = isinstance(sources, str | PathLike | pd.DataFrame) or not isinstance(sources, Iterable)
    listed: list[object] = [sources] if is_one else list(sources)  # type: ignore[arg-type]
    tables: list[Table] = []
    found: set[Path] = set()
    for is_frame, run in groupby(listed, lambda source: isinstance(source, pd.DataFrame)):
        if is_frame:
            for frame in run:
                assert isinstance(frame, pd.DataFrame)
                tables.append(table_of_frame(frame, f"DataFrame {len(tables) + 1}", roles))
        else:
            paths = [_path(source) for source in run]
            read = read_tables(paths, roles, encoding)
            found |= {table.path for table in read} - set(paths)
            tables += read
    if len(responses) > 1:
        tables, roles = (
            [stack_responses(table, responses) for table in tables],
            replace(roles, response="response"),
        )
    return [Input(table, roles, table.path in found, tuple(labels[1:])) for table in tables]


def _path(source: object) -> Path:
    if not isinstance(source, str | PathLike):
        raise GrayzoneError(
            f"Responses come from a file's path or a DataFrame, not from a {type(source).__name__}."
        )
    return Path(source)
