"""What an import takes from the cells of its tables: each column's reading, labels and notes."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter

from grayzone.sources.exports.labeler_columns import OUTDATED_COLUMN, carried_labels, carried_notes
from grayzone.sources.exports.writing import has_export_columns, is_export_column
from grayzone.sources.grader_columns import check_added_opinions
from grayzone.sources.input_table import Input
from grayzone.sources.label_columns import LabelColumns, read_labels
from grayzone.sources.roles import plain_name
from grayzone.store.answers import Source
from grayzone.store.columns import (
    read_column,
    record_readings,
    recorded_readings,
)
from grayzone.store.database import Database
from grayzone.store.meanings import UNKNOWN_GUIDANCE
from grayzone.store.question import Question
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import ColumnKind, Reading, has_values
from grayzone.store.responses import Responses
from grayzone.store.scores import graded_columns
from grayzone.store.steps import NamedLabel
from grayzone.strings import counted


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
        self._database, self._question, self._present = database, question, present
        self.inputs, self._labels = read_labels(inputs, question, is_first=not len(present))
        self._recorded = recorded_readings(database, len(present))
        self._decided: dict[str, Reading] = {}
        in_use = graded_columns(database)
        for name in dict.fromkeys(name for given in inputs for name in _other_columns(given)):
            added = _cells_of(inputs, name)
            if (reading := self._decide(name, added)) is None:
                continue
            is_grader = name in in_use or plain_name(name) in map(plain_name, graders)
            misfits = reading.misfits(added) if is_grader or name in self._recorded else []
            if is_grader:
                Column.of(name, misfits, reading).checked()
            # Any text fits a column of text, so numbers among verdicts are no misfits.
            if (
                name in in_use
                and name in present.columns
                and (misfits or reading.of_items == ColumnKind.TEXT)
            ):
                check_added_opinions(read_column(present, name), Column.of(name, added, reading))
            if name in self._recorded:
                self._remark_on_added(name, reading, misfits)

    def store(self, starts: Sequence[int]) -> None:
        """Store what was read, once the rows are in. `starts` has each input's first row."""
        record_readings(self._database, self._decided, int(starts[0]))
        import_labels(self._question, self._database.author, self.inputs, starts, self._labels)

    def _decide(self, name: str, added: list[str]) -> Reading | None:
        """Return the column's reading from now on, or None if the added cells are all gaps."""
        if not any(added):
            return None
        if recorded := self._recorded.get(name):
            reading = recorded.extended(added, partial(self._present.column, name), name)
        elif has_values(added):
            earlier = self._present.column(name) if name in self._present.columns else []
            reading = Reading.of(earlier + added, name)
        else:
            return None
        if reading != recorded:
            self._decided[name] = reading
        return reading

    def _remark_on_added(self, name: str, reading: Reading, misfits: list[str]) -> None:
        if name in self._decided and not misfits and read_column(self._present, name).doubt:
            remark = f"The added rows show how {name!r} is written, so its earlier rows are read alike."
            self.inputs[0] = self.inputs[0].with_remarks([remark])
        is_misfit = set(misfits).__contains__
        for at, given in enumerate(self.inputs if misfits else ()):
            if own := list(filter(is_misfit, _cells_of([given], name))):
                rows = counted(len(own), "row")
                remark = f"In {rows}, {name!r} is unlike the earlier rows and stays text: {own[0][:40]!r}."
                self.inputs[at] = given.with_remarks([remark])


def _other_columns(given: Input) -> list[str]:
    roles = given.roles
    parts = roles.response, roles.prompt, roles.system, roles.history, given.pair and given.pair.rival
    return [name for name in given.table.columns if name not in parts and not is_export_column(name)]


def _cells_of(inputs: Sequence[Input], name: str) -> list[str]:
    cells: list[str] = []
    for table in (given.table for given in inputs if name in given.table.columns):
        cells += map(itemgetter(table.columns.index(name)), table.rows)
    return cells


def import_labels(
    question: Question, author: str, inputs: Sequence[Input], starts: Sequence[int], read: list[LabelColumns]
) -> None:
    labels: list[NamedLabel] = []
    outdated: list[NamedLabel] = []
    notes: dict[bool, list[tuple[int, str, str]]] = {False: [], True: []}
    for given, start, columns in zip(inputs, starts, read, strict=False):
        for column, names in columns.items():
            named = enumerate(names, start)
            labels += (NamedLabel(row, name, Source.IMPORTED, column) for row, name in named if name)
        if has_export_columns(given.table):
            for row, cells in enumerate(given.table.records(), start):
                own = outdated if cells.get(OUTDATED_COLUMN) else labels
                own += () if given.label_columns else carried_labels(row, cells)
                for note in carried_notes(cells):
                    notes[note.was_sent].append((row, note.author or author, note.text))
    question.notes.put(notes[False])
    if outdated:
        classes = {label.name for label in outdated}
        with question.step_with_classes("Import older labels", classes, fixed=starts[0] == 0) as (step, ids):
            step.put_labels(outdated, ids)
            step.put_meaning(question.meaning._replace(guidance=UNKNOWN_GUIDANCE))
    if labels or notes[True]:
        # A project's first import cannot be undone. A later one must be, or it would block the earlier steps.
        classes = {label.name for label in labels}
        with question.step_with_classes("Import labels", classes, fixed=starts[0] == 0) as (step, ids):
            step.put_labels(labels, ids)
            question.notes.put(notes[True], step.id)
