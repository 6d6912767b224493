"""An audit as the window serves it: round after round, each drawn while the one before is being read."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from grayzone.arrays import Bools
from grayzone.errors import GrayzoneError
from grayzone.estimating.units import unit_of
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.labeling.row_labels import RowLabels
from grayzone.project.audits import Auditing
from grayzone.project.labels import Labels
from grayzone.strings import counted
from grayzone.subsets.subset import Subset

# The next round is drawn once so few rows are left, and again by each newer prediction.
_ROWS_AHEAD = 6
BLIND_HINT = "Predictions are hidden. Label each in turn, the hard ones too."
FINISHED_ELSEWHERE = "The audit was finished by a script or in another window."
NEW_TAG_HINT = "Predictions are hidden. Check this response for the tags that are unread, marked ?."
_AGAIN_HINT = "The rubric has changed, so earlier labels come first: {:,} to go. Answer by today’s."


class _Outlook(NamedTuple):
    """An audit's state by one prediction. `store` adds the next round, and is None if none is needed."""

    margin: float | None
    rows_left: int | None
    store: Callable[[], object] | None
    is_newest: bool
    is_outdated: bool
    read: Bools
    version: object
    drifts: list[str]


@dataclass(eq=False)
class _ServedAudit:
    """An audit from its start or resumption until its pause or end."""

    auditing: Auditing
    by: Sequence[str]
    rows: Subset
    margin: float | None
    audit_id: int | None = None
    drawn: list[int] = field(default_factory=list)
    outdated: set[int] = field(default_factory=set)
    outdated_at: object = None
    """The version of the answers that `outdated` is for."""
    had_outdated: bool = False
    shown: _Outlook | None = None
    prepared: _Outlook | None = None
    worklist: Worklist = field(init=False)


class AuditRun(QObject):
    """Takes the steps of `Project.auditing` one by one, with the slow ones on a thread."""

    changed = Signal()  # An audit has begun or ended.

    def __init__(
        self, session: Session, navigator: Navigator, offers: Callable[[], dict[str, Callable[[], object]]]
    ) -> None:
        """Make an idle run. `offers` gives the buttons that stand beside the margin."""
        super().__init__(session)
        self._session, self._navigator, self._offers = session, navigator, offers
        self._task = session.new_task(pause=30)  # The next row is painted first.
        self._audit: _ServedAudit | None = None
        self._request = 0
        session.labels_changed.connect(self.follow_file)
        session.refitted.connect(self._prepare_if_due)
        session.rubric_changed.connect(self.follow_rubric)
        session.question_changed.connect(self._drop_requests)
        navigator.moved.connect(lambda: self._prepare_if_due(again=False))

    @property
    def has_outdated(self) -> bool:
        return bool(self._audit and self._audit.outdated)

    def begin(self, by: Sequence[str], rows: Subset, margin: float) -> None:
        """Draw an audit's first round, and serve it."""
        audit = _ServedAudit(Auditing.of(self._session.project), by, rows, margin)

        def take(outlook: _Outlook) -> None:
            if outlook.store is not None:
                outlook.store()
                self.resume(outlook)
                self.changed.emit()
            elif not outlook.is_newest:
                self._look(audit, take, newest=True)
            elif outlook.margin is None:
                raise GrayzoneError("There is nothing to audit, since each of those rows has been read.")
            else:
                raise GrayzoneError(
                    f"The margin is {self._written(outlook.margin)} already. Ask for a smaller one."
                )

        self._session.announced.emit("Drawing the audit’s first rows…")
        self._drop_requests()
        self._look(audit, take)

    def resume(self, shown: _Outlook | None = None) -> None:
        """Serve the open audit."""
        auditing = Auditing.of(self._session.project)
        if (stored := auditing.open_audit()) is None:
            return
        self._drop_requests()
        audit = _ServedAudit(
            auditing, stored.by, auditing.subset_of(stored), stored.margin, stored.id, shown=shown
        )
        self._audit = audit
        audit.worklist = worklist = Worklist(
            "Audit",
            [],
            partial(self._done, audit),
            partial(self._hint, audit),
            blind=True,
            offers=self._offers,
            progress=partial(self._progress, audit),
            ran_out=partial(self._go_on, audit),
        )
        self._list_rows(audit, recheck=True)
        self._navigator.follow(worklist)
        self._session.announced.emit("Esc pauses the audit, and you can go on another day.")
        if not worklist.waiting():
            self._navigator.advance()
        elif shown is None:
            self._prepare(audit)

    def aim_at(self, margin: float) -> None:
        """Change the margin of the audit that is being read."""
        if audit := self._served():
            audit.auditing.aim_audit(margin)
            audit.margin = margin
            self._start_over(audit)

    def finish(self, message: str = "The audit is finished.") -> None:
        """End the open audit where it is. The rows that were read count."""
        Auditing.of(self._session.project).close_audit()
        self._leave(message)

    def _leave(self, message: str) -> None:
        self._drop_requests()
        self._navigator.finish_worklist(message)
        self.changed.emit()

    def _written(self, margin: float, *, bare: bool = False) -> str:
        return unit_of(self._session.answers.kind).margin(margin, bare=bare)

    def _hint(self, audit: _ServedAudit, row: int) -> str:
        if row in audit.outdated:
            return _AGAIN_HINT.format(len(audit.outdated))
        return NEW_TAG_HINT if self._session.answers.partly_read[row] else BLIND_HINT

    def _served(self) -> _ServedAudit | None:
        return self._audit if self._audit and self._navigator.worklist is self._audit.worklist else None

    def _drop_requests(self) -> None:
        self._request += 1

    def _done(self, audit: _ServedAudit) -> set[int]:
        # Finding outdated labels reads the whole history, so a key does it only once there were some.
        if audit.had_outdated and audit.outdated_at != self._session.answers.version:
            self._list_rows(audit, recheck=True)
        return self._session.answers.read_among(audit.worklist.rows) - audit.outdated

    def _list_rows(self, audit: _ServedAudit, *, recheck: bool = False) -> None:
        """Bring the worklist up to date with the file, to which a script may have added rounds."""
        drawn = next(reversed(Labels.of(self._session.project).audits()), [])
        if drawn != audit.drawn:
            audit.drawn, audit.prepared = drawn, None
            self._drop_requests()
        outdated = audit.auditing.outdated_in(audit.rows) if recheck else []
        if recheck:
            audit.outdated, audit.outdated_at = set(outdated), self._session.answers.version
            audit.had_outdated |= bool(outdated)
        audit.worklist.rows[:] = dict.fromkeys([*outdated, *audit.worklist.rows, *drawn])

    def follow_file(self) -> None:
        """Take in the rounds that a script has added, and leave an audit that it has finished."""
        if audit := self._served():
            if (stored := audit.auditing.open_audit()) is None or stored.id != audit.audit_id:
                self._leave(FINISHED_ELSEWHERE)
            else:
                self._list_rows(audit)

    def follow_rubric(self) -> None:
        """Serve first the labels that the rubric has outdated, and no longer those that it has not."""
        if audit := self._served():
            self._list_rows(audit, recheck=True)
            if audit.had_outdated:
                self._navigator.follow(audit.worklist)
                self._start_over(audit)
                if not audit.worklist.waiting():
                    self._navigator.advance()

    def _start_over(self, audit: _ServedAudit) -> None:
        """Forget what was worked out for another margin or rubric."""
        audit.shown = audit.prepared = None
        self._drop_requests()
        self._prepare(audit)
        self._navigator.worklist_changed.emit()

    def _prepare_if_due(self, *, again: bool = True) -> None:
        if (audit := self._served()) is None or self._navigator.is_held:
            return
        is_due = len(set(audit.worklist.waiting()).difference(audit.worklist.passed)) <= _ROWS_AHEAD
        if is_due and (again or not (audit.prepared or self._task.busy)):
            self._prepare(audit, keep=True)

    def _prepare(self, audit: _ServedAudit, *, keep: bool = False, newest: bool = False) -> None:
        """Work out the margin if none is shown. With `keep`, also hold the next round ready."""

        def take(outlook: _Outlook) -> None:
            if audit is not self._served():
                return
            if outlook.is_outdated and not audit.had_outdated:
                self.follow_rubric()
                return
            if keep or self._navigator.is_held:
                audit.prepared = outlook
            if audit.shown is None or audit.shown.is_outdated:
                audit.shown = outlook
                self._navigator.worklist_changed.emit()
            if self._navigator.is_held:
                self._go_on(audit)
            elif not keep:
                self._prepare_if_due(again=False)

        self._look(audit, take, newest=newest)

    def _look(self, audit: _ServedAudit, take: Callable[[_Outlook], None], *, newest: bool = False) -> None:
        request, latest = self._request, None if newest else self._session.predicted()
        work = partial(_outlook, copy(audit), latest)

        def pause() -> None:
            if self._served():
                self._navigator.follow(None)

        def deliver(outlook: _Outlook) -> None:
            if request == self._request:
                take(outlook)
            elif audit is self._served() and self._navigator.is_held and not self._task.busy:
                self._go_on(audit)

        self._task.run(work, deliver, on_failure=pause)

    def _go_on(self, audit: _ServedAudit) -> None:
        """Serve the next round, or end the audit. The reader is held until one or the other is done."""
        self.follow_file()
        if audit is not self._served():
            return
        outlook = audit.prepared
        if not set(audit.worklist.waiting()).issubset(audit.worklist.passed):
            self._serve_next(audit)
        elif outlook is not None and outlook.store is not None:
            outlook.store()
            if (stored := audit.auditing.open_audit()) and stored.id != audit.audit_id:
                self.resume(outlook)  # The groups are no longer those that the audit began with.
                return
            audit.shown = outlook
            self._list_rows(audit)
            self._serve_next(audit)
        elif outlook is None or not outlook.is_newest or outlook.version != self._session.answers.version:
            self._prepare(audit, newest=outlook is not None)
            self._navigator.worklist_changed.emit()
        elif outlook.margin is not None and outlook.margin <= (audit.margin or 0):
            said = f"The audit is finished: no margin is wider than {self._written(outlook.margin)}."
            self.finish(" ".join([said, *outlook.drifts]))
        else:
            self.finish("The audit is finished, since no row is left to draw.")

    def _serve_next(self, audit: _ServedAudit) -> None:
        if self._session.row_labels.given[waiting := audit.worklist.waiting()].any():
            self._session.set_blind(True, audit.worklist.waiting)  # A bulk label would be a hint.
        self._navigator.go_to(waiting[0])

    def _progress(self, audit: _ServedAudit) -> str:
        shown, answers = audit.shown, self._session.answers
        read, waiting = answers.read_among(audit.drawn) - audit.outdated, len(audit.worklist.waiting())
        said = f"Audit: {len(read):,} read."
        if lacking := int(answers.partly_read[audit.drawn].sum()):
            said += f" {lacking:,} to read again for new tags."
        if self._navigator.is_held:
            return f"{said} Checking the margin…"
        goal = audit.margin
        if shown is not None and shown.margin is not None:
            margin, read_then = self._written(shown.margin), int(shown.read[list(read)].sum())
            measured = f"is {margin}" if read_then == len(read) else f"was {margin} at {read_then:,} read"
            said += f" The margin {measured}, and is checked again at {len(read) + waiting:,}."
        is_within = shown is not None and shown.margin is not None and shown.margin <= (goal or 0)
        if goal is None or shown is None or shown.rows_left is None or audit.outdated or is_within:
            return f"{said} It ends at {self._written(goal)}." if goal else said
        left = max(shown.rows_left - int(answers.read.sum() - shown.read.sum()), waiting)
        aim = self._written(goal, bare=shown.margin is not None)
        return f"{said} About {counted(left, 'more row')} to reach {aim}."


def _outlook(audit: _ServedAudit, latest: RowLabels | None) -> _Outlook:
    """Return the audit's outlook by the `latest` prediction. If that is None, fit the model first."""
    auditing, by, rows, margin, drawn = audit.auditing, audit.by, audit.rows, audit.margin, audit.drawn
    auditor = auditing.auditor(by, rows, latest)
    answers, following = auditor.estimator.row_labels.answers, auditing.following_round(auditor, margin)
    return _Outlook(
        auditor.margin,
        None if margin is None else auditor.rows_left(margin, len(drawn) - len(answers.read_among(drawn))),
        None if following is None else partial(auditing.add_round, auditor, by, margin, following),
        is_newest=latest is None,
        is_outdated=bool((auditor.estimator.audits.outdated & rows.mask).any()),
        read=answers.read,
        version=answers.version,
        drifts=auditing.drifts() if latest is None and following is None else [],
    )
