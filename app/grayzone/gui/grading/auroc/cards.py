"""The figures of the Graders tab, and what can be done with the selected grader."""

from PySide6.QtWidgets import QTabWidget, QWidget

from grayzone.grading.auroc.table import AurocTable
from grayzone.gui.grading.auroc.charts import CalibrationChart, LayerChart, RocChart, curve_color
from grayzone.gui.grading.auroc.comparison import DifferencePanel
from grayzone.gui.grading.auroc.matrix import Matrix
from grayzone.gui.grading.auroc.results_table import ResultsTable
from grayzone.gui.grading.auroc.threshold import ThresholdPanel
from grayzone.gui.grading.commands import remove_grader
from grayzone.gui.maps.tab import MapTab
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import grader_key
from grayzone.gui.widgets.lazy_tab import LazyTab
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, panel, row
from grayzone.gui.widgets.splitter import Splitter
from grayzone.gui.widgets.text import ElidedLabel, plain_label
from grayzone.gui.window.actions import MAP, Actions


class Cards(Splitter):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        map_tab: MapTab,
        commands: Actions,
    ) -> None:
        super().__init__("graders", parent)
        self._session, self._scope = session, map_tab.scope
        self._commands = commands
        self._aurocs: AurocTable | None = None
        self.table, self.curves, self.threshold = ResultsTable(session), RocChart(), ThresholdPanel()
        self.comparison = DifferencePanel(session, map_tab.navigator, self.table.threshold)
        self.matrix = Matrix(session.responses)
        self.calibration, self.layers = LazyTab(CalibrationChart), LazyTab(LayerChart)
        self._name, self.notice = ElidedLabel(role="heading"), Notice()
        self.color_button = button("Color the map", self._color_map)
        self.remove_button = button("Remove…", self._remove)
        self.details = QTabWidget()
        heading = row(plain_label("Graders", "heading"), STRETCH, self.color_button, self.remove_button)
        self._remark = plain_label(role="muted", wrap=True)
        for upper, lower in (
            (
                column(heading, self.notice, (self.table, 1)),
                column(self._name, self._remark, (self.threshold, 1)),
            ),
            (column(plain_label("ROC curves", "heading"), (self.curves, 1)), column(self.details)),
        ):
            half = Splitter(f"graders {self.count()}", self, down=True)
            for layout in (upper, lower):
                layout.setContentsMargins(12, 10, 12, 10)
                panel(layout, "card", half)
            half.share(55, 45)
        self.share(58, 42)
        pages = {"Difference": self.comparison, "By group": self.matrix, "Calibration": self.calibration}
        for title, page in {**pages, "Layers": self.layers}.items():
            self.details.addTab(page, title)
        for signal in (self.table.picked, self.table.ticked, self.details.currentChanged):
            signal.connect(lambda *_: self._show_current())
        self.curves.restyled.connect(self._draw)
        self.threshold.moved.connect(self._move_threshold)
        self.threshold.rows_chosen.connect(map_tab.show_rows)

    def show_aurocs(self, aurocs: AurocTable) -> None:
        self._aurocs = aurocs
        self.table.show_aurocs(aurocs)
        self._draw()

    def _draw(self) -> None:
        if self._aurocs is not None:
            self.matrix.show_aurocs(self._aurocs)
            self._show_current()

    def _show_current(self) -> None:
        if (aurocs := self._aurocs) is None or (result := self.table.current) is None:
            return
        self._name.setText(result.scored.name)
        self._remark.setText(result.scored.remark)
        self._remark.setVisible(bool(result.scored.remark))
        self.curves.show_curves(aurocs, self.table.drawn, result)
        self.curves.mark(result, self.table.threshold(result))
        self.threshold.show_result(result, self.table.threshold(result))
        self.comparison.show_result(aurocs, result)
        for chart in (self.calibration, self.layers):
            if chart is self.details.currentWidget():
                chart.content.show_result(result, curve_color(aurocs, result))

    def _move_threshold(self, threshold: float) -> None:
        if result := self.table.current:
            self.table.set_threshold(threshold)
            self.curves.mark(result, threshold)
            self.comparison.find_disagreements()

    def _color_map(self) -> None:
        if (result := self.table.current) and result.scored.grader:
            self._scope.color_asked.emit(grader_key(result.scored.grader))
            self._commands[f"page_{MAP}"].trigger()

    def _remove(self) -> None:
        if (result := self.table.current) and result.scored.grader:
            remove_grader(self, self._session, result.scored.grader)
