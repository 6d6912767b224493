"""One grader's histogram, with a threshold to drag and the confusion matrix that follows it."""

from functools import partial
from itertools import product

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QWidget

from grayzone.grading.auroc.results import GraderResult
from grayzone.gui.grading.auroc.results_table import percent
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import STRETCH, button, column, named, row, swatch
from grayzone.gui.widgets.plots import Plot, line_pen
from grayzone.gui.widgets.text import plain_label
from grayzone.store.answers import PALETTE

_COLORS = {True: PALETTE[2], False: PALETTE[0]}
_BINS = 25


class ThresholdPanel(QWidget):
    moved = Signal(float)
    rows_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._result: GraderResult | None = None
        self._threshold = 0.5
        self.plot = Plot("Score histogram", "Score (drag the line)", "Responses")
        self.plot.axes["left"].tickStrings = lambda values, *_: [f"{abs(value):,g}" for value in values]
        self.line = pg.InfiniteLine(movable=True)
        self.line.setCursor(Qt.CursorShape.SizeHorCursor)
        self.line.setZValue(1)
        self.line.addMarker("<|>", 0.95, 12)
        self.plot.view.addItem(self.line)
        self._bars: list[pg.BarGraphItem] = []
        self.box = named(QDoubleSpinBox(decimals=3, minimum=-1e12, maximum=1e12), "Threshold")
        self.box.setKeyboardTracking(False)
        self.box.setFixedWidth(100)
        self.line.sigDragged.connect(lambda: self._move(round(self.line.value(), self.box.decimals())))
        self.box.valueChanged.connect(self._move)
        grid = QGridLayout()
        self.cells = {
            key: button("", partial(self._choose, *key)) for key in product((True, False), repeat=2)
        }
        for (positive, flagged), cell in self.cells.items():
            cell.setMinimumSize(72, 40)
            cell.setToolTip("Select these responses on the map")
            grid.addWidget(cell, 2 - positive, 3 - flagged)
        self._keys = {positive: plain_label() for positive in _COLORS}
        for at, (positive, truth, verdict) in enumerate(
            [(True, "Positive", "Flagged"), (False, "Negative", "Passed")]
        ):
            grid.addWidget(self._keys[positive], at + 1, 0)
            grid.addWidget(plain_label(truth, "muted"), at + 1, 1)
            grid.addWidget(plain_label(verdict, "muted"), 0, at + 2, Qt.AlignmentFlag.AlignCenter)
        self.rates = plain_label(role="muted")
        setting = row(plain_label("Flag from", "muted"), STRETCH, self.box)
        self.setLayout(row((self.plot, 1), column(setting, grid, self.rates, STRETCH, spacing=8), spacing=10))

    def show_result(self, result: GraderResult, threshold: float) -> None:
        self._result = result
        edges, counts_of = result.histogram(_BINS)
        step, tallest = edges[1] - edges[0], 1
        while self._bars:
            self.plot.view.removeItem(self._bars.pop())
        for positive, color in _COLORS.items():
            counts = counts_of[positive]
            shown, tallest = theme.data_color(color), max(tallest, counts.max())
            # Back to back, since side by side would shift each class along the scores.
            heights, width = counts if positive else -counts, 0.9 * step
            self._bars.append(
                pg.BarGraphItem(
                    x=edges[1:] - step / 2, width=width, height=heights, brush=shown, pen=pg.mkPen(None)
                )
            )
            self.plot.view.addItem(self._bars[-1])
            self._keys[positive].setPixmap(swatch(shown).pixmap(14))
        self.line.setPen(line_pen(theme.colors().text, width=2))
        self.line.setHoverPen(line_pen(theme.colors().accent, width=3))
        span = min(edges[0], threshold - step), max(edges[-1], threshold + step)
        self.plot.view.setRange(xRange=span, yRange=(-1.1 * tallest, 1.2 * tallest), padding=0.02)
        with QSignalBlocker(self.box):
            self.box.setDecimals(int(np.clip(1 - np.floor(np.log10(step)), 3, 12)))
            self.box.setSingleStep(step)
        self._show_threshold(threshold)

    def _move(self, threshold: float) -> None:
        threshold = (
            float(np.clip(threshold, *self.plot.view.viewRange()[0])) if self.line.moving else threshold
        )
        self._show_threshold(threshold)
        self.moved.emit(threshold)

    def _show_threshold(self, threshold: float) -> None:
        if self._result is None:
            return
        self._threshold = threshold
        self.line.setValue(threshold)
        with QSignalBlocker(self.box):
            self.box.setValue(threshold)
        counts = {(p, f): len(self._result.cell(threshold, positive=p, flagged=f)) for p, f in self.cells}
        for (positive, flagged), count in counts.items():
            cell = self.cells[positive, flagged]
            cell.setText(f"{count:,}")
            cell.setEnabled(count > 0)
            cell.setAccessibleName(f"{count} {positive == flagged} {'positives' if flagged else 'negatives'}")
        shares = zip(
            ("Recall", "Precision", "False positive rate"), self._result.rates(threshold), strict=True
        )
        self.rates.setText("\n".join(f"{name}: {percent(share)}" for name, share in shares))

    def _choose(self, positive: bool, flagged: bool) -> None:
        if self._result is not None:
            self.rows_chosen.emit(self._result.cell(self._threshold, positive=positive, flagged=flagged))
