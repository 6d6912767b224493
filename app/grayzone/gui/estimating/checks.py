"""The commands that start an audit, a second reading or a second look."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.estimating.comparing.choices import Sides
from grayzone.gui.background.tasks import is_user_waiting
from grayzone.gui.estimating.audit_form import AuditForm, MarginBox
from grayzone.gui.estimating.audit_run import BLIND_HINT, FINISHED_ELSEWHERE, NEW_TAG_HINT, AuditRun
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.labeling.choices import shown_name
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.text import plain_label
from grayzone.gui.window.actions import Actions
from grayzone.project.audits import Auditing
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.project import handle_on
from grayzone.project.queries import Queries
from grayzone.project.rates import Rates
from grayzone.store.kinds import QuestionKind
from grayzone.strings import counted
from grayzone.subsets.subset import Subset

_SECOND_LOOK_ROWS = 40


class Checks(QObject):
    hand_out_asked = Signal()  # For the latest audit.
    changed = Signal()  # An audit has begun or ended.

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        navigator: Navigator,
        choices: RateChoices,
        commands: Actions,
        compared: Callable[[], Sides | None],
    ) -> None:
        """Bind the commands. `compared` gives the two sides on screen, if any, to draw an audit from."""
        super().__init__(parent)
        self._compared = compared
        self._parent = parent
        self._session = session
        self._navigator = navigator
        self._choices = choices
        self._task = session.new_task()
        self._run = AuditRun(session, navigator, self._offers)
        self._run.changed.connect(self.changed)
        self.changed.connect(choices.changed)
        commands.bind(self, audit=self.audit, second_look=self._second_look)
        self._was_open = self.is_open()
        self.changed.connect(self._note_if_open)
        session.polled.connect(self._follow_other_programs)

    @property
    def kind(self) -> QuestionKind:
        return self._session.answers.kind

    def is_open(self) -> bool:
        """Say whether an audit in rounds has yet to be finished."""
        return Auditing.of(self._session.project).open_audit() is not None

    def is_reading(self) -> bool:
        """Say whether an audit is being read or is paused, so that its estimate must stay hidden."""
        return self._session.blind or self.is_open()

    def unread_rows(self) -> list[int]:
        """Return the rows that an unfinished audit has drawn and that still need a label.

        Those that lack only a newer tag are left to `lacking_tags`.
        """
        read = self._session.answers.read | self._session.answers.partly_read
        return [row for row in Auditing.of(self._session.project).awaited_rows() if not read[row]]

    def audit(self) -> None:
        """Go on with the unfinished audit, or offer a new one."""
        if self.is_open():
            self._run.resume()
        elif self.unread_rows():
            self.read_blind(Auditing.of(self._session.project).awaited_rows())
        else:
            self.start_audit()

    def measure(self) -> None:
        """Start an audit at once, with the usual rows and margin and the rates' grouping."""
        by, rows = self._choices.columns, self._usual_rows()
        margin = self._session.work_out(partial(Rates.of(self._session.project).usual_margin, by, rows))
        self._run.begin(by, rows, margin)

    def measure_rows(self, rows: Sequence[int], margin: float) -> None:
        """Start an audit at once, to a margin for these rows as a whole."""
        self._run.begin((), Subset.of(self._session.responses, rows), margin)

    def finish_audit(self) -> None:
        self._run.finish()

    def hand_out(self) -> None:
        """Give the unfinished audit to colleagues. If it comes in rounds, draw one large round for them."""
        auditing = Auditing.of(self._session.project)
        if audit := auditing.open_audit():
            self._navigator.follow(None)
            self._offer_audit(auditing.subset_of(audit), tuple(audit.by), for_colleagues=True)
        else:
            self.hand_out_asked.emit()

    def start_audit(
        self, rows: Subset | None = None, by: Sequence[str] = (), *, for_colleagues: bool = False
    ) -> None:
        """Offer an audit of `rows` in the groups of `by`. Either defaults to what is on screen."""
        queries = Queries.of(self._session.project)
        subset, columns = self._choices.scope.settled_subset(), self._choices.columns
        if rows is None and (sides := self._compared()):
            subset = self._session.work_out(partial(queries.narrowed, subset, sides.column, sides[1:]))
            columns = (sides.column,)
        elif rows is None and subset.is_all:
            subset = self._usual_rows()
        self._offer_audit(
            subset if rows is None else rows, tuple(by) or columns, for_colleagues=for_colleagues
        )

    def read_blind(self, rows: list[int]) -> None:
        """Serve rows that an audit has drawn and still waits for."""
        audit = Worklist.to_read(self._session, "Audit", rows, BLIND_HINT, blind=True)
        self._navigator.follow(replace(audit, offers=lambda: {"Hand out…": self.hand_out_asked.emit}))

    def lacking_tags(self) -> list[int]:
        return Auditing.of(self._session.project).lacking_tags(every_audit=True)

    def read_for_new_tags(self) -> None:
        """Serve the audits' rows that were read before some tag was there, in the order that they came."""
        rows = self.lacking_tags()
        self._navigator.follow(Worklist.to_read(self._session, "Audit", rows, NEW_TAG_HINT, blind=True))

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
            self._run.follow_rubric()
            self._session.announced.emit(f"Confirmed {count}. Undo, on the map, takes that back.")

    def _usual_rows(self) -> Subset:
        return self._session.work_out(Auditing.of(self._session.project).rows_to_audit)

    def _note_if_open(self) -> None:
        self._was_open = self.is_open()

    def _follow_other_programs(self) -> None:
        """Leave an audit that was finished elsewhere, whether it is being read or is paused."""
        if is_user_waiting() or self._session.was_replaced:
            return
        worklist = self._navigator.worklist
        if worklist and worklist.blind and not worklist.ran_out and not worklist.waiting():
            self._navigator.finish_worklist(FINISHED_ELSEWHERE)
        # Ending an audit changes no label, so no other signal tells of it.
        if self.is_open() != self._was_open:
            self._run.follow_file()
            self.changed.emit()

    def _offer_audit(self, subset: Subset, columns: tuple[str, ...], *, for_colleagues: bool) -> None:
        if self._session.answers.read.all():
            raise GrayzoneError("There is nothing to audit, since every row has been read.")
        project = handle_on(self._session.project, keep_rows=True)
        is_new = not (subset.query or subset.is_all) and bool((subset.mask == self._usual_rows().mask).all())
        form = AuditForm(self._session, subset, columns, for_colleagues=for_colleagues, is_new=is_new)
        agreed = dialogs.ask_form(self._parent, "Audit", "Start the audit", form)
        form.task.abandon()
        if agreed and form.readers.index:
            draw = partial(project.audit, form.count.value(), by=form.grouping.columns, rows=form.rows)
            self._task.run(draw, lambda _: self._hand_out_drawn(Labels.of(project).question_id))
        elif agreed:
            self._run.begin(form.grouping.columns, form.rows, form.margin.margin)

    def _offers(self) -> dict[str, Callable[[], object]]:
        offers: dict[str, Callable[[], object]] = {"Finish": self.finish_audit, "Margin…": self._ask_margin}
        if self._session.answers.own_classes:
            offers["Hand out…"] = self.hand_out
        if self._run.has_outdated:
            offers["They still hold…"] = self.confirm_labels
        return offers

    def _ask_margin(self) -> None:
        if audit := Auditing.of(self._session.project).open_audit():
            box = MarginBox(self.kind, audit.margin)
            box.selectAll()
            said = plain_label(f"The audit ends with the round that brings every {self.kind.figure} within:")
            if dialogs.ask_form(self._parent, "Margin", "Change the margin", said, box):
                self._run.aim_at(box.margin)

    def _hand_out_drawn(self, question_id: int) -> None:
        if question_id == Labels.of(self._session.project).question_id:
            self.changed.emit()
            # The dialog must not run inside the task's delivery, which would count as busy meanwhile.
            QTimer.singleShot(0, self, self.hand_out_asked.emit)

    def _follow_later(self, question_id: int, worklist: Worklist) -> None:
        if question_id == Labels.of(self._session.project).question_id:
            self._navigator.follow(worklist)

    def _second_look(self) -> None:
        labels, model = Labels.of(self._session.project), Predictions.of(self._session.project)

        def find() -> Worklist:
            doubts = {doubt.row: doubt for doubt in model.doubts(_SECOND_LOOK_ROWS)}
            if not doubts:
                raise GrayzoneError("No label is left for a second look. Audit labels are never served.")

            def hint(row: int) -> str:
                doubt, shown = doubts[row], partial(shown_name, self._session, row)
                return str(doubt._replace(label=shown(doubt.label), predicted=shown(doubt.predicted)))

            return Worklist("Second look", list(doubts), labels.relabeled, hint)

        self._task.run(find, partial(self._follow_later, labels.question_id))
