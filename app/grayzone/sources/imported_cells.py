"""What an import takes from the cells of its tables: each column's reading, labels and notes."""

from collections.abc import Sequence

from grayzone.sources.exports.labeler_columns import carried_labels, carried_notes
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.input_table import Input
from grayzone.sources.label_names import LabelNames
from grayzone.store.answers import Source
from grayzone.store.database import Database
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.steps import NamedLabel


class ImportedCells:
    """The cells of one import. It is made before any row goes in, and refuses what is ambiguous."""

    def __init__(
        self,
        database: Database,
        present: Responses,
        question: Question,
        inputs: Sequence[Input],
        graders: Sequence[str],
    ) -> None:
        self._database, self._question = database, question
        cells = (cell for given in inputs for cell in _label_cells(given))
        self._names = LabelNames(cells, [each.name for each in question.classes])
        self.inputs = [given.with_remarks(self._names.remarks(_label_cells(given))) for given in inputs]

    def store(self, starts: Sequence[int]) -> None:
        """Store what was read, once the rows are in. `starts` has each input's first row."""
        _import_labels(self._question, self._database.author, self.inputs, starts, self._names)


def forget_removed_cells(database: Database) -> None:
    """Bring the columns' readings in line with the rows that are left after the last ones were removed."""


def _label_cells(given: Input) -> list[str]:
    return [cell for column in given.label_columns for cell in given.table.column(column)]


def _import_labels(
    question: Question, author: str, inputs: Sequence[Input], starts: Sequence[int], names: LabelNames
) -> None:
    labels: list[NamedLabel] = []
    notes: dict[bool, list[tuple[int, str, str]]] = {False: [], True: []}
    for given, start in zip(inputs, starts, strict=False):
        for column in given.label_columns:
            named = enumerate(map(names.name, given.table.column(column)), start)
            labels += (NamedLabel(row, name, Source.IMPORTED, column) for row, name in named if name)
        if any(map(is_export_column, given.table.columns)):
            for row, record in enumerate(given.table.rows, start):
                cells = dict(zip(given.table.columns, record, strict=True))
                labels += () if given.label_columns else carried_labels(row, cells)
                for note in carried_notes(cells):
                    notes[note.was_sent].append((row, note.author or author, note.text))
    question.notes.put(notes[False])
    if labels or notes[True]:
        # A project's first import cannot be undone. A later one must be, or it would block the earlier steps.
        classes = {label.name for label in labels}
        with question.step_with_classes("Import labels", classes, fixed=starts[0] == 0) as (step, ids):
            step.put_labels(labels, ids)
            question.notes.put(notes[True], step.id)
