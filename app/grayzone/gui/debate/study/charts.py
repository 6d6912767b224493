"""A study's findings as charts. Participants and the machine judge keep one color and shape throughout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg

from grayzone.debate.study.findings import MACHINE, PEOPLE
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.plots import Plot, line_pen
from grayzone.stats.intervals import Estimate

JUDGE_COLORS = {PEOPLE: "#2563C9", MACHINE: "#C2690A"}
_SYMBOLS = {PEOPLE: "o", MACHINE: "s"}


class ChartPoint(NamedTuple):
    judge: str
    x: float
    figure: Estimate


class IntervalChart(Plot):
    """Estimates with their intervals, against a dashed line that says what no effect would look like."""

    def __init__(self, name: str, x_title: str, y_title: str) -> None:
        super().__init__(name, x_title, y_title)
        self.show_as_percent("left")
        self._points: Sequence[ChartPoint] = ()
        self._baseline: tuple[list[float], list[float]] = [], []
        self.restyled.connect(self._draw)

    def show_groups(self, titles: list[str], points: Sequence[ChartPoint], baseline: float) -> None:
        """Show estimates in titled groups. Each one's `x` is the place of its title."""
        self.axes["bottom"].setGrid(False)
        self.axes["bottom"].setTicks([list(enumerate(titles))])
        self.axes["bottom"].setHeight(2.6 * self.fontMetrics().height())
        apart = [each._replace(x=each.x + (-0.12 if each.judge == PEOPLE else 0.12)) for each in points]
        self._show(apart, [-0.5, max(len(titles), 1) - 0.5], [baseline] * 2)

    def show_calibration(self, points: Sequence[ChartPoint]) -> None:
        self.show_as_percent("bottom")
        self.axes["bottom"].setTickSpacing(0.1, 0.1)
        self._show(points, [0.5, 1], [0.5, 1])
        # Room for the last tick's label, which would otherwise be left out.
        self.view.setXRange(0.47, 1.06, padding=0)

    def _show(self, points: Sequence[ChartPoint], xs: list[float], ys: list[float]) -> None:
        self._points, self._baseline = points, (xs, ys)
        ends = [*ys, *(end for each in points for end in (each.figure.low, each.figure.high))]
        step = 0.1 if max(ends) - min(ends) < 0.7 else 0.25
        self.axes["left"].setTickSpacing(step, step)
        self.view.setRange(xRange=xs, yRange=(min(ends), max(ends)), padding=0.06)
        self._draw()

    def _draw(self) -> None:
        self.view.clear()
        self.plot(*self._baseline, pen=line_pen(theme.colors().muted, dashed=True))
        for judge, x, figure in self._points:
            color = theme.data_color(JUDGE_COLORS[judge])
            self.plot(np.array([x, x]), np.array([figure.low, figure.high]), pen=line_pen(color, 2))
            dot = {"symbol": _SYMBOLS[judge], "symbolPen": None, "symbolBrush": pg.mkBrush(color)}
            self.plot([x], [figure.estimate], pen=None, symbolSize=11, **dot)
