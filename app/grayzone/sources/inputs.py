"""Reading the files or DataFrames that a caller names into tables with their roles."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from grayzone.errors import GrayzoneError
from grayzone.sources.choices import Choices, FileReading, Remembered, has_column, recalled_roles
from grayzone.sources.doubts import checked
from grayzone.sources.input_table import Input
from grayzone.sources.pair_rows import pair_input
from grayzone.sources.read import read_tables, table_of_frame
from grayzone.sources.roles import Roles, guess_roles, is_export, recorded_pair
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.wide import stack_responses

if TYPE_CHECKING:
    import pandas as pd

_FileOrFrame: TypeAlias = Union[str, PathLike[str], "pd.DataFrame"]
Sources: TypeAlias = _FileOrFrame | Iterable[_FileOrFrame]


def read_inputs(sources: Sources, told: Choices, remembered: Remembered | None = None) -> list[Input]:
    """Read each source as the user `told`, and for the rest as a project `remembered`."""
    import pandas as pd

    is_one = isinstance(sources, str | PathLike | pd.DataFrame) or not isinstance(sources, Iterable)
    listed: list[object] = [sources] if is_one else list(sources)  # type: ignore[arg-type]
    if told.is_pair:
        told.check_fits_pairs()
    reader = _Reader(told, remembered or Remembered())
    inputs: list[Input] = []
    for is_frame, run in groupby(listed, lambda source: isinstance(source, pd.DataFrame)):
        if is_frame:
            for frame in run:
                assert isinstance(frame, pd.DataFrame)
                inputs.append(reader.frame(frame, f"DataFrame {len(inputs) + 1}"))
        else:
            inputs += reader.files([_path(source) for source in run])
    return list(map(checked, inputs))


class _Reader:
    """Choices shape the reading itself, so a file that the newest do not fit is read again under others."""

    def __init__(self, told: Choices, remembered: Remembered) -> None:
        self._told, self._remembered = told, remembered
        self._newest = told.over(remembered.readings[0].choices) if remembered.readings else told

    def frame(self, frame: "pd.DataFrame", name: str) -> Input:
        def read(choices: Choices) -> Table:
            is_pair = bool(self._told.is_pair)
            return table_of_frame(
                frame,
                name,
                choices.roles,
                as_pairs=is_pair,
                pointer=choices.pointer,
                otherwise=self._told.pointer,
            )

        return self._settled(read(self._newest), read)

    def files(self, paths: list[Path]) -> list[Input]:
        def again(table: Table, choices: Choices) -> Table:
            # The other kinds are joined with other files, and have their own columns.
            return self._tables([table.path], choices)[0] if table.kind is FileKind.PLAIN else table

        named, tables = set(paths), self._tables(paths, self._newest)
        inputs = [
            replace(self._settled(table, partial(again, table)), in_folder=table.path not in named)
            for table in tables
        ]
        # A folder in which no file has the remembered column was read whole, its notes and settings too.
        aside = [x.in_folder and bool(x.doubt) and not guess_roles(x.table, Roles()).response for x in inputs]
        if any(aside) and not all(aside):
            names = [x.table.path.name for x, is_aside in zip(inputs, aside, strict=True) if is_aside]
            inputs = [x for x, is_aside in zip(inputs, aside, strict=True) if not is_aside]
            inputs[0] = inputs[0].with_remarks([f"Found no responses in {', '.join(names[:5])}."])
        return inputs

    def _tables(self, paths: list[Path], choices: Choices) -> list[Table]:
        told = self._told
        return read_tables(
            paths,
            choices.roles,
            choices.encoding,
            unless_unicode=told.encoding is None,
            as_pairs=bool(told.is_pair),
            pointer=choices.pointer,
            otherwise=self._told.pointer,
            revisit=self._remembered.revisit,
            # Other choices may find other rows in the same files.
            anew=all(self._newest != each.choices for each in self._remembered.readings),
        )

    def _settled(self, first: Table, read_again: Callable[[Choices], Table]) -> Input:
        told, readings = self._told, self._remembered.for_file(first.path)
        if not readings:
            return _input(first, told)
        if told.is_pair or recorded_pair(first)[1]:
            return self._pair(first, readings)

        @cache
        def read(choices: Choices) -> Table:
            return first if choices == self._newest or is_export(first) else read_again(choices)

        doubtful = None
        for earlier in readings:
            choices = told.over(earlier.choices)
            table = read(choices)
            if choices.pointer.is_beyond_columns and table.pointer != choices.pointer:
                continue
            if all(has_column(table, name) for name in choices.response or [earlier.roles.response or ""]):
                given = self._recalled(table, earlier)
                if not given.doubt or choices.response:
                    return given
                doubtful = doubtful or given
        if doubtful:
            return doubtful
        # No remembered column is there. A guess must be one that no earlier file speaks against.
        readings = [replace(each, choices=each.choices.without_paths()) for each in readings]
        choices = replace(told.over(readings[0].choices), response=told.response)
        table = read(choices)
        given = self._recalled(table, readings[0], fits=False)
        against = (each for each in readings if each.passed_over(given.roles.response, "response"))
        return self._recalled(table, next(against, readings[0]), fits=False)

    def _pair(self, table: Table, readings: list[FileReading]) -> Input:
        """Read a table of pairs, with the remembered columns that it has."""

        def present(names: Iterable[str] | None) -> bool:
            return all(has_column(table, name) for name in names or () if name)

        earlier = next((each for each in readings if present(each.choices.response)), readings[0])
        old = earlier.choices
        usable = Choices(
            response=old.response if present(old.response) else None,
            models=old.models if present(old.models) else None,
            prompt=old.prompt if present([old.prompt or ""]) else None,
            labels=old.labels,
        )
        given = pair_input(table, self._told if is_export(table) else self._told.over(usable))
        roles = given.roles
        now = replace(self._told, response=(roles.response or "",), prompt=roles.prompt, system=roles.system)
        labels = tuple(filter(None, (roles.labels, *given.more_labels)))
        return self._with_roles(
            given, now, earlier, replace(self._told.over(old), labels=labels or self._told.labels)
        )

    def _recalled(self, table: Table, earlier: FileReading, *, fits: bool = True) -> Input:
        told = self._told
        choices = told.over(earlier.choices if fits else replace(earlier.choices, response=None))
        now = replace(told, response=told.response if is_export(table) else choices.response)
        given = _input(table, now)
        if given.table is not table:
            now = replace(now, response=("response",))
        return self._with_roles(given, now, earlier, choices)

    def _with_roles(self, given: Input, now: Choices, earlier: FileReading, choices: Choices) -> Input:
        roles, remarks, doubt = recalled_roles(given.table, now, earlier)
        question = None
        labels = None if self._told.labels is None else choices.labels
        if self._told.labels is None and choices.labels and not is_export(given.table):
            labels = tuple(name for name in choices.labels if has_column(given.table, name))
            remarks += [f"Found no labels in a column {x!r}." for x in choices.labels if x not in labels]
            question = earlier.question
        roles = replace(roles, labels=labels[0] if labels else None)
        return Input(
            given.table,
            roles,
            more_labels=(labels or ())[1:],
            choices=choices,
            question=question,
            doubt=doubt,
            pair=given.pair,
        ).with_remarks(remarks)


def _input(table: Table, choices: Choices) -> Input:
    roles = choices.roles
    if choices.is_pair or recorded_pair(table)[1]:
        return pair_input(table, choices)
    if choices.models:
        raise GrayzoneError(
            "models=, or --models, names the two models of a pair. Ask a question such as "
            "“pair: Which is better?”, or leave it out."
        )
    if choices.response and len(choices.response) > 1:
        table, roles = stack_responses(table, list(choices.response)), replace(roles, response="response")
    return Input(table, roles, more_labels=(choices.labels or ())[1:], choices=choices)


def _path(source: object) -> Path:
    if not isinstance(source, str | PathLike):
        raise GrayzoneError(
            f"Responses come from a file's path or a DataFrame, not from a {type(source).__name__}."
        )
    return Path(source)
