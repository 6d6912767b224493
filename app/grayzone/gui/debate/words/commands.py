"""The commands that debate the response being read, and prepare debates on those to come."""

from collections.abc import Callable
from dataclasses import asdict

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.background.jobs import Job
from grayzone.gui.background.tasks import raise_error
from grayzone.gui.debate.words.debaters import Consent, Debaters, DebatersDialog
from grayzone.gui.debate.words.dialog import DebateDialog
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.window.actions import Actions
from grayzone.project.debates import Debates
from grayzone.strings import counted


class DebateCommands(QObject):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        scope: Scope,
        navigator: Navigator,
        commands: Actions,
        label: Callable[[int], object],
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._navigator, self._label = parent, session, navigator, label
        self._scope = scope
        self.consent = Consent()
        self.dialog: DebateDialog | None = None
        self.job = Job(self)
        self.job.done.connect(session.announced.emit)
        for advanced in (self.job.progressed, self.job.done):
            advanced.connect(lambda *_: session.debates_changed.emit())
        self.job.failed.connect(raise_error)
        commands.bind(self, debate=self._debate, prepare_debates=self._prepare, debaters=self._choose_again)

    def shut(self) -> None:
        self.job.stop()
        if self.dialog is not None:
            self.dialog.debate_panel.job.cancel()
            self.dialog.debate_panel.job.stop()

    def _debate(self) -> None:
        self._refuse_if_blind()
        is_stored = Debates.of(self._session.project).latest(self._navigator.row) is not None
        if not (is_stored or self._scope.confirm_exclusions(self._parent)):
            return
        # Going to the row aims the labeling keys at it, rather than at a selection.
        self._navigator.go_to(self._navigator.row)
        self.dialog = self.dialog or DebateDialog(self._parent, self._session, self.consent, self._label)
        self.dialog.hold(self._navigator.row)

    def _choose_again(self) -> None:
        self.consent.withdraw()
        self._session.announced.emit("The next debate asks who is to debate.")

    def _prepare(self) -> None:
        self._refuse_if_blind()
        if self.job.running:
            raise GrayzoneError("Debates are being prepared already. Wait for them, or cancel them below.")
        if not self._scope.confirm_exclusions(self._parent):
            return
        session, debates = self._session, Debates.of(self._session.project)
        rows = [row for row in self._navigator.upcoming() if debates.latest(row) is None]
        if not rows:
            raise GrayzoneError("No case is waiting in the queue without a debate.")
        motions = [debates.motion(session.row_labels, row) for row in rows]

        def start(chosen: Debaters) -> None:
            if self._navigator.worklist is None:
                self._navigator.follow(_worklist(session, rows))
            cases = list(zip(rows, map(asdict, motions), strict=True))
            asked = {"debaters": chosen.writers, "cases": cases, "speakers": chosen.speakers}
            self.job.start_call("Preparing debates", session.project, "debates.prepare", **asked)

        DebatersDialog(self._parent, motions, f"That is for the next {counted(len(rows), 'case')}.").choose(
            start
        )

    def _refuse_if_blind(self) -> None:
        if self._session.blind:
            raise GrayzoneError(
                "An audit hides the predictions, and a debate's two sides would give them away."
            )


def _worklist(session: Session, rows: list[int]) -> Worklist:
    """List the debated rows, which were paid for. The queue changes with each label, and would miss them."""

    def hint(row: int) -> str:
        is_ready = Debates.of(session.project).latest(row) is not None
        return "Press D to read its debate." if is_ready else "Its debate is not ready. D would hold one now."

    return Worklist("Debated cases", rows, lambda: session.answers.read_among(rows), hint)
