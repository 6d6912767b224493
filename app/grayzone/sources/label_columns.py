"""Reading an import's columns of labels as answers to its question, whatever the kind."""

from collections.abc import Sequence
from typing import TypeAlias

from grayzone.errors import GrayzoneError
from grayzone.sources.input_table import Input
from grayzone.sources.label_names import LabelNames, respelled
from grayzone.sources.pair_rows import winner_columns
from grayzone.sources.ratings import step_of
from grayzone.sources.roles import is_export
from grayzone.sources.tag_names import AS_TAGS, TagNames
from grayzone.sources.winners import read_winners
from grayzone.store.kinds import Pair, QuestionKind, Scale, Tags
from grayzone.store.question import Question
from grayzone.store.readings.reading import is_gap

# For each column of labels, each row's class, or nothing.
LabelColumns: TypeAlias = dict[str, list[str]]


def read_labels(
    inputs: Sequence[Input], question: Question, *, is_first: bool
) -> tuple[list[Input], list[LabelColumns]]:
    """Return the inputs with remarks on their labels, and the labels. What cannot be read is refused.

    New tags are added here, the commonest first, so that those get the first keys.
    """
    if (kind := question.kind).classes:
        answers = [{x: fixed_answers(given, x, kind) for x in given.label_columns} for given in inputs]
        return list(map(_remark_on_winners, inputs) if isinstance(kind, Pair) else inputs), answers
    if isinstance(kind, Tags):
        return _read_tags(inputs, question, is_first)
    cells = [[cell for x in given.label_columns for cell in given.table.column(x)] for given in inputs]
    names = LabelNames((cell for own in cells for cell in own), [each.name for each in question.classes])
    if names.doubt:
        columns = dict.fromkeys(column for given in inputs for column in given.label_columns)
        raise GrayzoneError(f"Among the labels in {', '.join(columns)}, {names.doubt}")
    return (
        [given.with_remarks(names.remarks(own)) for given, own in zip(inputs, cells, strict=True)],
        [{x: list(map(names.name, given.table.column(x))) for x in given.label_columns} for given in inputs],
    )


def _read_tags(
    inputs: Sequence[Input], question: Question, is_first: bool
) -> tuple[list[Input], list[LabelColumns]]:
    """Read lists of tags. They say no only to the tags that their labelers are known to have looked for."""
    cells = [{x: tag_cells(given, x) for x in given.label_columns} for given in inputs]
    if not (columns := list(dict.fromkeys(column for own in cells for column in own))):
        return list(inputs), cells
    names = TagNames((x for own in cells for column in own.values() for x in column), question.former_names())
    if names.doubt:
        raise GrayzoneError(f"Among the labels in {', '.join(columns)}, {names.doubt}")
    parts = question.history.answers().parts
    if new := [(tag, "", None) for tag in names.tags if tag not in parts]:
        question.add_classes(new, "Import tags", fixed=is_first)
    unknown = [x for x in parts if x not in names.tags and parts[x].first_answers.keys().isdisjoint(columns)]
    answers, remarks = names.answers(unknown), respelled("tags under other names", names.spelling)
    if unknown:
        remarks.append(f"Left the rows unread for tags that these labels never name: {', '.join(unknown)}.")
    first = next(at for at, own in enumerate(cells) if own)
    return (
        [given.with_remarks(remarks if at == first else []) for at, given in enumerate(inputs)],
        [{name: [answers.get(x, "") for x in column] for name, column in own.items()} for own in cells],
    )


def tag_cells(given: Input, column: str) -> list[str]:
    """Return a column's cells. Label Studio's short JSON has several choices in a field of their own."""
    table, nested = given.table, f"{column}.choices"
    if nested not in table.columns:
        return table.column(column)
    return [one or several for one, several in zip(table.column(column), table.column(nested), strict=True)]


def fixed_answers(given: Input, column: str, kind: QuestionKind) -> list[str]:
    """Return each row's class under a kind that fixes its classes, or nothing."""
    if isinstance(kind, Scale):
        return _ratings(given, column, kind)
    if isinstance(kind, Pair):
        return _winners(given, column)
    return ["" if is_gap(cell) else kind.class_name(cell) for cell in given.table.column(column)]


def _ratings(given: Input, column: str, scale: Scale) -> list[str]:
    cells = given.table.column(column)
    steps = {cell: step_of(cell, scale) for cell in dict.fromkeys(cells) if not is_gap(cell)}
    if wrong := [cell for cell, step in steps.items() if step is None]:
        raise GrayzoneError(
            f"{_place(given, column, wrong[0])} is no whole number from {scale.low} to {scale.high}. Correct "
            "or empty the cell, or change the scale’s ends. For a mean, name each rater’s column instead."
            + _about_lists(cells)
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
        raise GrayzoneError(
            f"{_place(given, column, read.unread[0])} names no winner. {advice}{aside}"
            + _about_lists(table.column(column))
        )
    return read.names


def _remark_on_winners(given: Input) -> Input:
    """Point at a column of winners that is not used. Only the user knows whether people gave them."""
    if given.label_columns or is_export(given.table) or not (found := winner_columns(given)):
        return given
    return given.with_remarks(
        [f"Took no labels. If people chose the winners in {found[0]!r}, name it with --labels, or labels=."]
    )


def _about_lists(cells: list[str]) -> str:
    return f" {AS_TAGS}" if TagNames(cells, {}).several else ""


def _place(given: Input, column: str, cell: str) -> str:
    row = given.table.column(column).index(cell) + 1
    return f"In the column {column!r} of {given.table.path}, {cell[:40]!r} in row {row:,}"
