"""The way from the first labels to an audit, and from an audit that was stopped to its rates."""

import numpy as np
from PySide6.QtWidgets import QWidget

from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import button, row
from grayzone.gui.widgets.text import plain_label
from grayzone.gui.window.actions import MAP, RATES, Actions
from grayzone.project.file_state import FileState
from grayzone.project.labels import Labels
from grayzone.store.answers import Source

_LABELS_BEFORE_AN_AUDIT = 30


class AuditOffer(QWidget):
    """For the status line, where it moves nothing under the reader's eyes."""

    def __init__(self, session: Session, navigator: Navigator, commands: Actions) -> None:
        super().__init__()
        self._session, self._navigator, self._commands = session, navigator, commands
        self._page, self._was_auditing = MAP, False
        self.reason = plain_label("The map’s counts are guesses.", "muted")
        self.reason.setMinimumWidth(1)  # It gives way to the bars of running jobs.
        self.audit = button("Measure the rates with an audit…", commands["audit"].trigger, "primary")
        self.rates = button("See the rates so far", lambda: commands[f"page_{RATES}"].trigger(), "primary")
        self.setLayout(row(self.reason, self.audit, self.rates))
        self.setStyleSheet("QPushButton { padding-top: 1px; padding-bottom: 1px; }")
        for signal in (session.refitted, navigator.worklist_changed):
            signal.connect(self._refresh)
        session.question_changed.connect(lambda: self.show_page(self._page))
        self._refresh()

    def show_page(self, page: str) -> None:
        self._page, self._was_auditing = page, False
        self._refresh()

    def _refresh(self) -> None:
        project, answers = self._session.project, self._session.answers
        self._was_auditing |= self._session.blind
        is_due = has_rates = False
        if self._page == MAP and self._navigator.worklist is None and not FileState.of(project).is_read_only:
            audits = Labels.of(project).audits()
            by_hand = int(np.count_nonzero(answers.sources == Source.HAND.value))
            is_due = not audits and by_hand >= _LABELS_BEFORE_AN_AUDIT and not answers.read.all()
            has_rates = self._was_auditing and bool(audits and answers.read_among(audits[-1]))
        for part in (self.reason, self.audit):
            part.setVisible(is_due)
        self.rates.setVisible(has_rates)
        self.setVisible(is_due or has_rates)
