"""Starting an audit, a second look, or the settling of disagreements."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.text import excerpt, plain_label
from grayzone.gui.window.actions import Actions
from grayzone.project.project import Project
from grayzone.sources.read import SUFFIXES
from grayzone.store.responses import FILE_COLUMN
from grayzone.team import agreement

_USUAL_AUDIT = 150
_LONGEST_SECOND_LOOK = 40


class Checks(QObject):
    """`grouping` is the column that rates are given by, and that the next audit is offered to spread over."""

    def __init__(self, parent: QWidget, session: Session, navigator: Navigator, commands: Actions) -> None:
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self._navigator = navigator
        self._task = session.new_task()
        responses = session.responses
        by_file = FILE_COLUMN if len(responses.files) > 1 else None
        self.grouping = "model" if "model" in responses.other_columns else by_file
        self.colleague: str | None = None
        commands.bind(
            self,
            audit=self._audit,
            second_look=self._second_look,
            import_colleague=self._import_colleague,
            settle=self._settle,
        )

    def open_audit(self) -> Worklist | None:
        """The latest audit, unless it is finished."""
        rows = self._session.bench.question.audits.latest_rows()
        hint = "Predictions are hidden. Label each in turn, the hard ones too."
        worklist = Worklist("Audit", rows, self._read_rows, lambda _: hint, blind=True)
        return worklist if worklist.waiting() else None

    def _read_rows(self) -> set[int]:
        return set(np.flatnonzero(self._session.answers.read).tolist())

    def _follow_later(self, question_id: int, worklist: Worklist | None) -> None:
        if question_id == self._session.bench.question.id:
            self._navigator.follow(worklist)

    def _audit(self) -> None:
        if worklist := self.open_audit():
            self._navigator.follow(worklist)
            return
        bench, question = self._session.bench, self._session.bench.question
        unread = int((~self._session.answers.read).sum())
        if not unread:
            raise GrayzoneError("There is nothing to audit, since every response has been read.")
        size = QSpinBox(minimum=1, maximum=unread, value=_USUAL_AUDIT, singleStep=25)
        grouping = ColumnPicker(bench.responses, "(no column)", self.grouping)
        form = QFormLayout()
        form.addRow("Responses to read", size)
        form.addRow("Spread evenly over", grouping)
        explanation = plain_label(
            "You label a random sample without seeing predictions. That measures the model’s\n"
            "errors and corrects the rates. You can stop at any time: what you have done counts.\n"
            "Plan on about 30 responses for each group that you want a rate for.\n"
            "Once drawn, an audit cannot be discarded."
        )
        if dialogs.ask_form(self._parent, "Audit", "Start the audit", explanation, form):
            draw = partial(bench.draw_audit, question, size.value(), grouping.column, None)
            self._task.run(draw, lambda _: self._follow_later(question.id, self.open_audit()))

    def _second_look(self) -> None:
        bench, question = self._session.bench, self._session.bench.question

        def find() -> Worklist:
            row_labels = bench.row_labels(question)
            names, labels, held_out = row_labels.answers.names, row_labels.answers.labels, row_labels.held_out
            doubted = agreement.doubted_rows(question, row_labels)[:_LONGEST_SECOND_LOOK]
            rows = [row for row in doubted if held_out[row].max() > held_out[row, labels[row]]]
            if not rows:
                raise GrayzoneError("The model doubts none of the labels that you have not reviewed yet.")

            def hint(row: int) -> str:
                other = f"{names[held_out[row].argmax()]} ({held_out[row].max():.0%})"
                return f"It is labeled {names[labels[row]]}. Without that label, the model would say {other}."

            return Worklist("Second look", rows, partial(agreement.relabeled_rows, question), hint)

        self._task.run(find, partial(self._follow_later, question.id))

    def _import_colleague(self) -> None:
        for path in dialogs.ask_open_paths(self._parent, "Open a colleague’s export", list(SUFFIXES)):
            imported = self._session.edit_many(partial(Project.import_colleague, path=path))
            self.colleague = None
            self._session.announced.emit(f"{imported} {self._session.project.agreement()}")

    def _settle(self) -> None:
        question = self._session.bench.question
        agreement = self._session.project.agreement(self.colleague)
        if not agreement.disagreements:
            raise GrayzoneError(f"You and {agreement.colleague} have no disagreement left to settle.")
        names, index = self._session.answers.names, question.history.class_indexes()
        hints = {
            label.row: f"{label.labeler} says {names[index[label.class_id]]}"
            + (f": {excerpt(label.note, 200, lines=2)}" if label.note else ". Give the final label.")
            for label in question.history.colleague_labels()
            if label.labeler == agreement.colleague and label.class_id in index
        }
        since = self._session.answers.step

        def done() -> set[int]:
            return set(question.history.labels(after_step=since))

        self._navigator.follow(Worklist("Disagreements", agreement.disagreements, done, hints.__getitem__))
