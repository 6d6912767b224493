"""The Rates tab's chart for a grouping by time, with what can be done at its current point."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from grayzone.gui.estimating.dots import Axis
from grayzone.gui.estimating.findings import Findings
from grayzone.gui.estimating.line_chart import LineChart, Point
from grayzone.gui.widgets.parts import button, column, row
from grayzone.gui.widgets.text import ElidedLabel


class TrendPanel(QWidget):
    compare_asked = Signal(str, str)  # The earlier period, and the later.

    def __init__(self) -> None:
        super().__init__()
        self._before: dict[str, str] = {}
        self.chart, self.readout = LineChart(), ElidedLabel()
        self.compare = button("", self._compare)
        self.chart.moved.connect(self._describe)
        self.chart.compare_asked.connect(self._compare)
        self.setLayout(column((self.chart, 1), row((self.readout, 1), self.compare)))
        self.setFocusProxy(self.chart)

    def show_findings(self, findings: Findings) -> None:
        periods = list(findings.periods)
        self._before = dict(zip(periods[1:], periods, strict=False))
        points = [Point(*place, dot) for place, dot in zip(findings.places, findings.dots, strict=True)]
        # A guess that is not drawn must not stretch the axis.
        drawn = [dot for dot in findings.dots if dot.is_measured] or findings.dots
        self.chart.show_points(points, findings.periods, Axis.close_to(drawn, findings.unit))

    def _describe(self) -> None:
        if point := self.chart.current:
            self.readout.setText(point.dot.description(self.chart.axis.unit))
            self.compare.setText(f"Compare with {self._before.get(point.period, 'the one before')}")
            self.compare.setEnabled(point.period in self._before)

    def _compare(self) -> None:
        if (point := self.chart.current) and point.period in self._before:
            self.compare_asked.emit(self._before[point.period], point.period)
