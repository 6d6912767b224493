"""The question's graders against its labels. A tick makes one inform the model."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from grayzone.grading.agreement import GraderReport
from grayzone.grading.figures import Figure
from grayzone.gui.session import Session
from grayzone.gui.widgets.tables import (
    style_figures_table,
)
from grayzone.gui.widgets.text import one_line, plain_tooltip
from grayzone.project.grader_views import GraderViews

_TITLES = {
    "Informs predictions": "Tick a grader to have the predictions use its opinions",
    "Graded": "Rows on which it has an opinion",
}
_TUNING = (
    "on the rows that you labeled outside audits. They are hard cases, and a rubric that was improved on "
    "them flatters itself."
)
_AUDIT = "on the audits' rows, weighted to stand for all unread rows. No rubric is tuned on them."


class GradersTable(QTableWidget):
    picked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(0, len(_TITLES))
        self._session = session
        self.reports: list[GraderReport] = []
        self._columns: list[tuple[Figure, str]] = []
        self._set_columns()
        self.itemChanged.connect(self._tick)
        self.currentCellChanged.connect(lambda *_: self.picked.emit())

    @property
    def current(self) -> GraderReport | None:
        return self.reports[self.currentRow()] if 0 <= self.currentRow() < len(self.reports) else None

    def show_reports(self, reports: list[GraderReport]) -> None:
        """Show a line for each grader, and select one that has just appeared."""
        known, kept = {each.grader.id for each in self.reports}, self.current
        new = [at for at, each in enumerate(reports) if each.grader.id not in known]
        same = [at for at, each in enumerate(reports) if kept and each.grader.id == kept.grader.id]
        with_verdicts = [at for at in new if reports[at].overall.rows]
        self.reports = reports
        with QSignalBlocker(self):
            self._set_columns()
            self.setRowCount(len(reports))
            for at, report in enumerate(reports):
                self._fill(at, report)
            self.setCurrentCell((with_verdicts or new or same or [0])[-1], 0)
            self.scrollTo(self.currentIndex())
        self.picked.emit()

    def _set_columns(self) -> None:
        """Make a column for each figure of the question's kind, with the part of a report that holds it."""
        figures, biases = GraderViews.of(self._session.project).figures()
        # A pair's biases take the room of kappa, which the words below the table give.
        columns = [(each, "tuning") for each in (figures[:1] if biases else figures)]
        columns += [(figures[0], "audit"), *((each, "biases") for each in biases)]
        if columns != self._columns:
            self._columns, titles = columns, dict(_TITLES)
            for figure, part in columns:
                title, rows = figure.title.capitalize(), {"tuning": _TUNING, "audit": _AUDIT}.get(part)
                titles |= (
                    {f"{title}, {part}": f"{figure.meaning}, {rows}"} if rows else {title: figure.meaning}
                )
            self.setColumnCount(len(titles))
            style_figures_table(self, "Graders against your labels", titles)

    def _fill(self, at: int, report: GraderReport) -> None:
        figures = [(x.of(getattr(report, part)), x.spec.replace(".1%", ".0%")) for x, part in self._columns]
        texts = (
            one_line(report.grader.name),
            f"{report.graded:,}",
            *(format(f, spec) if f else "–" for f, spec in figures),
        )
        for column, text in enumerate(texts):
            if (item := self.item(at, column)) is None:
                self.setItem(at, column, item := QTableWidgetItem())
            item.setText(text)
            if column == 0:
                item.setToolTip(plain_tooltip(report.grader.name))
                item.setCheckState(Qt.CheckState.Checked if report.informs else Qt.CheckState.Unchecked)

    def _tick(self, item: QTableWidgetItem) -> None:
        if item.column() == 0:
            name, informs = self.reports[item.row()].grader.name, item.checkState() == Qt.CheckState.Checked
            with self._session.editing() as project:
                project.graders.inform(name, informs)
