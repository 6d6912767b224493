"""Which question and classes an export's labels belong to."""

from dataclasses import replace

from grayzone.errors import GrayzoneError
from grayzone.sources.exports.labeler_columns import GIVEN_COLUMN, LABEL_PREFIX
from grayzone.sources.table import Table
from grayzone.store.foreign_tags import ForeignTags, tags_in
from grayzone.store.identities import Asked
from grayzone.store.kinds import CLASSES, NO_TAG, QuestionKind, Tags, kind_named
from grayzone.store.question import Question

QUESTION_COLUMN = "gz_question"


def has_answers(table: Table) -> bool:
    """Return whether a table has an export's labels. A DataFrame keeps its `attrs` when those are cut off."""
    return any(column == "gz_label" or column.startswith("gz_p_") for column in table.columns)


def under_our_names(question: Question, table: Table) -> Table:
    """Return an export whose classes are called what this project has renamed or merged them to."""
    if not has_answers(table):
        return table
    asked = asked_in(table)
    if isinstance(question.kind, Tags):
        tags = ForeignTags(question, asked, exported_tags(table))
        ours = tags.names | {NO_TAG: ""}
        answers = {cell: tags.answer(cell) for cell in _label_cells(table) if cell.strip()}
    else:
        ours = answers = question.names_for(asked, asked.classes)
        if all(old == new for old, new in ours.items()):
            return table
    is_label = list(map(_holds_labels, table.columns))
    rows = [
        [answers.get(x, x) if own else x for x, own in zip(row, is_label, strict=True)] for row in table.rows
    ]
    renamed = {f"gz_p_{old}": f"gz_p_{new}" for old, new in ours.items()}
    columns = [renamed.get(name, name) for name in table.columns]
    if details := table.question:
        classes = (each._replace(name=ours.get(each.name, each.name)) for each in details.classes)
        details = replace(details, classes=tuple(each for each in classes if each.name))
    return replace(table, columns=columns, rows=rows, question=details)


def exported_tags(table: Table) -> list[str]:
    """Return the tags that an export knew of, as far as it shows them."""
    listed = (column.removeprefix("gz_p_") for column in table.columns if column.startswith("gz_p_"))
    return tags_in([*listed, *_label_cells(table)])


def _holds_labels(column: str) -> bool:
    return column in ("gz_label", GIVEN_COLUMN) or column.startswith(LABEL_PREFIX)


def _label_cells(table: Table) -> list[str]:
    return list(dict.fromkeys(x for name in filter(_holds_labels, table.columns) for x in table.column(name)))


def asked_in(table: Table) -> Asked:
    """Return the question as the export's details name it, or else as its column does."""
    title = kind_in(table)[1]
    if details := table.question:
        return Asked(details.title, details.uid, {x.name: x.uid for x in details.classes if x.uid})
    return Asked(title)


def kind_in(table: Table) -> tuple[QuestionKind, str]:
    """Return the kind and the title in the export's column, which every format has room for."""
    titles = {title.strip() for title in set(table.column_or_blanks(QUESTION_COLUMN))} - {""}
    if len(titles) > 1:
        first, second, *_ = sorted(titles)
        raise GrayzoneError(
            f"{table.path} holds labels for several questions, such as {first!r} and {second!r}. Keep each "
            f"question's rows in a file of its own, or give them one title in the column {QUESTION_COLUMN}."
        )
    head, _, title = (written := "".join(titles)).partition(":")
    kind = kind_named(head) if title.strip() else CLASSES
    return kind, written if kind == CLASSES else title.strip()
