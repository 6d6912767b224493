"""The way from the first labels to an audit, and back to an audit that is paused."""

import numpy as np
from PySide6.QtWidgets import QWidget

from grayzone.gui.estimating.checks import Checks
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import button, row
from grayzone.gui.widgets.text import plain_label
from grayzone.gui.window.actions import MAP
from grayzone.project.file_state import FileState
from grayzone.project.labels import Labels
from grayzone.store.answers import Source
from grayzone.store.kinds import Tags

_LABELS_BEFORE_AN_AUDIT = 20


class AuditOffer(QWidget):
    """Buttons for the status line, where they move nothing under the reader's eyes."""

    def __init__(self, session: Session, navigator: Navigator, checks: Checks) -> None:
        super().__init__()
        self._session, self._navigator, self._checks = session, navigator, checks
        self._page = MAP
        self.reason = plain_label(role="muted")
        self.reason.setMinimumWidth(1)  # It gives way to the bars of running jobs.
        self.audit = button("Measure the rates", checks.measure, "primary")
        self.go_on = button("Go on with the audit", checks.audit, "primary")
        self.finish = button("Finish it, and show the rates", checks.finish_audit)
        self.setLayout(row(self.reason, self.audit, self.go_on, self.finish))
        self.setStyleSheet("QPushButton { padding-top: 1px; padding-bottom: 1px; }")
        for signal in (
            session.refitted,
            session.question_changed,
            navigator.worklist_changed,
            checks.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def show_page(self, page: str) -> None:
        self._page = page
        self._refresh()

    def _refresh(self) -> None:
        project, answers = self._session.project, self._session.answers
        is_due = is_paused = False
        if self._page == MAP and self._navigator.worklist is None and not FileState.of(project).is_read_only:
            by_hand = int(np.count_nonzero(answers.sources == Source.HAND.value))
            # Tags are made from reading, and the audit's labels train their predictor as well as any.
            has_tags = isinstance(answers.kind, Tags)
            is_early = not answers.own_classes if has_tags else by_hand < _LABELS_BEFORE_AN_AUDIT
            is_due = not (is_early or Labels.of(project).audits() or answers.read.all())
            is_paused = self._checks.is_open()
        self.reason.setText("The audit is paused." if is_paused else "The map’s counts are guesses.")
        figure = answers.kind.figure
        self.audit.setText(f"Measure the {figure}s")
        self.audit.setToolTip(f"Start an audit: label random rows until every {figure} has a narrow interval")
        self.finish.setText(f"Finish it, and show the {figure}s")
        self.audit.setVisible(is_due)
        for part in (self.go_on, self.finish):
            part.setVisible(is_paused)
        self.setVisible(is_due or is_paused)
