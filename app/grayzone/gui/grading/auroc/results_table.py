"""The table of graders, whose tick boxes choose the curves."""

import json

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from grayzone.grading.auroc.results import GraderResult
from grayzone.grading.auroc.table import AurocTable
from grayzone.gui.grading.auroc.charts import curve_color
from grayzone.gui.session import Session
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import swatch
from grayzone.gui.widgets.tables import (
    style_figures_table,
)
from grayzone.gui.widgets.text import one_line, plain_tooltip
from grayzone.project.file_state import FileState

_SETTING = "thresholds"
_TITLES = {
    "Grader": "Tick a grader to draw its curve",
    "AUROC": "The chance that a positive scores above a negative. Guessing gives 0.5.",
    "95% interval": "Rows with the same value in a column named pair count as one draw",
    "Recall at 1% FPR": "The share of positives caught while flagging at most 1% of negatives",
    "Flagged": "The share of scored rows at or above the threshold",
    "Missing": "The share of rows with a truth but no score. They are left out.",
}


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


class ResultsTable(QTableWidget):
    """The graders' figures. Ticks, thresholds and the selection go by name, to outlast new scores."""

    ticked = Signal()
    picked = Signal()

    def __init__(self, session: Session) -> None:
        self._aurocs: AurocTable | None = None
        super().__init__(0, len(_TITLES))
        self._unticked: set[str] = set()
        self._thresholds: dict[str, float] = json.loads(FileState.of(session.project).setting(_SETTING, "{}"))
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(lambda: session.remember(_SETTING, json.dumps(self._thresholds)))
        style_figures_table(self, "Graders", _TITLES)
        self.itemChanged.connect(self._tick)
        self.currentCellChanged.connect(lambda *_: self.picked.emit())

    @property
    def current(self) -> GraderResult | None:
        return self._aurocs.results[self.currentRow()] if self._aurocs and self.currentRow() >= 0 else None

    @property
    def drawn(self) -> list[GraderResult]:
        return (
            [r for r in self._aurocs.results if r.scored.name not in self._unticked] if self._aurocs else []
        )

    def threshold(self, result: GraderResult) -> float:
        return self._thresholds.get(self._key(result), result.scored.usual_threshold)

    def set_threshold(self, threshold: float) -> None:
        if result := self.current:
            self._thresholds[self._key(result)] = threshold
            self._pause.start()
            with QSignalBlocker(self):
                self._fill(self.currentRow(), result)

    def show_aurocs(self, aurocs: AurocTable) -> None:
        names, kept = [r.scored.name for r in aurocs.results], self.current and self.current.scored.name
        self._aurocs = aurocs
        with QSignalBlocker(self):
            self.setRowCount(len(names))
            for at, result in enumerate(aurocs.results):
                self._fill(at, result)
            if (place := names.index(kept) if kept in names else 0) != self.currentRow():
                self.setCurrentCell(place, 0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._aurocs:
            self.show_aurocs(self._aurocs)

    def _key(self, result: GraderResult) -> str:
        """Return what a threshold is kept under. Each tag has its own."""
        tag = self._aurocs.truth.tag if self._aurocs else ""
        return "\n".join(filter(None, [result.scored.name, tag]))

    def _fill(self, at: int, result: GraderResult) -> None:
        assert self._aurocs is not None
        area, name, grader = result.auroc, result.scored.name, result.scored.grader
        why_not = "one class only" if len(result.rows) else "no scores"
        texts = (
            one_line(name),
            f"{area.estimate:.3f}" if area else "–",
            f"{area.low:.3f} to {area.high:.3f}" if area else why_not,
            *map(percent, (result.recall, result.flagged(self.threshold(result)), result.missing_share)),
        )
        tip = f"{name}\n{len(result.rows):,} scored, {result.missing:,} missing"
        if grader and "truth" in grader.details:
            tip += f"\nTrained on {grader.details['truth']}"
        for column, text in enumerate(texts):
            if (item := self.item(at, column)) is None:
                self.setItem(at, column, item := QTableWidgetItem())
            item.setText(text)
            item.setToolTip(plain_tooltip(tip))
            if column == 0:
                item.setIcon(swatch(theme.data_color(curve_color(self._aurocs, result))))
                item.setCheckState(
                    Qt.CheckState.Unchecked if name in self._unticked else Qt.CheckState.Checked
                )

    def _tick(self, item: QTableWidgetItem) -> None:
        if self._aurocs and item.column() == 0:
            on = item.checkState() == Qt.CheckState.Checked
            (self._unticked.discard if on else self._unticked.add)(
                self._aurocs.results[item.row()].scored.name
            )
            self.ticked.emit()
