"""Files that have been read but not imported, so that their columns can be confirmed first."""

from collections.abc import Sequence
from copy import copy
from dataclasses import astuple, replace
from pathlib import Path

from grayzone.sources.choices import Choices, Remembered
from grayzone.sources.each_turn import can_split, count_turns, first_turn
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.grader_columns import is_named_like_a_grader, likely_reference, possible_graders
from grayzone.sources.importing import exported_title
from grayzone.sources.input_table import Input
from grayzone.sources.inputs import read_inputs
from grayzone.sources.label_names import LabelNames
from grayzone.sources.read import format_of
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles, longest_column
from grayzone.sources.tables.pairs import PAIR_COLUMN, TRUTH_COLUMN
from grayzone.sources.tables.wide import stack_responses
from grayzone.store.responses import Response
from grayzone.store.turns import parse_history
from grayzone.strings import counted

_OPTIONAL_ROLES = ("prompt", "system", "id", "labels")
_ROWS_TO_LOOK_AT = 2000


class Preview:
    """Files as they would be imported. `Project.create` and `add_files` take one in place of the files."""

    def __init__(
        self,
        paths: Sequence[Path],
        encoding: str | None = None,
        remembered: Remembered | None = None,
        as_pairs: bool = False,
    ) -> None:
        self.inputs: list[Input] = []
        self.unsure: set[int] = set()
        """The places of the files whose response column is only a suggestion, for the user to confirm."""
        self._unlike: set[int] = set()
        for at, given in enumerate(
            read_inputs(paths, Choices(encoding=encoding, is_pair=as_pairs or None), remembered)
        ):
            table, roles = given.table, guess_roles(given.table, given.roles)
            if not roles.response or given.doubt:
                self.unsure.add(at)
                self._unlike |= {at} if given.doubt else set()
                roles = roles if roles.response else guess_roles(table, Roles(response=longest_column(table)))
            self.inputs.append(replace(given, roles=_settled(roles), doubt=""))
        self.turns = self._count_turns()
        """The number of rows with `each_turn`."""

    @property
    def rows(self) -> int:
        return sum(len(given.table.rows) for given in self.inputs)

    @property
    def each_turn(self) -> bool:
        """Whether the project's earlier files had a row for each turn."""
        return any(given.choices and given.choices.each_turn for given in self.inputs)

    @property
    def remarks(self) -> list[str]:
        """Each remark once, after the name of the first file that it is about."""
        files: dict[str, list[str]] = {}
        for given in self.inputs:
            for remark in given.table.remarks:
                files.setdefault(remark, []).append(given.table.path.name)
        return [
            f"{first} and {counted(len(rest), 'other file')}: {remark}" if rest else f"{first}: {remark}"
            for remark, (first, *rest) in files.items()
        ]

    def format(self, at: int) -> str:
        """What the file at this place was taken for."""
        return format_of(self.inputs[at].table)

    def first_row(self, at: int, *, each_turn: bool = False) -> Response:
        """Return the first row of the file at this place, as the project will hold it."""
        table, roles = self.inputs[at].table, self.inputs[at].roles
        cells = dict(zip(table.columns, table.rows[0], strict=True))
        if each_turn and can_split(table):
            cells, roles = first_turn(cells, roles)
        text, prompt, row_id, system, history = (
            cells[name] if name else ""
            for name in (roles.response, roles.prompt, roles.id, roles.system, roles.history)
        )
        return Response(0, text, prompt, row_id, table.path.name, cells, system, parse_history(history))

    def doubt(self, at: int) -> str:
        """Say why the columns of the file at this place need the user's word."""
        name = " ".join((self.inputs[at].roles.response or "").split())[:40]
        if at in self._unlike:
            question = f"This file’s columns are unlike the earlier files’. Is “{name}” the response?"
            return f"{question} Check the others too, and choose above."
        question = f"No column is surely the response. Is it “{name}”, which has the most text?"
        return f"{question} If not, choose another above."

    def confirm_response(self, at: int) -> None:
        """Accept the suggestion for this file, and for all that have the same one."""
        name = self.inputs[at].roles.response
        for other in self.unsure:
            if self.inputs[other].roles.response == name:
                self.inputs[other] = self.inputs[other].choosing(response=name)
        self.unsure = {other for other in self.unsure if self.inputs[other].roles.response != name}

    @property
    def question(self) -> str | None:
        """The title or preset that the files suggest."""
        is_paired = all({PAIR_COLUMN, TRUTH_COLUMN} <= set(given.table.columns) for given in self.inputs)
        return exported_title(self.inputs) or ("honesty" if is_paired else None)

    def label_classes(self) -> list[str]:
        """The classes that the columns of labels name."""
        columns = (given.table.column(name) for given in self.inputs for name in given.label_columns)
        cells = [cell for column in columns for cell in column]
        names = LabelNames(cells, [])
        return sorted({names.name(cell) for cell in set(cells)} - {""})

    @property
    def other_columns(self) -> list[str]:
        """The columns of any file that are no part of its conversation."""
        return list(
            dict.fromkeys(
                name
                for given in self.inputs
                for name in given.table.columns
                if name not in (*astuple(given.roles), *given.more_labels) and not is_export_column(name)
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
        without.inputs = [
            replace(each, roles=replace(each.roles, labels=NO_COLUMN), more_labels=()).choosing(labels=())
            for each in self.inputs
        ]
        named = (name for each in self.inputs for name in (each.roles.labels, *each.more_labels) if name)
        return without, list(dict.fromkeys(named))

    def choose_column(self, role: str, name: str) -> None:
        """Give a column a role in every file that has it, and take it from any other role."""
        for at, given in enumerate(self.inputs):
            if name == NO_COLUMN or name in given.table.columns:
                freed = {other: NO_COLUMN for other in _OPTIONAL_ROLES if getattr(given.roles, other) == name}
                roles = replace(given.roles, **{**freed, role: name})
                more = [each for each in given.more_labels if each != name and role != "labels"]
                if more and not roles.labels:
                    roles = replace(roles, labels=more.pop(0))
                said: dict[str, object] = {**freed, role: name}
                given = replace(given, roles=roles, more_labels=tuple(more))
                if "labels" in said:
                    said["labels"] = [roles.labels, *more]
                if role == "labels":
                    given = replace(given, question=None)
                self.inputs[at] = given.choosing(**said)
                if role == "response":
                    self.unsure.discard(at)

    def choose_labelers(self, columns: Sequence[str]) -> None:
        """Choose a column of labels for each person. Each file takes those that it has."""
        for at, given in enumerate(self.inputs):
            if own := [name for name in columns if name in given.table.columns]:
                roles = replace(given.roles, labels=own[0])
                chosen = replace(given, roles=roles, more_labels=tuple(own[1:]), question=None)
                self.inputs[at] = chosen.choosing(labels=columns)

    def stack(self, columns: list[str]) -> None:
        """Make a row of each cell of `columns`, in every file that has them all."""
        for at, given in enumerate(self.inputs):
            if columns and set(columns) <= set(given.table.columns):
                table = stack_responses(given.table, columns)
                roles = _settled(guess_roles(table, Roles("response")))
                choices = Choices(encoding=given.choices.encoding if given.choices else None)
                self.inputs[at] = Input(table, roles, given.in_folder, choices=choices).choosing(
                    response=columns
                )
                self.unsure.discard(at)
        self.turns = self._count_turns()

    def _count_turns(self) -> int:
        return sum(count_turns(given.table, given.roles) for given in self.inputs)


def _settled(roles: Roles) -> Roles:
    """Fix the empty roles, so that what the user saw empty is not guessed again."""
    return replace(roles, **{role: getattr(roles, role) or NO_COLUMN for role in _OPTIONAL_ROLES})
