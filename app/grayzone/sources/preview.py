"""Files that have been read but not imported, so that their columns can be confirmed first."""

from collections.abc import Sequence
from copy import copy
from dataclasses import astuple, replace
from pathlib import Path

from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.grader_columns import is_named_like_a_grader, likely_reference, possible_graders
from grayzone.sources.importing import Input, exported_title
from grayzone.sources.read import read_tables
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles, longest_column
from grayzone.sources.table import Table
from grayzone.sources.tables.pairs import PAIR_COLUMN, TRUTH_COLUMN
from grayzone.sources.tables.wide import stack_responses

_OPTIONAL_ROLES = ("prompt", "system", "id", "labels")
_ROWS_TO_LOOK_AT = 2000


class Preview:
    """`Project.create` and `add_files` take one in place of the files."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.inputs = list(map(_guessed, read_tables(paths, Roles())))

    @property
    def question(self) -> str | None:
        """The title or preset that the files suggest."""
        is_paired = all({PAIR_COLUMN, TRUTH_COLUMN} <= set(given.table.columns) for given in self.inputs)
        return exported_title(self.inputs) or ("honesty" if is_paired else None)

    @property
    def other_columns(self) -> list[str]:
        """Those of any file that are no part of its conversation."""
        return list(
            dict.fromkeys(
                name
                for given in self.inputs
                for name in given.table.columns
                if name not in astuple(given.roles) and not is_export_column(name)
            )
        )

    @property
    def likely_reference(self) -> str | None:
        return likely_reference(self.other_columns)

    def grader_columns(self) -> dict[str, bool]:
        """The columns that could be graders, going by the first rows, and whether each is named like one."""

        def cells(name: str) -> list[str]:
            tables = (given.table for given in self.inputs if name in given.table.columns)
            return [
                row[table.columns.index(name)] for table in tables for row in table.rows[:_ROWS_TO_LOOK_AT]
            ]

        return {name: is_named_like_a_grader(name) for name in possible_graders(self.other_columns, cells)}

    def labels_as_graders(self) -> tuple["Preview", list[str]]:
        """A copy that takes in no labels, and the columns that would have given them."""
        without = copy(self)
        without.inputs = [replace(each, roles=replace(each.roles, labels=NO_COLUMN)) for each in self.inputs]
        return without, list(dict.fromkeys(each.roles.labels for each in self.inputs if each.roles.labels))

    def choose_column(self, role: str, name: str) -> None:
        """The choice holds for every file that has the column, and takes it from any other role."""
        for at, given in enumerate(self.inputs):
            if name == NO_COLUMN or name in given.table.columns:
                freed = {other: NO_COLUMN for other in _OPTIONAL_ROLES if getattr(given.roles, other) == name}
                self.inputs[at] = replace(given, roles=replace(given.roles, **{**freed, role: name}))

    def stack(self, columns: list[str]) -> None:
        """Make a row of each cell of `columns`, in every file that has them all."""
        for at, given in enumerate(self.inputs):
            if columns and set(columns) <= set(given.table.columns):
                self.inputs[at] = _guessed(stack_responses(given.table, columns))


def _guessed(table: Table) -> Input:
    """Since the user sees the guess, it may be bolder than a script's: the longest column is the response."""
    roles = guess_roles(table, Roles())
    if not roles.response:
        roles = guess_roles(table, Roles(response=longest_column(table)))
    return Input(
        table, replace(roles, **{role: getattr(roles, role) or NO_COLUMN for role in _OPTIONAL_ROLES})
    )
