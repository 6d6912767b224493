"""What can be learned from a dispute that was just settled: a line of guidance, or an example."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from grayzone.gui.labeling.choices import shown_name
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import button, row
from grayzone.gui.window.actions import Actions
from grayzone.project import Project
from grayzone.project.labels import Labels
from grayzone.project.team_views import TeamViews


class SettledOffer(QWidget):
    """Two buttons for the status line, where they move nothing and outlast the last dispute's tab.

    They stay until the next edit.
    """

    def __init__(self, session: Session, navigator: Navigator, commands: Actions) -> None:
        super().__init__()
        self._session, self._navigator, self._commands = session, navigator, commands
        self._before = session.answers
        self._row: int | None = None
        self._can_pin = self._is_editing = False
        self.guidance = button("Add a line to the rubric…  (A)", commands["add_guidance"].trigger)
        self.pin = button("", commands["pin_example"].trigger)
        self.setLayout(row(self.guidance, self.pin))
        self.setStyleSheet("QPushButton { padding-top: 1px; padding-bottom: 1px; }")
        commands.bind(self, add_guidance=self._add_guidance, pin_example=self._pin)
        session.labels_changed.connect(self._follow_labels)
        self._show()

    def _follow_labels(self) -> None:
        session, at = self._session, self._navigator.row
        before, self._before = self._before, session.answers
        if self._is_editing or (before.version == session.answers.version and not session.blind):
            return
        self._row = None
        if before.ledger.disputed[at] and not (session.answers.ledger.disputed[at] or session.blind):
            said = TeamViews.of(session.project).said_on(at)
            if any(each.settles and each.labeler == session.project.labeler for each in said):
                self._row = at
                self._can_pin = not any(at in audit for audit in Labels.of(session.project).audits())
        self._show()

    def _show(self) -> None:
        is_offered = self._row is not None
        # Without its button, the key still answers, and says why an audit's row cannot be pinned.
        self._commands.allow(add_guidance=is_offered, pin_example=is_offered)
        self.pin.setText(f"Pin row {self._row} as an example  (P)")
        self.pin.setVisible(self._can_pin)
        self.setVisible(is_offered)

    def _add_guidance(self) -> None:
        prompt = f"What decided row {self._row}? Labelers and LLMs will read this line in the rubric:"
        if line := dialogs.ask_text(self.window(), "Add a line to the rubric", prompt):
            self._edit(lambda project: project.add_guidance(line), "Added the line to the rubric.")

    def _pin(self) -> None:
        if (at := self._row) is not None:
            name = shown_name(self._session, at, self._session.answers.name_of(at))
            said = f"Pinned row {at} as an example of {name}."
            self._edit(lambda project: project.pin_example(at), said)
            self._can_pin = False
            self._show()

    def _edit(self, edit: Callable[[Project], object], said: str) -> None:
        self._is_editing = True
        try:
            with self._session.editing() as project:
                edit(project)
        finally:
            self._is_editing = False
        self._session.announced.emit(said)
