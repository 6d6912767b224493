"""The Rubric page of the Graders tab, which answers "where does the grader differ from me, and why?"."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from grayzone.errors import GrayzoneError
from grayzone.grading.agreement import GraderReport
from grayzone.grading.llm_graders.settings import LABELED
from grayzone.gui.grading.commands import remove_grader
from grayzone.gui.grading.prompt_view import PromptView
from grayzone.gui.grading.rubric.disagreements import Disagreements
from grayzone.gui.grading.rubric.editor import RubricEditor
from grayzone.gui.grading.rubric.figure_tables import AgreementDialog, RatesTable
from grayzone.gui.grading.rubric.graders_table import GradersTable
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets.confusion_table import ConfusionTable
from grayzone.gui.widgets.name_box import fill_box
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, named, panel, row
from grayzone.gui.widgets.splitter import Splitter
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.gui.window.actions import MAP, Actions
from grayzone.gui.window.runs import RunCommands
from grayzone.llm.conditions import DEBATE, OTHER, SPEAKING_ORDERS
from grayzone.project.audits import Auditing
from grayzone.project.grader_views import GraderViews
from grayzone.project.queries import Queries
from grayzone.store.scores import LLM
from grayzone.subsets.facets import DISAGREEMENT

_NO_GRADERS = (
    "This question has no grader yet. Have an LLM answer it by the rubric on the left,\n"
    "or add a column of verdicts. Your labels then show how far it can be trusted."
)


class RubricPage(QWidget):
    """The rubric beside its graders' agreement with the labels, which is worked out only while in front."""

    def __init__(self, session: Session, scope: Scope, commands: Actions, runs: RunCommands) -> None:
        super().__init__()
        self._session, self._scope, self._commands, self._runs = session, scope, commands, runs
        self._task = session.new_task()
        self._wanted: object = None
        self._newest_effect = ""
        self._reports: list[GraderReport] = []
        self.tag = named(QComboBox(), "Tag")
        self.tag.setToolTip("The tag that the figures and the disagreements are about")
        self.tag.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.tag.currentIndexChanged.connect(self._show_tag)
        self.editor = RubricEditor(session)
        self.try_button = button("Try on the labeled rows…", lambda: self._try(()))
        self.propose_button = button("Propose a revision…", self._propose)
        self.propose_button.setToolTip("Have an LLM revise the rubric from the disagreements and your notes")
        self.table, self.confusion = GradersTable(session), ConfusionTable()
        self.figures, self.disagreements = plain_label(wrap=True), Disagreements(session)
        self.debate_effect = plain_label(wrap=True)
        self.debate_button = button("Does debate help?…", lambda: self._try([OTHER, *SPEAKING_ORDERS]))
        self.debate_button.setToolTip(
            "Grade the labeled rows after a debate, after advocates and with no argument"
        )
        self.rates = RatesTable()
        self.compare_button = button(
            "Compare…", lambda: AgreementDialog(self, GraderViews.of(session.project))
        )
        self.compare_button.setToolTip("How far the graders agree with each other. It takes no labels.")
        self.prompt_button = button("Show its prompt…", self._show_prompt)
        self.misquotes_button = button("Find its misquotes", self._find_misquotes)
        self.misquotes_button.setToolTip("Show the rows where its reasons quote words that are not there")
        for each in (self.prompt_button, self.misquotes_button):
            self.disagreements.top.addWidget(each)
        self.placeholder = Notice(centered=True)
        self.placeholder.say(_NO_GRADERS, "Run LLM graders…", commands["grade"].trigger)
        both = Splitter("rubric", self)
        editing = column((self.editor, 1), row((self.try_button, 1), (self.propose_button, 1)), margin=12)
        panel(editing, "card", both)
        self._results = QStackedWidget(both)
        self._results.addWidget(self.placeholder)
        self._results.addWidget(self._cards())
        both.share(30, 70)
        self.setLayout(column(both))
        self.rates.cellClicked.connect(lambda line, _: self.tag.setCurrentIndex(line))
        self.table.picked.connect(self._show_current)
        runs.proposed.connect(lambda rubric: self.editor.offer(rubric, "A proposed revision"))
        for signal in (session.scores_changed, session.labels_changed, session.rubric_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _cards(self) -> QWidget:
        color = button("Color the map by disagreement", self._color_map)
        heading = row(
            plain_label("Graders", "heading"),
            self.tag,
            STRETCH,
            self.compare_button,
            self.debate_button,
            color,
            button("Remove…", self._remove),
        )
        figures = row((column(self.figures, STRETCH), 1), (column(self.confusion, STRETCH), 1), spacing=12)
        cards = Splitter("rubric results", self, down=True)
        panel(
            column(heading, (self.table, 1), self.debate_effect, figures, self.rates, margin=12),
            "card",
            cards,
        )
        panel(column(self.disagreements, margin=12), "card", cards)
        cards.share(56, 44)
        return cards

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        project = self._session.project
        graders, is_paused = GraderViews.of(project), Auditing.of(project).open_audit() is not None
        if (wanted := (graders.revision, self._session.answers.version, is_paused)) != self._wanted:
            self._wanted = wanted
            self._task.run(partial(graders.reports, is_paused=is_paused), self._take)

    def _take(self, reports: list[GraderReport]) -> None:
        self._results.setCurrentIndex(1 if reports else 0)
        effects = [each.debate_effect for each in reports if each.debate_effect]
        self._newest_effect = str(effects[-1]) if effects else ""
        brief = GraderViews.of(self._session.project).briefs()[True]
        self.debate_button.setVisible(DEBATE in brief.possible_conditions)
        self._reports = reports
        fill_box(self.tag, {x.tag: one_line(x.tag, 24) for x in reports if x.tag}, self.tag.currentData())
        self.tag.setVisible(self.tag.count() > 0)
        self._show_tag()

    def _show_tag(self) -> None:
        reports = [each for each in self._reports if each.tag == (self.tag.currentData() or "")]
        self.compare_button.setEnabled(len(reports) > 1)
        self.table.show_reports(reports)

    def _show_current(self) -> None:
        report, answers = self.table.current, self._session.answers
        own = [each for each in self._reports if report and each.grader.id == report.grader.id]
        self.propose_button.setEnabled(any(each.disagreements for each in own))
        is_llm = report is not None and report.grader.kind == LLM
        self.prompt_button.setVisible(is_llm)
        self.misquotes_button.setVisible(is_llm)
        self.debate_effect.setText(str((report and report.debate_effect) or self._newest_effect))
        self.debate_effect.setVisible(bool(self._newest_effect))
        # The classes may have changed while the figures were being worked out, and newer ones are coming.
        if report is None or (report.tag and report.tag not in answers.parts):
            return
        answers = answers.parts.get(report.tag, answers)
        if len(report.tuning.counts) != len(answers.classes):
            return
        self.figures.setText(f"{report}\n{answers.trust}".strip())
        self.confusion.setVisible(bool(report.tuning.counts.any()))
        self.confusion.show_counts(answers.names, report.tuning.counts, "grader")
        self.rates.show_reports(own)
        self.disagreements.show_report(report)

    def _try(self, conditions: Sequence[str]) -> None:
        if not self._session.answers.read.any():
            raise GrayzoneError(
                "There are no labeled rows to try it on. Label twenty or so on the Map tab first."
            )
        self._runs.grade(LABELED, conditions)

    def _propose(self) -> None:
        if report := self.table.current:
            self._runs.propose_rubric(report.grader.name)

    def _show_prompt(self) -> None:
        if report := self.table.current:
            graders = GraderViews.of(self._session.project)
            PromptView(self, partial(graders.prompt_of, report.grader, self.disagreements.current_row))

    def _find_misquotes(self) -> None:
        if report := self.table.current:
            self._scope.query = Queries.of(self._session.project).misquoted_term(report.grader.name)
            self._commands[f"page_{MAP}"].trigger()

    def _color_map(self) -> None:
        self._scope.color_asked.emit(DISAGREEMENT)
        self._commands[f"page_{MAP}"].trigger()

    def _remove(self) -> None:
        if report := self.table.current:
            remove_grader(self, self._session, report.grader)
