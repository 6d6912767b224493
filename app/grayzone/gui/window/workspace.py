"""One open project: its tabs, its status line, and the commands that concern it as a whole."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QPlainTextEdit,
    QStackedWidget,
    QStatusBar,
    QTabWidget,
    QWidget,
)

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.background.jobs import JobBar
from grayzone.gui.debate.words.commands import DebateCommands
from grayzone.gui.estimating.audit_offer import AuditOffer
from grayzone.gui.estimating.checks import Checks
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.labeling.choices import first_hint
from grayzone.gui.labeling.reader import Reader, may_close
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.maps.tab import MapTab
from grayzone.gui.maps.topic_source import choose_topic_source
from grayzone.gui.session import Session
from grayzone.gui.sources.adding import AddCommands
from grayzone.gui.sources.news_panel import NewsPanel
from grayzone.gui.sources.outputs import Outputs
from grayzone.gui.team.commands import TeamCommands
from grayzone.gui.team.settled_offer import SettledOffer
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.lazy_tab import LazyTab
from grayzone.gui.widgets.parts import Notice, column
from grayzone.gui.widgets.text import HELP_KEY, ElidedLabel, plain_label
from grayzone.gui.window.actions import COMPARE, PAGES, Actions
from grayzone.gui.window.runs import RunCommands
from grayzone.project import Project
from grayzone.project.file_state import FileState
from grayzone.project.predictions import Predictions
from grayzone.store.kinds import Pair
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.comparing.choices import Sides
    from grayzone.gui.debate.tab import DebateTab
    from grayzone.gui.estimating.comparing.tab import CompareTab
    from grayzone.gui.estimating.tab import RatesTab
    from grayzone.gui.grading.tab import GradersTab
    from grayzone.news.finding import News

_NO_COMPARISON = "The comparison is hidden until the audit is finished."
_ALL_LABELED = "This {} has a label already, and a number would replace it."


def _importer(tab: str) -> Callable[[], object]:
    return partial(import_module, f"grayzone.gui.{tab}.tab")


class Workspace(QWidget):
    outdated = Signal(str)  # With the message to show once the project is open again.

    def __init__(self, parent: QWidget, project: Project, commands: Actions, *, new: bool) -> None:
        # Each change of parent styles every widget below again, so the large ones start with their own.
        super().__init__(parent)
        self.session = Session(project, self)
        # Merely opening a project, which may be someone else's, contacts no server.
        self.maps = MapLoader(self.session, download=new)
        self.tabs = QTabWidget(self)
        self.map_tab = MapTab(self.tabs.findChild(QStackedWidget), self.session, self.maps, commands)
        navigator, new_task = self.map_tab.navigator, self.session.new_task
        self._commands = commands
        self.added_files = False
        self.rate_choices = RateChoices(self.session, self.map_tab.scope)
        self.checks = Checks(self, self.session, navigator, self.rate_choices, commands, self._compared)
        self.team = TeamCommands(self, self.session, self.map_tab.scope, navigator, self.checks, commands)
        self.outputs = Outputs(self, self.session, self.map_tab.scope)
        self.rates = LazyTab(self._build_rates, (new_task(), _importer("estimating")))
        self.compare = LazyTab(self._build_compare, (new_task(), _importer("estimating.comparing")))
        self.graders = LazyTab(self._build_graders, (new_task(), self._prepare_graders))
        self.debate = LazyTab(self._build_debate, (new_task(), _importer("debate")))
        self.runs = RunCommands(
            self,
            self.session,
            commands,
            self.map_tab.scope,
            lambda: self.graders.content.auroc.picker.checked_choice(),
        )
        self.debates = DebateCommands(
            self, self.session, self.map_tab.scope, navigator, commands, self.map_tab.labeling.label
        )
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tabs: list[QWidget] = [self.map_tab, self.rates, self.compare, self.graders, self.debate]
        for page, tab in zip(PAGES, tabs, strict=True):
            self.tabs.addTab(tab, page)
            commands.bind(self, **{f"page_{page}": partial(self._go_to, tab)})
        is_wanted = bool(self.rate_choices.usual_columns or FileState.of(project).setting("compares"))
        self.tabs.setTabVisible(self.tabs.indexOf(self.compare), is_wanted)
        self.rate_choices.changed.connect(self._follow_grouping)
        self.tabs.currentChanged.connect(lambda index: self._turn_to(PAGES[index], commands))
        navigator.worklist_changed.connect(self._show_worklist)
        self._after_worklist: QWidget = self.rates
        navigator.worklist_finished.connect(self._show_outcome)
        self.message = ElidedLabel()
        self.tabs.tabBarClicked.connect(lambda _: self.message.setText(""))
        self.job_bar = JobBar(self.maps.job)
        self.tally = plain_label(role="muted")
        status = QStatusBar(sizeGripEnabled=False)
        status.setContentsMargins(8, 0, 8, 0)
        status.setMinimumHeight(self.job_bar.sizeHint().height() + 6)
        status.addWidget(self.message, 1)
        self.settled = SettledOffer(self.session, navigator, commands)
        self.audit_offer = AuditOffer(self.session, navigator, self.checks)
        status.addPermanentWidget(self.settled)
        status.addPermanentWidget(self.audit_offer)
        status.addPermanentWidget(JobBar(self.runs.job))
        status.addPermanentWidget(JobBar(self.debates.job))
        status.addPermanentWidget(self.job_bar)
        status.addPermanentWidget(self.tally)
        self.banner = Notice()
        self.banner.hide()
        self.adding, self.news = AddCommands(self, self.session, commands), NewsPanel(self.session)
        self.adding.added.connect(self._take_added)
        self.adding.joined.connect(self._reopen_if_grown)
        self._follow_news()
        self.setLayout(column(self.banner, self.news, (self.tabs, 1), status, spacing=0))
        commands.bind(
            self,
            export=self._export,
            export_all=lambda: self._export(all_questions=True),
            export_part=lambda: self._export(self.map_tab.scope.selection.tolist()),
            save_model=self.outputs.model,
            report=self._report,
            save_picture=lambda: self.outputs.picture(self.maps.view, self.map_tab.pane.picture()),
            embedding_model=lambda: choose_topic_source(self, self.session, self.maps),
            set_labeler=self._set_labeler,
        )
        self.session.announced.connect(self.message.setText)
        self.session.noted.connect(self.note)
        self.session.blind_changed.connect(self._close_other_tabs)
        for signal in (self.checks.changed, self.session.refitted, self.session.question_changed):
            signal.connect(self._enable_tabs)
        self._enable_tabs()
        self.session.outdated.connect(self._ask_to_reopen)
        self.map_tab.scope.changed.connect(self._show_tally)
        self.session.notes_changed.connect(self._show_tally)
        self.map_tab.measure_asked.connect(self.checks.measure)
        self._show_tally()
        if self.session.answers.read[navigator.row] and self.checks.unread_rows():
            # Only an audit's rows can be left to label.
            self.checks.audit()
        is_labeled = self.session.answers.read[navigator.row]
        hint = _ALL_LABELED.format(self.session.responses.noun) if is_labeled else first_hint(self.session)
        self.message.setText(f"{hint} {HELP_KEY} lists all keys.")
        self._note_on_opening(project)

    def note(self, message: str, caption: str = "OK", act: Callable[[], object] = lambda: None) -> None:
        """Show a message above the tabs until its button is pressed."""

        def dismiss() -> None:
            self.banner.hide()
            act()

        self.banner.say(message, caption, dismiss)
        self.banner.setVisible(bool(message))

    def take_focus(self) -> None:
        self.tabs.currentWidget().setFocus()

    def shut(self) -> bool:
        """Finish what is being written and close the project, unless the user would rather stay."""
        if not may_close(self, self._save_typed):
            return False
        self.outputs.task.wait()
        self.map_tab.shut()
        self.maps.stop()
        self.runs.job.stop()
        self.debates.shut()
        if self.debate.built:
            self.debate.content.shut()
        self.session.close()
        return True

    def _save_typed(self) -> None:
        # Called directly first, since an error in a slot does not reach whoever sent the signal.
        for reader in self.findChildren(Reader):
            reader.save()
        self.session.saving.emit()

    def _note_on_opening(self, project: Project) -> None:
        if FileState.of(project).upgrade_notice or FileState.of(project).is_read_only:
            self.note(
                FileState.of(project).upgrade_notice
                or "This project is read-only. You can view it and export it."
            )
        elif (self.checks.is_open() or self.checks.unread_rows()) and not self.session.blind:
            left = f", with {counted(len(self.checks.unread_rows()), self.session.responses.noun)} left"
            said = "An audit is paused." if self.checks.is_open() else f"An audit is unfinished{left}."
            self.note(said, "Go on with it", self._commands["audit"].trigger)

    def _close_other_tabs(self) -> None:
        blind = self.session.blind
        self._show_worklist()  # First, or each tab would come to the front as the one before it closes.
        self.banner.hide()
        self._commands.set_blind(blind)
        self._enable_tabs()

    def _enable_tabs(self) -> None:
        """Close all tabs but the map while an audit is read, and the comparison also while it is paused."""
        blind, is_open = self.session.blind, self.checks.is_open()
        for index in range(1, self.tabs.count()):
            is_closed = blind or (is_open and self.tabs.widget(index) is self.compare)
            why = "Hidden during the audit. Esc pauses it." if blind else _NO_COMPARISON
            self.tabs.setTabEnabled(index, not is_closed)
            self.tabs.setTabToolTip(index, why if is_closed else "")

    def _build_rates(self) -> "RatesTab":
        from grayzone.gui.estimating.tab import RatesTab

        return RatesTab(
            self.session,
            self.rate_choices,
            self.checks,
            self._commands,
            self.map_tab.show_rows,
            self._compare,
        )

    def _build_compare(self) -> "CompareTab":
        from grayzone.gui.estimating.comparing.tab import CompareTab

        return CompareTab(
            self.session, self.rate_choices, self.checks, self.map_tab, self.maps, self._commands
        )

    def _prepare_graders(self) -> None:
        _importer("grading")()
        # The tab lists a column's values as it is built, and the first column asked for reads them all.
        self.session.responses.column(self.session.responses.other_columns[0])

    def _build_graders(self) -> "GradersTab":
        from grayzone.gui.grading.tab import GradersTab

        return GradersTab(self.session, self.map_tab, self._commands, self.outputs, self.runs)

    def _build_debate(self) -> "DebateTab":
        from grayzone.gui.debate.tab import DebateTab

        return DebateTab(self._commands["open_deck"].trigger, self.session, self.debates.consent)

    def _turn_to(self, page: str, commands: Actions) -> None:
        commands.show_page(page)
        self.audit_offer.show_page(page)
        self.take_focus()

    def _go_to(self, tab: QWidget) -> None:
        self._enable_tabs()
        if tab is self.compare and self.checks.is_open():
            self.note(_NO_COMPARISON, "Go on with it", self._commands["audit"].trigger)
            return
        if tab is not self.tabs.currentWidget():
            self.message.setText("")
        if tab is self.compare:
            self._offer_compare_tab()
        self.tabs.setCurrentWidget(tab)

    def _follow_grouping(self) -> None:
        if self.rate_choices.columns:
            self._offer_compare_tab()

    def _offer_compare_tab(self) -> None:
        """Show the Compare tab from now on. A project of one run starts without it."""
        if not self.tabs.isTabVisible(at := self.tabs.indexOf(self.compare)):
            self.tabs.setTabVisible(at, True)
            self.session.remember("compares", "yes")

    def _ask_to_reopen(self) -> None:
        if self.runs.job.running or self.adding.busy or QApplication.activeModalWidget() is not None:
            return
        if self.session.was_replaced:
            self.outdated.emit(
                "Opened again, since rows were removed or another file has taken this project's place."
            )
        elif self.map_tab.navigator.worklist is None and not isinstance(
            QApplication.focusWidget(), QLineEdit | QPlainTextEdit
        ):
            self.outdated.emit("Rows or columns have been added to the project. Your labels are kept.")
        else:
            # Reopening would end the worklist, or turn what is being typed into labeling keys.
            self.message.setText("Rows or columns have been added. They show once you are done here.")

    def _show_worklist(self) -> None:
        front = self.tabs.currentWidget()
        if self.map_tab.navigator.worklist is not None and front is not self.map_tab:
            self._after_worklist = self.compare if front is self.compare else self.rates
            self.tabs.setCurrentWidget(self.map_tab)

    def _show_outcome(self) -> None:
        self.banner.hide()
        self._enable_tabs()
        if self.tabs.currentWidget() is self.map_tab:
            self.tabs.setCurrentWidget(self._after_worklist)
        self._after_worklist = self.rates

    def _compared(self) -> "Sides | None":
        in_front = self.tabs.currentWidget() is self.compare and self.compare.built
        return self.compare.content.controls.sides if in_front else None

    def _show_tally(self) -> None:
        scope, total = self.map_tab.scope, len(self.session.responses)
        shown = np.count_nonzero(scope.shown)
        parts = [
            counted(total, self.session.responses.noun) if shown == total else f"{shown:,} of {total:,} shown"
        ]
        if len(scope.selection):
            parts.append(f"{len(scope.selection):,} selected")
        given = self.session.answers.labels >= 0  # An audit hides some labels, but not their number.
        if self.session.answers.takes_notes:
            noted = Predictions.of(self.session.project).noted(self.session.answers)
            parts.append(f"{len(noted):,} noted · {given.sum() - given[noted].sum():,} fine")
        else:
            parts.append(f"{np.count_nonzero(given):,} labeled")
            if partly := np.count_nonzero(self.session.row_labels.answers.partly_read):
                parts.append(f"{partly:,} partly read")
        self.tally.setText(" · ".join(parts))

    def _export(self, selection: list[int] | None = None, *, all_questions: bool = False) -> None:
        self._save_typed()
        self.outputs.export(selection or self.map_tab.scope.settled_subset(), all_questions=all_questions)

    def _report(self) -> None:
        if not len(self.map_tab.scope.settled_subset()):
            raise GrayzoneError("No response matches the search.")
        # A comparison of pairs is about the file's sides, so a mere visit must not put it above the models.
        is_wanted = self._compared() if isinstance(self.session.answers.kind, Pair) else self.compare.built
        compare = self.compare.content.worker() if is_wanted else None
        self.outputs.report(self.rate_choices.arguments(), compare)

    def _follow_news(self) -> None:
        self.news.rows_asked.connect(self.map_tab.show_rows)
        self.news.grading_asked.connect(self._commands["grade"].trigger)
        self.news.comparison_asked.connect(self._compare)
        self.news.audit_asked.connect(self._audit_new)
        self.news.trend_asked.connect(self._choose_trend)
        self.news.trend_asked.connect(lambda: self._go_to(self.rates))

    def _compare(self, sides: "Sides") -> None:
        self._commands[f"page_{COMPARE}"].trigger()
        self.compare.content.choose(sides)

    def _audit_new(self, news: "News", margin: float) -> None:
        self._choose_trend(news)
        self._go_to(self.map_tab)
        self.checks.measure_rows(news.rows, margin)

    def _choose_trend(self, news: "News") -> None:
        """Have the Rates tab show all rows over time, by the user's own period if they chose one."""
        self.map_tab.scope.clear_query()
        if set(self.rate_choices.columns) <= set(self.session.responses.all_columns):
            self.rate_choices.group_by((news.trend_by,))

    def _reopen_if_grown(self, message: str) -> None:
        self.note(message)
        # Reopening would end a run. The session asks again once that is done.
        if self.session.responses.outgrown and not self.runs.job.running:
            self.session.is_outdated = True
            self.outdated.emit(message)

    def _take_added(self, message: str) -> None:
        self.added_files = True
        self._reopen_if_grown(message)

    def _set_labeler(self) -> None:
        project = self.session.project
        if name := dialogs.ask_text(self, "Your name", "Record new labels as given by:", project.labeler):
            self._save_typed()
            self.session.set_labeler(name)
            preferences.put("labeler", name)
