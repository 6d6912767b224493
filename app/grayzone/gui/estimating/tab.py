"""The Rates tab, which answers "how often, give or take what?" and "when can I stop?"."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import ROWS
from grayzone.gui.estimating.accuracy_card import AccuracyCard
from grayzone.gui.estimating.checks import Checks
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.estimating.pickers import GroupingPicker, OverPicker, TogetherButton
from grayzone.gui.estimating.rate_bars import RateBars
from grayzone.gui.estimating.standing import Standing
from grayzone.gui.grading.commands import add_column
from grayzone.gui.session import Session
from grayzone.gui.subsets.query_box import QueryBox
from grayzone.gui.team.team_card import TeamCard
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, named, panel, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_label
from grayzone.gui.window.actions import MAP, Actions
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.project.project import handle_on

if TYPE_CHECKING:
    from grayzone.estimating.summary import Summary

_WORKING = "Working out the rates…"
_NOT_MEASURED = "An audit gives the rates."
_WHY_AN_AUDIT = "The model’s own count can be far off. You label a random sample, which corrects it."


class RatesTab(QStackedWidget):
    """Rates and accuracy. They take several refits, so they are worked out only while it is in front."""

    def __init__(self, session: Session, choices: RateChoices, checks: Checks, commands: Actions) -> None:
        super().__init__()
        self._session = session
        self._choices = choices
        self._commands = commands
        self._task = session.new_task()
        self._wanted: tuple[object, ...] | None = None
        self.placeholder = Notice(centered=True)
        self._summary: Summary | None = None
        self._shows_guess = False
        self.guess = button("Show the model’s guess", self._show_guess)
        self.standing = Standing(checks, self.guess)
        self.accuracy = AccuracyCard(commands)
        self.team = TeamCard(commands)
        self.team.hide()
        right = column((self.accuracy, 1), self.team, spacing=8)
        self._content = panel(row((self._rates_card(), 7), (right, 3), spacing=8, margin=8))
        self.addWidget(self.placeholder)
        self.addWidget(self._content)
        for signal in (session.refitted, choices.changed, choices.scope.query_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _rates_card(self) -> QWidget:
        self._question = ElidedLabel(role="heading")
        report = button("Save a report…", self._commands["report"].trigger)
        export = button("Export labels…", self._commands["export"].trigger)
        self.query = QueryBox(
            self._session, self._choices.scope, "All responses. Search or filter for a subset"
        )
        self.grouping = GroupingPicker(self._session.responses, self._choices.columns)
        self.grouping.chosen.connect(self._choices.group_by)
        self.together, self.over = TogetherButton(self._session, self._choices), OverPicker(self._choices)
        by, over = plain_label("By", "muted"), plain_label("Intervals for", "muted")
        self.subset = ElidedLabel(role="strong")
        self.bars, self.trust, self.waiting = RateBars(), Notice(), Notice(centered=True)
        scroll = named(QScrollArea(widgetResizable=True), "Rates")
        scroll.setWidget(self.bars)
        self._figures = panel(column(self.subset, self.standing, self.trust, (scroll, 1)))
        self._figures.hide()
        self.more = button("More options", self._show_options)
        self.more.setToolTip("Rates of a subset, classes counted together, the kind of interval, and a team")
        self._options = self.query, self.together, over, self.over
        for each in self._options:
            each.hide()
        parts = (
            row((self._question, 1), report, export),
            self.query,
            row(by, self.grouping, self.together, STRETCH, over, self.over, self.more),
            (self._figures, 1),
            (self.waiting, 1),
        )
        return panel(column(*parts, spacing=8, margin=12), "card")

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        project = handle_on(self._session.project, keep_rows=True)
        if not any(self._session.answers.counts) and not (
            project.classes and GraderViews.of(project).informing()
        ):
            message = "Rates and accuracy show here once you have labeled some responses."
            self._wanted = None
            self.placeholder.say(message, "Start labeling", self._commands[f"page_{MAP}"].trigger)
            self.setCurrentWidget(self.placeholder)
            return

        choices = self._choices
        if Labels.of(project).audits() or choices.scope.query or choices.together or choices.over != ROWS:
            self._show_options()
        self._question.setText(project.question)
        self.setCurrentWidget(self._content)
        if not (self._choices.scope.is_settled or self._choices.scope.problem):
            self._wanted = None
            self._withdraw_figures(_WORKING)
            return
        asked = self._session.answers.version, len(Labels.of(project).audits()), self._choices.key()
        # The prediction also changes without a label, when the model gains the embeddings.
        wanted = asked, self._session.row_labels.prediction
        if wanted != self._wanted:
            if self._wanted is None or asked != self._wanted[0]:
                self._withdraw_figures(_WORKING)
            self._wanted = wanted
            report = partial(project.report, **self._choices.arguments())
            self._task.run(report, partial(self._show, wanted), partial(self._fail, wanted))

    def _show_options(self) -> None:
        self.more.hide()
        for each in (*self._options, self.team):
            each.show()

    def _show_guess(self) -> None:
        self._shows_guess = True
        if self._summary:
            self._show_rates(self._summary)

    def _withdraw_figures(self, why: str) -> None:
        """Figures must not stand under choices that they were not made with."""
        self._figures.hide()
        self.accuracy.clear()
        self.team.clear()
        self.waiting.say(why)
        self.waiting.show()

    def _fail(self, wanted: object, error: Exception) -> None:
        if not isinstance(error, GrayzoneError):
            raise error
        if wanted == self._wanted:
            self._withdraw_figures(one_line(str(error), 400))
            if self._choices.scope.subset.query:
                self.waiting.say(self.waiting.message.text(), "Show all", self._choices.scope.clear_query)

    def _show(self, wanted: object, summary: "Summary") -> None:
        if wanted != self._wanted:
            return
        columns = GraderViews.of(self._session.project).label_columns() if summary.basis.imported else []
        self.trust.setVisible(bool(columns))
        for name in columns[:1]:
            said = f"Labels came from the column {one_line(name, 40)}. Did a model give them?"
            self.trust.say(said, "Make it a grader", partial(add_column, self, self._session, name))
        self.subset.setText(summary.subset)
        self.subset.setVisible(bool(summary.subset))
        self._show_rates(summary)
        self.accuracy.show_summary(summary)
        self.team.show_team(summary.team)
        self.team.hand_out.setVisible(self.standing.hand_out.isHidden())
        self.waiting.hide()
        self._figures.show()

    def _show_rates(self, summary: "Summary") -> None:
        """A figure is remembered whatever stands beside it, so a mere guess waits until it is asked for."""
        self._summary, basis, skipped = summary, summary.basis, summary.estimator.skipped_rows
        withholds = basis.is_guesswork and not self._shows_guess
        if withholds:
            self.standing.show_basis(basis, _WHY_AN_AUDIT, skipped, _NOT_MEASURED)
        else:
            self.standing.show_basis(basis, summary.caveat, skipped)
        self.guess.setVisible(withholds)
        self.bars.show_rates(summary, with_guesses=not withholds)
