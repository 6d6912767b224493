"""Reading an import's columns of labels as answers to its question, whatever the kind."""

from collections.abc import Sequence
from typing import TypeAlias

from grayzone.errors import GrayzoneError
from grayzone.sources.input_table import Input
from grayzone.sources.label_names import LabelNames
from grayzone.sources.pair_rows import winner_columns
from grayzone.sources.ratings import is_gap, step_of
from grayzone.sources.roles import is_export
from grayzone.sources.winners import read_winners
from grayzone.store.kinds import Pair, QuestionKind, Scale
from grayzone.store.question import Question

# For each column of labels, each row's class, or nothing.
LabelColumns: TypeAlias = dict[str, list[str]]


def read_labels(inputs: Sequence[Input], question: Question) -> tuple[list[Input], list[LabelColumns]]:
    """Return the inputs with remarks on their labels, and the labels. What cannot be read is refused."""
    if (kind := question.kind).classes:
        answers = [{x: fixed_answers(given, x, kind) for x in given.label_columns} for given in inputs]
        return list(map(_remark_on_winners, inputs) if isinstance(kind, Pair) else inputs), answers
    cells = [[cell for x in given.label_columns for cell in given.table.column(x)] for given in inputs]
    names = LabelNames((cell for own in cells for cell in own), [each.name for each in question.classes])
    if names.doubt:
        columns = dict.fromkeys(column for given in inputs for column in given.label_columns)
        raise GrayzoneError(f"Among the labels in {', '.join(columns)}, {names.doubt}")
    return (
        [given.with_remarks(names.remarks(own)) for given, own in zip(inputs, cells, strict=True)],
        [{x: list(map(names.name, given.table.column(x))) for x in given.label_columns} for given in inputs],
    )


def fixed_answers(given: Input, column: str, kind: QuestionKind) -> list[str]:
    """Return each row's class under a kind that fixes its classes, or nothing."""
    return _ratings(given, column, kind) if isinstance(kind, Scale) else _winners(given, column)


def _ratings(given: Input, column: str, scale: Scale) -> list[str]:
    cells = given.table.column(column)
    steps = {cell: step_of(cell, scale) for cell in dict.fromkeys(cells) if not is_gap(cell)}
    if wrong := [cell for cell, step in steps.items() if step is None]:
        raise GrayzoneError(
            f"{_place(given, column, wrong[0])} is no whole number from {scale.low} to {scale.high}. Correct "
            "or empty the cell, or change the scale’s ends. For a mean, name each rater’s column instead."
        )
    return [str(steps.get(cell, "")) for cell in cells]


def _winners(given: Input, column: str) -> list[str]:
    assert given.pair
    table, sides = given.table, (given.roles.response or "", given.pair.rival)
    read = read_winners(table.column(column), sides, [table.column(x) for x in given.pair[1:] if x])
    advice = f"Write A for {sides[0]!r}, B for {sides[1]!r}, or tie."
    if read.doubt:
        raise GrayzoneError(f"In the column {column!r} of {table.path}, {read.doubt}. {advice}")
    if read.unread:
        aside = (
            "" if given.pair.model_a else " If it is a model, name their columns with --models, or models=."
        )
        raise GrayzoneError(f"{_place(given, column, read.unread[0])} names no winner. {advice}{aside}")
    return read.names


def _remark_on_winners(given: Input) -> Input:
    """Point at a column of winners that is not used. Only the user knows whether people gave them."""
    if given.label_columns or is_export(given.table) or not (found := winner_columns(given)):
        return given
    return given.with_remarks(
        [f"Took no labels. If people chose the winners in {found[0]!r}, name it with --labels, or labels=."]
    )


def _place(given: Input, column: str, cell: str) -> str:
    row = given.table.column(column).index(cell) + 1
    return f"In the column {column!r} of {given.table.path}, {cell[:40]!r} in row {row:,}"
