"""The ROC curves, the calibration plot and a probe's layer sweep."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from grayzone.grading.auroc.results import GraderResult
from grayzone.grading.auroc.table import AurocTable
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import column
from grayzone.gui.widgets.plots import Plot, line_pen
from grayzone.gui.widgets.text import plain_label
from grayzone.store.answers import category_color

# A wide line of many segments paints slowly, and more than these cannot be told apart.
_MOST_POINTS = 600


def curve_color(aurocs: AurocTable, result: GraderResult) -> str:
    return category_color(aurocs.results.index(result))


def _start_square(plot: Plot) -> None:
    plot.view.clear()
    plot.plot([0, 1], [0, 1], pen=line_pen(theme.colors().faint, dashed=True))
    plot.view.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.05)


def _dots(color: str) -> dict[str, object]:
    shown = theme.data_color(color)
    return {"pen": line_pen(shown, width=2), "symbol": "o", "symbolBrush": shown, "symbolPen": None}


class RocChart(Plot):
    def __init__(self) -> None:
        super().__init__("ROC curves", "False positive rate", "True positive rate")
        self.show_as_percent("left", "bottom")
        self._mark = pg.ScatterPlotItem(size=10)

    def show_curves(self, aurocs: AurocTable, drawn: list[GraderResult], current: GraderResult) -> None:
        _start_square(self)
        for result in sorted(drawn, key=lambda each: each is current):
            if curve := result.curve:
                count = len(curve.false_rate)
                kept = np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(int)
                pen = line_pen(
                    theme.data_color(curve_color(aurocs, result)), width=3 if result is current else 1.5
                )
                self.plot(curve.false_rate[kept], curve.true_rate[kept], pen=pen)
        self._mark.setVisible(current in drawn)
        self.view.addItem(self._mark)

    def mark(self, result: GraderResult, threshold: float) -> None:
        """Show where the threshold lies on the curve."""
        self._mark.clear()
        if result.curve:
            rates, colors = result.rates(threshold), theme.colors()
            self._mark.setData([rates.false_rate], [rates.recall], brush=colors.text, pen=colors.surface)


class _ChartWithNote(QWidget):
    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self.plot, self.note = plot, plain_label(role="muted", wrap=True)
        self.setLayout(column(self.note, (plot, 1), margin=6))


class CalibrationChart(_ChartWithNote):
    def __init__(self) -> None:
        super().__init__(Plot("Calibration", "Score", "Share positive"))
        self.plot.show_as_percent("left")

    def show_result(self, result: GraderResult, color: str) -> None:
        calibration = result.calibration()
        self.plot.setVisible(calibration is not None)
        if calibration is None:
            self.note.setText("Calibration needs probabilities: scores from 0 to 1, on rows with a truth.")
            return
        said, seen, counts, error = calibration
        self.note.setText(
            f"On the dashed line, scores mean what they say. These are off by {error:.2f} on average."
        )
        _start_square(self.plot)
        self.plot.plot(said, seen, symbolSize=5 + 10 * np.sqrt(counts / counts.max()), **_dots(color))


class LayerChart(_ChartWithNote):
    def __init__(self) -> None:
        super().__init__(Plot("Layer sweep", "Layer", "AUROC"))

    def show_result(self, result: GraderResult, color: str) -> None:
        details = result.scored.grader.details if result.scored.grader else {}
        sweep = result.scored.layer_sweep
        self.plot.setVisible(len(sweep) > 0)
        if not len(sweep):
            self.note.setText("Select a probe to see its AUROC at each layer of the LLM.")
            return
        layer, best = sweep[sweep[:, 1].argmax()]
        self.note.setText(f"Best at layer {layer:g}: {best:.3f}, for {details.get('truth', 'its truth')}.")
        self.plot.view.clear()
        self.plot.plot(*sweep.T, symbolSize=6, **_dots(color))
        self.plot.view.setRange(xRange=(sweep[0, 0], sweep[-1, 0]), yRange=(min(0.5, sweep[:, 1].min()), 1))
