"""The commands that hand rows out, take the labels back, and serve the disputes."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.estimating.checks import Checks
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.team.hand_out_dialog import DRAW_AUDIT, HandOutDialog, Pool
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.text import one_line
from grayzone.gui.window.actions import Actions
from grayzone.project import Project
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.team_views import TeamViews
from grayzone.sources.opening import SUFFIXES
from grayzone.store.project_format import SUFFIX
from grayzone.strings import counted

_MOST_LINES = 3
_TAKE_BACK, _OPEN = "Take back the labels", "Open it instead"


class TeamCommands(QObject):
    offered = Signal(str, str, object)  # A message, its button's caption, and what the button does.

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        scope: Scope,
        navigator: Navigator,
        checks: Checks,
        commands: Actions,
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._scope = parent, session, scope
        self._navigator, self._checks = navigator, checks
        checks.hand_out_asked.connect(partial(self._hand_out, audit_first=True))
        commands.bind(self, hand_out=self._hand_out, import_colleague=self._browse, settle=self._settle)

    def offer_to_take_back(self, paths: list[Path]) -> bool:
        """Offer to take this project's hand-outs back, and return whether they are to stay unopened."""
        if not any(map(TeamViews.of(self._session.project).is_own_hand_out, paths)):
            return False
        if len(paths) == 1:
            question, verbs = f"{paths[0].name} was handed out from this project.", [_TAKE_BACK, _OPEN]
        else:
            question, verbs = f"Take these {len(paths):,} files’ labels into this project?", [_TAKE_BACK]
        chosen = dialogs.choose(self._parent, question, *verbs)
        if chosen == _TAKE_BACK:
            self._take_back(paths)
        return chosen != _OPEN

    def _pools(self, *, audit_first: bool) -> list[Pool]:
        """Return the sets of rows that could be handed out, the likeliest first."""
        audit, read = (
            next(reversed(Labels.of(self._session.project).audits()), []),
            self._session.answers.read,
        )
        unread = [row for row in audit if not read[row]]
        left = [Pool(f"The audit’s {counted(len(unread), 'unread row')}", unread)] if unread else []
        whole = [Pool(f"The whole audit, {counted(len(audit), 'row')}", audit)] if unread != audit else []
        selection = self._scope.selection.tolist()
        shown = np.flatnonzero(self._scope.settled_subset().mask).tolist()
        selected = [Pool(f"The selection, {counted(len(selection), 'row')}", selection)] if selection else []
        sample = [Pool(f"A random sample of the {len(shown):,} shown", shown, True)] if shown else []
        if audit_first or self._session.blind:
            return [*left, *whole, *selected, *sample]
        return [*selected, *left, *sample, *whole]

    def _hand_out(self, *, audit_first: bool = False) -> None:
        if not self._session.answers.own_classes:
            raise GrayzoneError("Add the question’s classes first, so that everyone labels by the same ones.")
        if not (pools := self._pools(audit_first=audit_first)):
            raise GrayzoneError("No row matches the search.")
        if not self._scope.confirm_exclusions(self._parent):
            return
        is_drawn = self._session.blind or bool(self._checks.unread_rows())
        can_draw = (self._checks.is_open() or not is_drawn) and not self._session.answers.read.all()
        dialog = HandOutDialog(self._parent, self._session, pools, can_draw=can_draw)
        result, paths = dialog.exec(), list(dialog.written.values())
        dialog.deleteLater()
        if result == DRAW_AUDIT:
            self._leave_audit()
            self._checks.start_audit(for_colleagues=True)
        elif paths:
            self._leave_audit()
            names = one_line(", ".join(f"“{path.name}”" for path in paths), 300)
            self._session.noted.emit(
                f"Wrote {names} in {paths[0].parent}. Send each colleague their file, to open in Grayzone, "
                "label and send back. Then drop the files on this window, or use Check › Take back labels."
            )

    def _browse(self) -> None:
        title = "Open colleagues’ hand-outs or exports"
        if paths := dialogs.ask_open_paths(self._parent, title, [SUFFIX, *SUFFIXES]):
            self._take_back(paths)

    def _take_back(self, paths: list[Path]) -> None:
        """Take the files' labels in. A file that is refused does not keep the others out."""
        self._leave_audit()
        said, refusals = [], []
        for path in paths:
            try:
                said.append(str(self._session.edit_many(partial(Project.import_colleague, path=path))))
            except GrayzoneError as error:
                refusals.append(str(error))
        if said:
            disputes = len(self._session.project.team.disputes())
            # A line for each of many files would push the window off a small screen.
            files = ("\n" if len(said) <= _MOST_LINES else " ").join(said)
            message = f"{files} The Rates tab shows the agreement."
            if disputes:
                caption = "Settle it" if disputes == 1 else "Settle them"
                self.offered.emit(
                    f"{message} {counted(disputes, 'dispute')} to settle.", caption, self._settle
                )
            else:
                self._session.noted.emit(f"{message} No row is disputed.")
            # The next key must not settle a row that was served as unlabeled.
            if self._navigator.worklist is None and TeamViews.of(self._session.project).said_on(
                self._navigator.row
            ):
                self._navigator.go_to(Predictions.of(self._session.project).row_to_open(self._navigator.row))
        if refusals:
            raise GrayzoneError("\n\n".join(refusals))

    def _leave_audit(self) -> None:
        if self._session.blind:
            self._navigator.follow(None)

    def _settle(self) -> None:
        """Serve the disputes among the rows shown, as the Rates tab counts them, or else all."""
        session, shown = self._session, self._scope.settled_subset().mask
        if not (disputes := session.project.team.disputes()):
            raise GrayzoneError("No row is disputed. Disputes come up once two people’s labels differ.")
        rows = [row for row in disputes if shown[row]] or disputes

        def done() -> set[int]:
            return set(rows).difference(session.project.team.disputes())

        def hint(row: int) -> str:
            tags = one_line(", ".join(TeamViews.of(session.project).disputed_tags(row)), 120)
            said = f"Disputed: {tags}. Your tags settle it." if tags else "Your label settles it."
            return f"{said} Agreement still counts the first answers."

        self._navigator.follow(Worklist("Disputes", rows, done, hint, with_graders=True))
