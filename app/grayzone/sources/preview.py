"""Files that have been read but not imported, so that their columns can be confirmed first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

from grayzone.display import View, displayed, table_of
from grayzone.errors import GrayzoneError
from grayzone.sources.checking.faults import fault_of
from grayzone.sources.checking.sample import Fault
from grayzone.sources.choices import Choices, Remembered
from grayzone.sources.each_turn import count_turns, first_turn
from grayzone.sources.exports.writing import has_export_columns, is_export_column
from grayzone.sources.grader_columns import is_named_like_a_grader, likely_reference, possible_graders
from grayzone.sources.importing import exported_kind, exported_title, first_answers
from grayzone.sources.input_table import Input
from grayzone.sources.inputs import read_inputs
from grayzone.sources.label_columns import tag_cells
from grayzone.sources.label_names import LabelNames
from grayzone.sources.opening import format_of
from grayzone.sources.pair_rows import PAIR_QUESTION, winner_columns
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.ratings import likely_scale
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles, is_export, longest_column
from grayzone.sources.tables.pairs import PAIR_COLUMN, TRUTH_COLUMN
from grayzone.sources.tables.wide import stack_responses
from grayzone.sources.tag_names import TagNames
from grayzone.store.identities import DEFAULT_QUESTION
from grayzone.store.kinds import WHAT_WENT_WRONG
from grayzone.store.response import Response
from grayzone.store.source_files import PairColumns
from grayzone.store.turns import parse_history, with_rival
from grayzone.strings import counted

_OPTIONAL_ROLES = ("prompt", "system", "id", "labels")
_ROWS_TO_LOOK_AT = 2000
_RATING_NAME = re.compile("rating|rater|score|stars|grade|judge|annotator|likert|quality", re.I)
_RATED = "How good is it?"


@displayed
class Preview:
    """Files as they would be imported. `Project.create` and `add_files` take one in place of the files."""

    def __init__(
        self,
        paths: Sequence[Path],
        encoding: str | None = None,
        remembered: Remembered | None = None,
        as_pairs: bool | None = None,
        sides: Sequence[str] | None = None,
        pointer: Pointer | None = None,
    ) -> None:
        """Read files. With `as_pairs` None, two responses with a winner are a pair. `sides` names them."""
        read = partial(read_inputs, paths, remembered=remembered)
        pointer = pointer or Pointer()
        single = Choices.of(encoding=encoding, **pointer.paths)
        paired = Choices.of(encoding=encoding, is_pair=True, response=sides, records=pointer.records)
        self.paths = paths
        inputs = read(paired if as_pairs else single)
        errors = list(remembered.revisit.unreadable.values()) if remembered and remembered.revisit else []
        if not inputs:
            raise next(iter(errors), GrayzoneError(f"Nothing is new in {', '.join(map(str, paths))}."))
        inputs[0] = inputs[0].with_remarks([f"Another file is left out. {each}" for each in errors[:5]])
        self.can_pair = any(given.pair or given.table.is_split for given in inputs)
        if as_pairs is None and not pointer.finds_responses and all(map(_may_be_pairs, inputs)):
            with suppress(GrayzoneError):
                if all(map(winner_columns, pairs := read(paired))):
                    inputs, self.can_pair = pairs, True
        inputs = inputs if remembered else list(map(_with_likely_winners, inputs))
        fresh = (given for given in inputs if given.pair and not (remembered or is_export(given.table)))
        self._winners = [*dict.fromkeys(name for given in fresh for name in given.label_columns)]
        self.inputs: list[Input] = []
        self.unsure: set[int] = set()
        """The places of the files whose response column is only a suggestion, for the user to confirm."""
        self.faults: dict[int, Fault] = {}
        """Why the files at these places may be misread."""
        self._unlike: set[int] = set()
        for at, given in enumerate(inputs):
            table, roles = given.table, guess_roles(given.table, given.roles)
            if not roles.response or given.doubt:
                self.unsure.add(at)
                if given.doubt and (
                    fault := fault_of(table, given.roles, is_pointed=pointer.finds_responses)
                ):
                    self.faults[at] = fault
                elif given.doubt:
                    self._unlike.add(at)
                roles = roles if roles.response else guess_roles(table, Roles(response=longest_column(table)))
            self.inputs.append(replace(given, roles=_settled(roles), doubt=""))
        self.turns = self._count_turns()
        """The number of rows with `each_turn`."""

    @property
    def rows(self) -> int:
        return sum(len(given.table.rows) for given in self.inputs)

    @property
    def has_pairs(self) -> bool:
        return any(given.pair for given in self.inputs)

    def columns_by_role(self, at: int) -> dict[str, str | None]:
        """Return the columns of the file at this place by their roles, a pair's among them."""
        given = self.inputs[at]
        return vars(given.roles) | (given.pair._asdict() if given.pair else {})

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
        """Return what the file at this place was taken for."""
        return format_of(self.inputs[at].table)

    def is_pointed(self, at: int) -> bool:
        """Say whether the user's own paths, and no column, give the responses of the file at this place."""
        choices = self.inputs[at].choices
        return bool(choices and choices.pointer.is_beyond_columns and choices.pointer.finds_responses)

    def first_row(self, at: int, *, each_turn: bool = False) -> Response:
        """Return the first row of the file at this place, as the project will hold it."""
        table, roles = self.inputs[at].table, self.inputs[at].roles
        cells = next(table.records())
        if each_turn and not has_export_columns(table):
            cells, roles = first_turn(cells, roles)
        text, prompt, row_id, system, history = (
            cells[name] if name else ""
            for name in (roles.response, roles.prompt, roles.id, roles.system, roles.history)
        )
        if pair := self.inputs[at].pair:
            history = with_rival(history, cells[pair.rival])
        return Response(0, text, prompt, row_id, table.path.name, cells, system, parse_history(history))

    def cause(self, at: int) -> str:
        """Say in one sentence why the file at this place needs pointing."""
        name = self.inputs[at].table.path.name
        if at in self.faults:
            return f"{name} may be misread: {self.faults[at]}."
        return f"Cannot tell where {name} has its responses."

    def doubt(self, at: int) -> str:
        """Say why the columns of the file at this place need the user's word."""
        name = " ".join((self.inputs[at].roles.response or "").split())[:40]
        if at in self.faults:
            return f"{self.cause(at)} Is “{name}” the response all the same?"
        if at in self._unlike:
            question = f"This file’s columns are unlike the earlier files’. Is “{name}” the response?"
            return f"{question} Check the others too, and choose above."
        question = f"No column is surely the response. Is it “{name}”, which has the most text?"
        return f"{question} If not, choose another above."

    def confirm_response(self, at: int) -> None:
        """Accept the suggestion for this file, and for all that have the same one."""
        name = self.inputs[at].roles.response
        for other in self.unsure:
            if self.inputs[other].roles.response == name and not self.is_pointed(other):
                self.inputs[other] = self.inputs[other].choosing(response=name)
        self.unsure = {other for other in self.unsure if self.inputs[other].roles.response != name}

    @property
    def question(self) -> str | None:
        """The title or preset that the files suggest."""
        is_paired = all({PAIR_COLUMN, TRUTH_COLUMN} <= set(given.table.columns) for given in self.inputs)
        title, kind = exported_title(self.inputs), exported_kind(self.inputs)
        if title or first_answers(self.inputs):
            return kind.written(title or DEFAULT_QUESTION)
        if self.has_pairs:
            return PAIR_QUESTION
        labeled = [name for given in self.inputs for name in given.label_columns]
        if self._label_tags().several:
            return WHAT_WENT_WRONG
        return self._scale_question(labeled) or ("honesty" if is_paired else None)

    def offered_scale(self) -> tuple[str, str] | None:
        """Return a column that is named like ratings and holds them, and a question on its scale."""
        named = () if self.has_pairs else filter(_RATING_NAME.search, self.other_columns)
        return next(((name, asked) for name in named if (asked := self._scale_question([name]))), None)

    def _scale_question(self, columns: Sequence[str]) -> str | None:
        tables = (given.table for given in self.inputs)
        cells = {cell for x in tables for name in columns if name in x.columns for cell in x.column(name)}
        scale = likely_scale(cells) if len(cells) <= _ROWS_TO_LOOK_AT else None
        return scale.written(_RATED) if scale else None

    def _label_tags(self) -> TagNames:
        return TagNames(
            (x for given in self.inputs for name in given.label_columns for x in tag_cells(given, name)), {}
        )

    def label_tags(self) -> list[str]:
        """Return the tags that the columns of labels list."""
        return self._label_tags().tags

    def label_classes(self) -> list[str]:
        """Return the classes that the columns of labels name."""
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
                if name not in (*astuple(given.roles), *given.more_labels, *(given.pair or ()))
                and not is_export_column(name)
            )
        )

    @property
    def likely_reference(self) -> str | None:
        return likely_reference(self.other_columns)

    def grader_columns(self) -> dict[str, bool]:
        """Return the columns that could be graders, by the first rows, and if each is named like one."""

        def cells(name: str) -> list[str]:
            tables = (given.table for given in self.inputs if name in given.table.columns)
            return [
                row[table.columns.index(name)] for table in tables for row in table.rows[:_ROWS_TO_LOOK_AT]
            ]

        # The question may not be chosen yet, so lists of tags are offered too.
        possible = set(possible_graders(self.other_columns, cells))
        lists = [x for x in self.other_columns if any(";" in cell or cell[:1] == "[" for cell in cells(x))]
        possible.update(possible_graders(lists, cells, of_tags=True))
        return {name: is_named_like_a_grader(name) for name in self.other_columns if name in possible}

    def labels_as_graders(self) -> tuple["Preview", list[str]]:
        """Return a copy that takes in no labels, and the columns that would have given them."""
        without = copy(self)
        without.inputs = [
            replace(each, roles=replace(each.roles, labels=NO_COLUMN), more_labels=()).choosing(labels=())
            for each in self.inputs
        ]
        named = (name for each in self.inputs for name in (each.roles.labels, *each.more_labels) if name)
        return without, list(dict.fromkeys(named))

    def choose_column(self, role: str, name: str) -> None:
        """Give a column a role in every file that has it, and take it from any other role."""
        if role == "labels" or name in self._winners:
            self._winners = []
        for at, given in enumerate(self.inputs):
            if name != NO_COLUMN and name not in given.table.columns:
                continue
            if given.pair and role in ("response", *PairColumns._fields):
                self.inputs[at] = _with_pair_column(given, role, name)
            else:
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
        self._winners = []
        for at, given in enumerate(self.inputs):
            if own := [name for name in columns if name in given.table.columns]:
                roles = replace(given.roles, labels=own[0])
                chosen = replace(given, roles=roles, more_labels=tuple(own[1:]), question=None)
                self.inputs[at] = chosen.choosing(labels=columns)

    def propose_winners(self, is_wanted: bool) -> bool:
        """Take or leave the pairs' winners as labels, unless the user chose. Return whether that is new."""
        winners = self._winners
        if not winners or is_wanted == any(given.label_columns for given in self.inputs):
            return False
        if is_wanted:
            self.choose_labelers(winners)
        else:
            self.choose_column("labels", NO_COLUMN)
        self._winners = winners
        return True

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

    def _brief(self) -> str:
        return " ".join(
            [f"{counted(self.rows, 'row')} in {counted(len(self.inputs), 'file')}.", *self.remarks]
        )

    def _view(self) -> View:
        lines = [
            (x.table.path.name, len(x.table.rows), x.roles.prompt, x.roles.response) for x in self.inputs
        ]
        return View([table_of(["file", "rows", "prompt column", "response column"], lines)])


def _may_be_pairs(given: Input) -> bool:
    table = given.table
    return not is_export(table) and (table.is_split or not guess_roles(table, given.roles).response)


def _with_likely_winners(given: Input) -> Input:
    """Propose the winners as labels, or each annotator's. The user must still say who gave them."""
    found = winner_columns(given) if given.pair and not is_export(given.table) else []
    if not (found := [name for name in found if not is_named_like_a_grader(name)]):
        return given
    stem = found[0].rstrip("0123456789")
    first, *more = labels = [name for name in found if name.rstrip("0123456789") == stem]
    return replace(given, roles=replace(given.roles, labels=first), more_labels=tuple(more)).choosing(
        labels=labels
    )


def _with_pair_column(given: Input, role: str, name: str) -> Input:
    """Give a column a part in a pair. If it had another part there, the two change places."""
    assert given.pair
    parts = {"response": given.roles.response, **given.pair._asdict()}
    parts = {other: parts[role] if own == name else own for other, own in parts.items()} | {
        role: name or None
    }
    response, rival, *models = parts.values()
    if not (response and rival):
        return given
    freed = {
        other: NO_COLUMN for other in _OPTIONAL_ROLES if getattr(given.roles, other) in (response, rival)
    }
    roles, pair = replace(given.roles, response=response, **freed), PairColumns(rival, *models)
    return replace(given, roles=roles, pair=pair).choosing(response=(response, rival), models=models)


def _settled(roles: Roles) -> Roles:
    """Fix the empty roles, so that what the user saw empty is not guessed again."""
    return replace(roles, **{role: getattr(roles, role) or NO_COLUMN for role in _OPTIONAL_ROLES})
