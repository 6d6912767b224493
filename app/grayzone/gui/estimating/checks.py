"""Starting an audit, a second reading or a second look."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.estimating.comparing.choices import Sides
from grayzone.gui.estimating.audit_form import AuditForm
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.window.actions import Actions
from grayzone.project.audits import Auditing
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.project import handle_on
from grayzone.project.queries import Queries
from grayzone.strings import counted
from grayzone.subsets.subset import Subset

_SECOND_LOOK_ROWS = 40


class Checks(QObject):
    """The commands that check labels."""

    hand_out_asked = Signal()  # For the latest audit.

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        navigator: Navigator,
        choices: RateChoices,
        commands: Actions,
        compared: Callable[[], Sides | None],
    ) -> None:
        """`compared` gives the two sides that are on screen, if any, which an audit is then drawn from."""
        super().__init__(parent)
        self._compared = compared
        self._parent = parent
        self._session = session
        self._navigator = navigator
        self._choices = choices
        self._task = session.new_task()
        commands.bind(self, audit=self.audit, second_look=self._second_look)

    def open_audit(self) -> Worklist | None:
        """The latest audit, unless it is finished."""
        worklist = self._as_audit(next(reversed(Labels.of(self._session.project).audits()), []))
        return worklist if worklist.waiting() else None

    def audit(self) -> None:
        if worklist := self.open_audit():
            self._navigator.follow(worklist)
        else:
            self.start_audit()

    def is_reading(self) -> bool:
        """Say whether an audit is being read or is paused, so that its estimate must stay hidden."""
        return self._session.blind or Auditing.of(self._session.project).open_audit() is not None

    def start_audit(
        self, rows: Subset | None = None, by: Sequence[str] = (), *, for_colleagues: bool = False
    ) -> None:
        """Offer an audit of `rows` in the groups of `by`. Either defaults to what is on screen."""
        if self._session.answers.read.all():
            raise GrayzoneError("There is nothing to audit, since every response has been read.")
        project = handle_on(self._session.project, keep_rows=True)
        subset, columns = self._choices.scope.settled_subset(), self._choices.columns
        if sides := self._compared():
            subset = self._session.work_out(
                partial(Queries.of(project).narrowed, subset, sides.column, sides[1:])
            )
            columns = (sides.column,)
        subset, columns = subset if rows is None else rows, tuple(by) or columns
        form = AuditForm(self._session, subset, columns, self._choices.over)
        form.readers.show_choice(int(for_colleagues))
        agreed = dialogs.ask_form(self._parent, "Audit", "Draw the audit", form)
        form.task.abandon()
        if agreed:
            draw = partial(project.audit, form.count.value(), by=form.grouping.columns, rows=form.rows)
            begin = partial(self._begin_audit, Labels.of(project).question_id, bool(form.readers.index))
            self._task.run(draw, lambda _: begin())

    def serve_skipped(self, rows: list[int]) -> None:
        self._navigator.follow(self._as_audit(rows))

    def read_again(self) -> None:
        """Serve the labels that are older than the rubric: the audits' first, and later the others."""
        labels, step = Labels.of(self._session.project), self._session.answers.step
        outdated, audited = self._session.project.outdated_labels(), set[int]().union(*labels.audits())
        rows = [row for row in outdated if row in audited] or outdated

        def done() -> set[int]:
            return labels.labeled_since(step) & self._session.answers.read_among(rows)

        hint = "Your earlier answer and the predictions are hidden. Answer by today’s rubric."
        self._navigator.follow(Worklist("Reading again", rows, done, lambda _: hint, blind=True))

    def confirm_labels(self) -> None:
        count = counted(len(self._session.project.outdated_labels()), "label")
        question = (
            f"Confirm {count} from before the rubric changed? Do so only if you would answer each the same "
            "today. If some would differ, the rates will be off, and no interval will show it."
        )
        if dialogs.confirm(self._parent, question, "They still hold"):
            with self._session.editing() as project:
                project.confirm_labels()
            self._session.announced.emit(f"Confirmed {count}. Undo, on the map, takes that back.")

    def _as_audit(self, rows: list[int]) -> Worklist:
        hint = "Predictions are hidden. Label each in turn, the hard ones too."
        return Worklist(
            "Audit",
            rows,
            lambda: self._session.answers.read_among(rows),
            lambda _: hint,
            blind=True,
            hand_out=self.hand_out_asked.emit,
        )

    def _begin_audit(self, question_id: int, for_colleagues: bool) -> None:
        if not for_colleagues:
            self._follow_later(question_id, self.open_audit())
        elif question_id == Labels.of(self._session.project).question_id:
            self._choices.changed.emit()  # The Rates tab stays in front, and its buttons are now others.
            # The dialog must not run inside the task's delivery, which would count as busy meanwhile.
            QTimer.singleShot(0, self, self.hand_out_asked.emit)

    def _follow_later(self, question_id: int, worklist: Worklist | None) -> None:
        if question_id == Labels.of(self._session.project).question_id:
            self._navigator.follow(worklist)

    def _second_look(self) -> None:
        labels, model = Labels.of(self._session.project), Predictions.of(self._session.project)

        def find() -> Worklist:
            doubts = {doubt.row: str(doubt) for doubt in model.doubts(_SECOND_LOOK_ROWS)}
            if not doubts:
                raise GrayzoneError("No label is left for a second look. Audit labels are never served.")
            return Worklist("Second look", list(doubts), labels.relabeled, doubts.__getitem__)

        self._task.run(find, partial(self._follow_later, labels.question_id))
