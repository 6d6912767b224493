"""Starting an audit or a second look."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.estimating.groups import usual_grouping
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.text import plain_label
from grayzone.gui.window.actions import Actions

_USUAL_AUDIT = 150
_SECOND_LOOK_ROWS = 40


class Checks(QObject):
    """The commands that check labels. `grouping` is the column for rates, and for spreading an audit."""

    def __init__(self, parent: QWidget, session: Session, navigator: Navigator, commands: Actions) -> None:
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self._navigator = navigator
        self._task = session.new_task()
        self.grouping = usual_grouping(session.responses)
        commands.bind(self, audit=self._audit, second_look=self._second_look)

    def open_audit(self) -> Worklist | None:
        """The latest audit, unless it is finished."""
        rows = next(reversed(self._session.project.labels.audits()), [])
        hint = "Predictions are hidden. Label each in turn, the hard ones too."
        worklist = Worklist(
            "Audit", rows, lambda: self._session.answers.read_among(rows), lambda _: hint, blind=True
        )
        return worklist if worklist.waiting() else None

    def _follow_later(self, question_id: int, worklist: Worklist | None) -> None:
        if question_id == self._session.project.labels.question_id:
            self._navigator.follow(worklist)

    def _audit(self) -> None:
        if worklist := self.open_audit():
            self._navigator.follow(worklist)
            return
        project = self._session.project.handle(keep_rows=True)
        unread = int((~self._session.answers.read).sum())
        if not unread:
            raise GrayzoneError("There is nothing to audit, since every response has been read.")
        size = QSpinBox(minimum=1, maximum=unread, value=_USUAL_AUDIT, singleStep=25)
        grouping = ColumnPicker(project.responses, "(no column)", self.grouping)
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
            draw = partial(project.audit, size.value(), by=grouping.column)
            self._task.run(draw, lambda _: self._follow_later(project.labels.question_id, self.open_audit()))

    def _second_look(self) -> None:
        labels, model = self._session.project.labels, self._session.project.model

        def find() -> Worklist:
            doubts = {doubt.row: str(doubt) for doubt in model.doubts(_SECOND_LOOK_ROWS)}
            if not doubts:
                raise GrayzoneError("No label is left for a second look. Audit labels are never served.")
            return Worklist("Second look", list(doubts), labels.relabeled, doubts.__getitem__)

        self._task.run(find, partial(self._follow_later, labels.question_id))
