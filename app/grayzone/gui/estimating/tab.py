"""The Rates tab, which answers "when can I stop?" and "how often, give or take what?"."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from grayzone.gui.estimating.checks import Checks
from grayzone.gui.estimating.curve import LearningCurve
from grayzone.gui.estimating.rate_bars import RateBars
from grayzone.gui.grading.commands import add_column
from grayzone.gui.session import Session
from grayzone.gui.team.agreement_card import AgreementCard
from grayzone.gui.team.commands import TeamCommands
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, named, panel, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_label
from grayzone.gui.window.actions import MAP, Actions

if TYPE_CHECKING:
    from grayzone.estimating.summary import Summary


class RatesTab(QStackedWidget):
    """Rates and accuracy. They take several refits, so they are worked out only while it is in front."""

    def __init__(self, session: Session, checks: Checks, team: TeamCommands, commands: Actions) -> None:
        super().__init__()
        self._session = session
        self._commands = commands
        self._task = session.new_task()
        self._wanted: tuple[object, ...] | None = None
        self.checks = checks
        self.placeholder = Notice(centered=True)
        self.agreement = AgreementCard(team, commands)
        left = column((self._accuracy_card(), 1), self.agreement, spacing=8)
        self._content = panel(row((left, 5), (self._rates_card(), 6), spacing=8, margin=8))
        self.addWidget(self.placeholder)
        self.addWidget(self._content)
        session.refitted.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _accuracy_card(self) -> QWidget:
        self.figure = plain_label(role="figure")
        self.basis = plain_label(role="muted", wrap=True)
        self.audit_button = button("", self._commands["audit"].trigger, "primary")
        second_look = button("Second look", self._commands["second_look"].trigger)
        second_look.setToolTip("Go through the labels that the model most doubts")
        self.curve = LearningCurve()
        self._key = plain_label(role="muted", wrap=True)
        self.advice = Notice()
        heading = row(
            plain_label("Accuracy of the export", "heading"), STRETCH, second_look, self.audit_button
        )
        parts = heading, self.figure, self.basis, (self.curve, 1), self._key, self.advice
        return panel(column(*parts, margin=12), "card")

    def _rates_card(self) -> QWidget:
        self.grouping = ColumnPicker(self._session.responses, "(no column)", self.checks.grouping)
        self.grouping.currentIndexChanged.connect(lambda _: self._refresh())
        self._question = ElidedLabel(role="heading")
        self.caveat = plain_label(role="muted", wrap=True)
        self.bars, self.trust = RateBars(), Notice()
        scroll = named(QScrollArea(widgetResizable=True), "Rates")
        scroll.setWidget(self.bars)
        report = button("Save a report…", self._commands["report"].trigger)
        export = button("Export labels…", self._commands["export"].trigger)
        heading = row((self._question, 1), plain_label("By", "muted"), self.grouping)
        return panel(
            column(heading, self.caveat, self.trust, (scroll, 1), row(STRETCH, report, export), margin=12),
            "card",
        )

    def _refresh(self) -> None:
        project, by = self._session.project.handle(keep_rows=True), self.grouping.column
        self.checks.grouping = by
        if not self.isVisible():
            return
        if not any(self._session.answers.counts) and not (project.classes and project.graders.informing()):
            message = "Rates and accuracy show here once you have labeled some responses."
            self._wait(message)
            self.placeholder.say(message, "Start labeling", self._commands[f"page_{MAP}"].trigger)
            return

        # The prediction also changes without a label, when the model gains the embeddings.
        wanted = (
            self._session.answers.step,
            len(project.labels.audits()),
            by,
            self._session.row_labels.prediction,
        )
        if wanted != self._wanted:
            if self._wanted is None or wanted[:2] != self._wanted[:2]:
                self._wait("Working out the rates…")
            self._wanted = wanted
            self._task.run(partial(project.report, by=by), partial(self._show, wanted))

    def _wait(self, message: str) -> None:
        self._wanted = None
        self.placeholder.say(message)
        self.setCurrentWidget(self.placeholder)

    def _show(self, wanted: object, summary: "Summary") -> None:
        if wanted != self._wanted:
            return
        accuracy, audited = summary.accuracy, summary.basis.audited
        self.figure.setText(f"{accuracy.estimate:.1%}" if accuracy and audited else "Not measured")
        self.basis.setText(summary.accuracy_basis)
        columns = self._session.project.graders.label_columns() if summary.basis.imported else []
        self.trust.setVisible(bool(columns))
        for name in columns[:1]:
            said = f"Labels came from the column {one_line(name, 40)}. Did a model give them?"
            self.trust.say(said, "Make it a grader", partial(add_column, self, self._session, name))
        waiting = worklist.waiting() if (worklist := self.checks.open_audit()) else []
        start = "Audit more…" if audited else "Start an audit…"
        self.audit_button.setText(f"Go on with the audit ({len(waiting):,} left)" if waiting else start)
        self.curve.show_stages(summary.curve)
        solid = " Solid: by the audit." if audited and accuracy else ""
        self._key.setText(f"Dashed: the model’s own guess.{solid}" if summary.curve else "")
        self.advice.say(summary.advice, "Label more", self._commands[f"page_{MAP}"].trigger)
        self._question.setText(summary.question)
        self.caveat.setText(summary.caveat)
        self.bars.show_rates(summary)
        self.agreement.show_agreements(summary.agreements)
        self.setCurrentWidget(self._content)
