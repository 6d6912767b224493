"""The Graders tab: improving the rubric, and comparing graders by AUROC."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from grayzone.gui.grading.auroc.page import AurocPage
from grayzone.gui.grading.commands import add_column_button
from grayzone.gui.grading.rubric.page import RubricPage
from grayzone.gui.maps.tab import MapTab
from grayzone.gui.session import Session
from grayzone.gui.sources.outputs import Outputs
from grayzone.gui.widgets.lazy_tab import LazyTab
from grayzone.gui.widgets.parts import STRETCH, Choice, button, column, menu_button, row
from grayzone.gui.window.actions import Actions
from grayzone.gui.window.runs import RunCommands
from grayzone.project.grader_views import GraderViews
from grayzone.store.scores import BASELINE, LLM, PROBE

RUBRIC_PAGE, AUROC_PAGE = range(2)


class GradersTab(QWidget):
    def __init__(
        self,
        session: Session,
        map_tab: MapTab,
        commands: Actions,
        outputs: Outputs,
        runs: RunCommands,
    ) -> None:
        super().__init__()
        self._rubric = LazyTab(lambda: RubricPage(session, map_tab.scope, commands, runs))
        self._auroc = LazyTab(lambda: AurocPage(session, map_tab, commands, outputs))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._rubric)
        self._pages.addWidget(self._auroc)
        self.choice = Choice(
            ["Rubric", "AUROC"], ["Verdicts against your labels", "Scores against any truth"]
        )
        self.choice.chosen.connect(self.show_page)
        self.add_column = add_column_button(self, session)
        more = menu_button("More")
        more.menu().addActions(
            [commands[name] for name in ("generate", "wordings", "rubric_demo", "honesty_demo")]
        )
        self._session = session
        self._grade = grade = button(commands["grade"].text(), commands["grade"].trigger, "primary")
        controls = row(self.choice, STRETCH, grade, self.add_column, more)
        self.setLayout(column(controls, (self._pages, 1), spacing=8, margin=8))
        graders = GraderViews.of(session.project).all()
        has_scores_only = all(x.kind in (LLM, PROBE, BASELINE) and not x.gives_verdicts for x in graders)
        self.show_page(AUROC_PAGE if graders and has_scores_only else RUBRIC_PAGE)
        for signal in (session.scores_changed, session.question_changed):
            signal.connect(self._place_run_button)
        runs.scoring.connect(lambda verdicts: self.show_page(RUBRIC_PAGE if verdicts else AUROC_PAGE))

    @property
    def rubric(self) -> RubricPage:
        return self._rubric.content

    @property
    def auroc(self) -> AurocPage:
        return self._auroc.content

    def show_page(self, index: int) -> None:
        self.choice.show_choice(index)
        self._pages.setCurrentIndex(index)
        self._place_run_button()

    def _place_run_button(self) -> None:
        """Show the button that runs a grader, unless the Rubric page shows its own for lack of graders."""
        self._grade.setVisible(
            self.choice.index == AUROC_PAGE or bool(GraderViews.of(self._session.project).all())
        )
