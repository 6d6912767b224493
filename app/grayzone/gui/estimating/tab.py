"""The Rates tab, which answers "how often, give or take what?" and "when can I stop?"."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import ROWS
from grayzone.estimating.comparing.choices import Sides
from grayzone.estimating.units import unit_of
from grayzone.gui.estimating.accuracy_card import AccuracyCard
from grayzone.gui.estimating.chart import DotChart
from grayzone.gui.estimating.checks import Checks
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.estimating.dots import Dot
from grayzone.gui.estimating.findings import Findings, findings_of
from grayzone.gui.estimating.over_time import over_time
from grayzone.gui.estimating.pickers import FigurePicker, GroupingPicker, OverPicker, TogetherButton
from grayzone.gui.estimating.standing import Standing
from grayzone.gui.estimating.trend_panel import TrendPanel
from grayzone.gui.estimating.views import findings_in
from grayzone.gui.grading.commands import add_column
from grayzone.gui.session import Session
from grayzone.gui.subsets.query_box import QueryBox
from grayzone.gui.subsets.scope import period_in
from grayzone.gui.team.team_card import TeamCard
from grayzone.gui.widgets.parts import STRETCH, Notice, Scroller, button, column, named, panel, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_label
from grayzone.gui.window.actions import MAP, Actions
from grayzone.project import Project
from grayzone.project.audits import Auditing
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.project.project import handle_on
from grayzone.project.queries import Queries
from grayzone.store.kinds import QuestionKind, Tags
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.summary import Summary

_MOST_NAMED = 3
_WORKING = "Working out the figures…"
_WHY_AN_AUDIT = "Counting predictions can be far off. You label a random sample, which corrects the count."
_NO_TAGS = "There are no tags yet. Note what is wrong in some responses, and keep the notes’ themes as tags."
_ONE_AUDIT = "You tag a random sample, which serves all tags. About 30 responses give first intervals."
_WHY_HIDDEN = "The estimates are hidden until it ends, since stopping at a figure you like would bias it."
_IF_YOU_STOP = "Do not stop because you like these figures, or the intervals will not hold."


class RatesTab(QStackedWidget):
    """The Rates tab. Its figures take several refits, so they are worked out only while it is in front."""

    def __init__(
        self,
        session: Session,
        choices: RateChoices,
        checks: Checks,
        commands: Actions,
        show_rows: Callable[[Ints, bool], None],
        compare: Callable[[Sides], None],
    ) -> None:
        super().__init__()
        self._read_rows, self._compare = show_rows, compare
        self._session = session
        self._choices = choices
        self._commands = commands
        self._checks = checks
        self._task, self._chart_task = session.new_task(), session.new_task()
        self._wanted: tuple[object, ...] | None = None
        self.placeholder = Notice(centered=True)
        self._summary: Summary | None = None
        self._findings: Findings | None = None
        self._margin: float | None = None
        self._shows_guess = False
        self._shown_while_reading: object = None
        self.guess = button("Show the predicted rates", self._show_guess)
        self.audit_periods = button("", self._audit_periods, "primary")
        self.standing = Standing(checks, self.audit_periods, self.guess)
        self.accuracy = AccuracyCard(commands)
        self.team = TeamCard(commands)
        self.team.hide()
        # With a team's table, the two cards are taller than a small screen.
        self._side = named(Scroller(), "Accuracy and team")
        self._side.show_layout(column((self.accuracy, 1), self.team, spacing=8))
        self._content = panel(row((self._rates_card(), 10), (self._side, 3), spacing=8, margin=8))
        self.setFocusProxy(self.chart)
        self.addWidget(self.placeholder)
        self.addWidget(self._content)
        for signal in (session.refitted, choices.changed, choices.scope.query_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _rates_card(self) -> QWidget:
        self._question = ElidedLabel(role="strong")
        report = button("Save a report…", self._commands["report"].trigger)
        export = button("Export labels…", self._commands["export"].trigger)
        self.query = QueryBox(
            self._session,
            self._choices.scope,
            f"All {self._session.responses.noun}s. Search or filter for a subset",
        )
        self.grouping = GroupingPicker(self._session, self._choices.columns)
        self.grouping.chosen.connect(self._choices.group_by)
        self.together = TogetherButton(self._session, self._choices)
        self.over = OverPicker(self._session, self._choices)
        self.figure = FigurePicker(self._session, self._choices)
        self.figure.currentIndexChanged.connect(self._find)
        by, over = (plain_label(each, "muted") for each in ("by", "Intervals for"))
        self.longer = Notice()
        self.subset = ElidedLabel(role="strong")
        self.chart, self.trust, self.waiting = DotChart(), Notice(), Notice(centered=True)
        self.trend = TrendPanel()
        self.trend.compare_asked.connect(lambda *both: self._compare(Sides(self._by_time, *both)))
        for chart in (self.chart, self.trend.chart):
            chart.chosen.connect(self._show_rows)
        self.chart.currentCellChanged.connect(self._describe_cell)
        self.conclusion = plain_label(role="heading", wrap=True)
        self.key = plain_label(role="muted", wrap=True)
        notes = self.key, self.longer, self.trust, self.standing
        self._parts = column(self.subset, self.conclusion, (self.chart, 1), (self.trend, 1), *notes)
        self._figures = panel(self._parts)
        self._figures.hide()
        self.more = button("More options", self._show_options)
        self.more.setToolTip("Rates of a subset, classes counted together, the kind of interval, and a team")
        self._options = self.query, self.together, over, self.over
        for each in self._options:
            each.hide()
        parts = (
            row((self._question, 1), report, export),
            row((self.query, 1), over, self.over),
            row(self.figure.caption, self.figure, by, self.grouping, self.together, STRETCH, self.more),
            (self._figures, 1),
            (self.waiting, 1),
        )
        return panel(column(*parts, spacing=8, margin=12), "card")

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        if not self._choices.has_labels:
            self._task.drop()
            self._wanted = self._summary = None
            self._show_placeholder()
            return
        project, choices = handle_on(self._session.project, keep_rows=True), self._choices
        if Labels.of(project).audits() or choices.scope.query or choices.together or choices.over != ROWS:
            self._show_options()
        self._question.setText(project.question)
        self.grouping.show_columns(choices.columns)
        self.setCurrentWidget(self._content)
        if not (choices.scope.is_settled or choices.scope.problem):
            self._wanted = None
            self._withdraw_figures(_WORKING)
            return
        audits = len(Labels.of(project).audits()), self._checks.is_reading()
        asked = self._session.answers.version, audits, choices.key()
        # The prediction also changes without a label, when the model gains the embeddings.
        wanted = asked, self._session.row_labels.prediction
        if wanted != self._wanted:
            if self._wanted is None or asked != self._wanted[0]:
                self._withdraw_figures(_WORKING)
            self._wanted = wanted
            self._task.drop()
            self._task.run(partial(_work_out, project, choices.arguments()), self._show, self._explain)

    def _show_placeholder(self) -> None:
        answers, say = self._session.answers, self.placeholder.say
        if self._checks.is_reading():
            say(_audit_in_words(None, answers.kind), "Go on with the audit", self._checks.audit)
        elif answers.takes_notes:
            say(_NO_TAGS, "Notes and their themes", self._commands["notes"].trigger)
        elif isinstance(answers.kind, Tags):
            say(_ONE_AUDIT, "Measure the rates", self._checks.measure)
        else:
            message = "Rates and accuracy show here once you have labeled some rows."
            say(message, "Start labeling", self._commands[f"page_{MAP}"].trigger)
        self.setCurrentWidget(self.placeholder)

    def _show_options(self) -> None:
        self.more.hide()
        for each in (*self._options, self.team):
            each.show()

    def _show_guess(self) -> None:
        if self._checks.is_reading():
            self._shown_while_reading = self._session.answers.version
        else:
            self._shows_guess = True
        self._show_findings()

    def _withdraw_figures(self, why: str) -> None:
        """Take the figures away, since they must not stand under choices that they were not made with."""
        self._task.drop()
        self._summary = self._findings = None
        self._figures.hide()
        self.accuracy.clear()
        self.team.clear()
        self.waiting.say(why)
        self.waiting.show()

    def _explain(self, error: GrayzoneError) -> None:
        why, scope = one_line(str(error), 400), self._choices.scope
        self._withdraw_figures(why)
        if scope.subset.query:
            self.waiting.say(why, "Show all", scope.clear_query)

    def _show(self, worked_out: "tuple[Summary, float | None]") -> None:
        self._summary, self._margin = worked_out
        summary = self._summary
        columns = (
            GraderViews.of(self._session.project).unvouched_label_columns() if summary.basis.imported else []
        )
        self.trust.setVisible(bool(columns))
        for name in columns[:1]:
            said = f"Labels came from the column {one_line(name, 40)}. Did an LLM or a script give them?"
            self.trust.say(said, "Make it a grader", partial(add_column, self, self._session, name))
        self.subset.setText(summary.subset)
        self.subset.setVisible(bool(summary.subset))
        self.team.show_team(summary.team)
        self._find()

    def _find(self) -> None:
        """Work out the chart for the chosen figure, which takes no refit."""
        summary, of, choices = self._summary, self.figure.chosen, self._choices
        if summary is None or summary.estimator.row_labels.answers.names != self._session.answers.names:
            return  # Newer figures are on their way.

        def take(findings: Findings) -> None:
            if summary is self._summary and of == self.figure.chosen:
                self._findings = findings
                self._show_findings()

        project = handle_on(self._session.project, keep_rows=True)
        by, together = choices.columns, choices.together

        def work() -> Findings:
            if summary.trend:
                findings = over_time(summary, of, together)
            elif isinstance(of, str):
                findings = findings_in(of, project, summary, by, together)
            else:
                findings = findings_of(project, summary, by, of, together)
            return replace(findings, remark=summary.figures.remark) if summary.figures else findings

        self._chart_task.run(work, take, lambda error: take(Findings(one_line(str(error), 400))))

    def _show_findings(self) -> None:
        """Show the figures. Those not to be relied on wait to be asked for, since they stick in the mind."""
        summary, findings = self._summary, self._findings
        if summary is None or findings is None:
            return
        basis, skipped, is_reading = summary.basis, summary.estimator.skipped_rows, self._checks.is_reading()
        kind = self._session.answers.kind
        figures, lacking = f"{kind.figure}s", []
        has_line = len(findings.unmeasured_periods) < len(findings.periods)
        if is_reading:
            withholds = self._shown_while_reading != self._session.answers.version
            caveat = _WHY_HIDDEN if withholds else f"{_IF_YOU_STOP} {summary.caveat}"
            self.standing.show_basis(basis, caveat, skipped, _audit_in_words(self._margin, kind))
        elif withholds := basis.is_guesswork and not (self._shows_guess or has_line):
            why = _ONE_AUDIT if summary.tags else _WHY_AN_AUDIT
            self.standing.show_basis(basis, why, skipped, f"An audit gives the {figures}.")
        else:
            # An unfinished audit or outdated labels come first, since a new audit would not mend them.
            is_free = not (basis.uses_labels or basis.outdated or skipped or self._checks.unread_rows())
            lacking = findings.unmeasured_periods if is_free and not basis.late_tags else []
            self.standing.show_basis(basis, summary.caveat, skipped, self._lacking_in_words(lacking))
        self.audit_periods.setVisible(bool(lacking))
        self.audit_periods.setText("Audit them…" if lacking[1:] else f"Audit {''.join(lacking)}…")
        if lacking:
            self.standing.audit_button.hide()
        self.guess.setText("Show the estimates anyway" if is_reading else f"Show the predicted {figures}")
        self.guess.setVisible(withholds)
        # While there is no conclusion, the way to one stands in its place.
        self._parts.removeWidget(self.standing)
        self._parts.insertWidget(1 if withholds else -1, self.standing)
        if withholds and is_reading:
            self.accuracy.hold_back()
        else:
            self.accuracy.show_summary(summary)
        findings = findings.held_back(measured_too=is_reading) if withholds else findings
        self._draw(findings)
        self.conclusion.setText(findings.sentence)
        self.conclusion.setVisible(bool(findings.sentence))
        self.key.setText(findings.key)
        scope = self._choices.scope
        alike = Queries.of(self._session.project).of_like_length(scope.in_force) if findings.remark else ""
        pick = None if alike == scope.query else partial(setattr, scope, "query", alike)
        self.longer.say(findings.remark, "Only pairs of like length", pick)
        self.longer.setVisible(bool(findings.remark) and not withholds)
        self.team.hand_out.setVisible(self.standing.hand_out.isHidden())
        bar = self._side.verticalScrollBar().sizeHint().width()
        self._side.setMinimumWidth(self.team.minimumSizeHint().width() + bar)
        self.waiting.hide()
        self._figures.show()

    def _draw(self, findings: Findings) -> None:
        shown, other = (self.trend, self.chart) if findings.periods else (self.chart, self.trend)
        if findings.periods:
            self.trend.show_findings(findings)
        else:
            findings.draw(self.chart)
        shown.show()
        other.hide()
        self.setFocusProxy(shown)

    @property
    def _by_time(self) -> str:
        return next(filter(period_in, self._choices.columns))

    def _lacking_in_words(self, periods: list[str]) -> str | None:
        if len(periods) > _MOST_NAMED:
            count = counted(len(periods), period_in(self._by_time))
            return f"{count} are not measured yet, of which the latest is {periods[-1]}."
        return f"Not measured yet: {', '.join(periods)}." if periods else None

    def _audit_periods(self) -> None:
        if self._summary and self._findings:
            narrowed, subset = Queries.of(self._session.project).narrowed, self._summary.estimator.subset
            work = partial(narrowed, subset, self._by_time, self._findings.unmeasured_periods)
            self._checks.start_audit(self._session.work_out(work))

    def _describe_cell(self, line: int, at: int) -> None:
        """Give the arrow keys the interval that a small cell has no room for."""
        if self.chart.is_matrix and self.chart.axis and (dot := self.chart.dot_at(line, at)):
            self._session.announced.emit(dot.description(self.chart.axis.unit))

    def _show_rows(self, dot: Dot) -> None:
        if not len(dot.rows):
            self._session.announced.emit(f"No {dot.noun} is labeled {dot.name}.")
            return
        self._read_rows(dot.rows, dot.are_examples)
        shown = counted(len(dot.rows), dot.noun)
        order = ", those that were read first and predicted ones last" * dot.are_examples
        self._session.announced.emit(f"Showing the {shown} of {dot.name}{order}. Esc shows all again.")


def _work_out(project: Project, arguments: dict[str, Any]) -> "tuple[Summary, float | None]":
    """Return the figures, and the margin that an open audit has reached."""
    auditing = Auditing.of(project)
    audit = auditing.open_audit()
    margin = auditing.auditor(audit.by, auditing.subset_of(audit)).margin if audit else None
    return project.report(**arguments), margin


def _audit_in_words(margin: float | None, kind: QuestionKind) -> str:
    reached = "" if margin is None else f", at a margin of {unit_of(kind).margin(margin)}"
    return f"The audit is paused{reached}."
