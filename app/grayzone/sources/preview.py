"""Files that have been read but not imported, so that their columns can be confirmed first."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grayzone.sources.importing import Input, exported_title
from grayzone.sources.read import read_tables
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles, longest_column
from grayzone.sources.table import Table
from grayzone.sources.tables.pairs import PAIR_COLUMN, TRUTH_COLUMN
from grayzone.sources.tables.wide import stack_responses

_OPTIONAL_ROLES = ("prompt", "system", "id", "labels")


class Preview:
    """`Project.create` and `add_files` take one in place of the files."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.inputs = list(map(_guessed, read_tables(paths, Roles())))

    @property
    def question(self) -> str | None:
        """The title or preset that the files suggest."""
        is_paired = all({PAIR_COLUMN, TRUTH_COLUMN} <= set(given.table.columns) for given in self.inputs)
        return exported_title(self.inputs) or ("honesty" if is_paired else None)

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
