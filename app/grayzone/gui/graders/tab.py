"""The Graders tab, which answers "whose scores can be trusted?"."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from grayzone.analysis.grader_evaluation import write_results
from grayzone.analysis.grader_truth import Truth
from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.gui import dialogs
from grayzone.gui.actions import MAP, Actions
from grayzone.gui.graders.added_columns import AddedColumns
from grayzone.gui.graders.board import Board, make_board
from grayzone.gui.graders.charts import CalibrationChart, LayerChart, RocChart
from grayzone.gui.graders.comparison import Comparison
from grayzone.gui.graders.matrix import Matrix
from grayzone.gui.graders.results_table import ResultsTable
from grayzone.gui.graders.threshold import ThresholdPanel
from grayzone.gui.graders.truth_picker import TruthPicker
from grayzone.gui.navigator import Navigator
from grayzone.gui.outputs import Outputs
from grayzone.gui.scope import Scope, column_key, score_key
from grayzone.gui.session import Session
from grayzone.gui.text import ElidedLabel, one_line, plain_label
from grayzone.gui.widgets import STRETCH, Notice, button, column, menu_button, panel, row

_EXPORTS = {".csv": "Table as CSV", ".png": "Curves as PNG", ".svg": "Curves as SVG"}
_NO_SCORES = (
    "There are no scores yet. A grader scores each response, and this tab shows how well\n"
    "those scores match the truth. Run one, or add a numeric column of your own."
)


def _split(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=8)
    for part in shares:
        splitter.addWidget(part)
    splitter.setSizes([1000 * share for share in shares.values()])
    return splitter


class GradersTab(QWidget):
    """Its figures are worked out only while it is in front."""

    def __init__(
        self, session: Session, scope: Scope, navigator: Navigator, commands: Actions, outputs: Outputs
    ) -> None:
        super().__init__()
        self._session = session
        self._scope = scope
        self._navigator = navigator
        self._commands = commands
        self._outputs = outputs
        self._task = session.new_task()
        self._wanted: object = None
        self._awaited = False
        self.board: Board | None = None
        self.picker = TruthPicker(session)
        self.columns = AddedColumns(session)
        self.placeholder = Notice(centered=True)
        self._content = self._cards()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self._content)
        self.setLayout(column(self._controls(), (self._stack, 1), spacing=8, margin=8))
        for signal in (
            self.picker.changed,
            self.columns.changed,
            session.scores_changed,
            session.outcome_changed,
        ):
            signal.connect(self._refresh)
        self.matrix.grouping.currentIndexChanged.connect(lambda _: self._refresh())
        for signal in (self.table.picked, self.table.ticked):
            signal.connect(self._show_current)
        self.curves.restyled.connect(self._draw)
        self.threshold.moved.connect(self._move_threshold)
        self.threshold.rows_chosen.connect(self._select)

    def truth(self) -> Truth:
        return self.picker.truth()

    def showEvent(self, event: QShowEvent) -> None:
        self.columns.find_numeric()
        self._refresh()

    def export(self, suffix: str) -> None:
        if (board := self.board) is None:
            return
        drawn, threshold = self.table.drawn, self.table.threshold
        results = [*board.results, *(cell for line in board.cells for cell in line)]
        records = [{**each.to_json(threshold(each)), "threshold": threshold(each)} for each in results]

        def write(path: Path) -> None:
            if path.suffix.lower() == ".csv":
                write_results(path, records)
            else:
                from grayzone.reports.roc_plot import plot_roc

                plot_roc(path, drawn, board.truth.description, [board.results.index(each) for each in drawn])

        self._outputs.save("Export the graders’ figures", f"auroc{suffix}", {suffix: _EXPORTS[suffix]}, write)

    def _controls(self) -> QWidget:
        self.basis = ElidedLabel(role="muted")
        more, self._export = menu_button("More"), menu_button("Export")
        more.menu().addActions([self._commands[name] for name in ("generate", "wordings", "honesty_demo")])
        for suffix, title in _EXPORTS.items():
            self._export.menu().addAction(f"{title}…", partial(self.export, suffix))
        grade, probe, baselines = (
            button(self._commands[name].text(), self._commands[name].trigger, role)
            for name, role in (("grade", "primary"), ("probe", ""), ("baselines", ""))
        )
        return panel(
            row(
                self.picker, (self.basis, 1), grade, probe, baselines, self.columns.button, more, self._export
            )
        )

    def _cards(self) -> QWidget:
        self.table, self.curves, self.threshold = ResultsTable(), RocChart(), ThresholdPanel()
        self.comparison = Comparison(self._session, self._navigator, self.table.threshold)
        self.matrix = Matrix(self._session.responses)
        self.calibration, self.layers = CalibrationChart(), LayerChart()
        self.details = QTabWidget()
        pages = {"Difference": self.comparison, "By group": self.matrix, "Calibration": self.calibration}
        for title, page in {**pages, "Layers": self.layers}.items():
            self.details.addTab(page, title)
        self._name, self.notice = ElidedLabel(role="heading"), Notice()
        self.color_button = button("Color the map", self._color_map)
        self.remove_button = button("Remove…", self._remove)
        heading = row(plain_label("Graders", "heading"), STRETCH, self.color_button, self.remove_button)
        table = panel(column(heading, self.notice, (self.table, 1), margin=12), "card")
        scores = panel(column(self._name, (self.threshold, 1), margin=12), "card")
        curves = panel(column(plain_label("ROC curves", "heading"), (self.curves, 1), margin=12), "card")
        details = panel(column(self.details, margin=6), "card")
        down, across = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
        left, right = _split(down, {table: 6, scores: 5}), _split(down, {curves: 6, details: 5})
        return _split(across, {left: 7, right: 5})

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        bench, columns, by = self._session.bench, self.columns.names, self.matrix.grouping.column
        wanted = bench.scores.revision, self._session.answers.step, self.picker.choice, columns, by
        if wanted == self._wanted:
            return
        self._wanted = wanted
        if not columns and not bench.scores.graders():
            self._explain(_NO_SCORES, "Open the honesty demo", "honesty_demo")
            return
        try:
            truth = self.truth()
        except GrayzoneError as error:
            self._explain(str(error), "Start labeling", f"page_{MAP}")
            return
        if self.board is None:
            self.placeholder.say("Working out the curves…")
        self._awaited = True
        self._task.run(partial(make_board, bench, truth, columns, by), self._take)

    def _explain(self, message: str, caption: str, command: str) -> None:
        self.board, self._awaited = None, False
        self.basis.setText("")
        self._export.setEnabled(False)
        self.placeholder.say(message, caption, self._commands[command].trigger)
        self._stack.setCurrentWidget(self.placeholder)

    def _take(self, board: Board) -> None:
        # A board that newer scores have overtaken still shows, or a long run would show nothing.
        if self._awaited and board.results:
            self.board, truth = board, board.truth
            self.basis.setText(f"{truth.positive.sum():,} positive, {(truth.values == 0).sum():,} negative")
            label = self._commands[f"page_{MAP}"].trigger if self.picker.source.column is None else None
            self.notice.say(truth.problem, "Label on the map", label)
            self.notice.setVisible(bool(truth.problem))
            self._export.setEnabled(True)
            self.table.show_board(board)
            self._draw()
            self._stack.setCurrentWidget(self._content)

    def _draw(self) -> None:
        if self.board is not None:
            self.matrix.show_board(self.board)
            self._show_current()

    def _show_current(self) -> None:
        if (board := self.board) is None or (result := self.table.current) is None:
            return
        self._name.setText(result.scored.name)
        self.curves.show_curves(board, self.table.drawn, result)
        self.curves.mark(result, self.table.threshold(result))
        self.threshold.show_result(result, self.table.threshold(result))
        self.comparison.show_result(board, result)
        for chart in (self.calibration, self.layers):
            chart.show_result(result, board.color(result))

    def _move_threshold(self, threshold: float) -> None:
        if result := self.table.current:
            self.table.set_threshold(threshold)
            self.curves.mark(result, threshold)

    def _select(self, rows: Ints) -> None:
        self._navigator.follow(None)
        self._scope.clear_filters()
        self._scope.select(rows)
        self._navigator.go_to(int(rows[0]))
        self._commands[f"page_{MAP}"].trigger()

    def _color_map(self) -> None:
        if result := self.table.current:
            self._scope.color_asked.emit(
                (score_key if result.scored.grader else column_key)(result.scored.name)
            )
            self._commands[f"page_{MAP}"].trigger()

    def _remove(self) -> None:
        if (result := self.table.current) is None:
            return
        name, grader = result.scored.name, result.scored.grader
        if grader is None:
            self.columns.toggle(name)
        elif dialogs.confirm(
            self, f"Remove {one_line(name)} and all its scores? This cannot be undone.", "Remove"
        ):
            with self._session.editing():
                self._session.bench.scores.remove(grader)
