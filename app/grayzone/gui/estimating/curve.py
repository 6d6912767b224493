"""The learning curve."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize

from grayzone.estimating.accuracy import PartlyCovered
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.plots import Plot, line_pen

if TYPE_CHECKING:
    from grayzone.estimating.learning_curve import Stage


class LearningCurve(Plot):
    def __init__(self) -> None:
        super().__init__("Learning curve", "Labels given", "")
        self._stages: list[Stage] = []
        self.show_as_percent("left")
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.restyled.connect(lambda: self.show_stages(self._stages))

    def sizeHint(self) -> QSize:
        """Ask for the least, so that the curve shrinks before its card scrolls."""
        return QSize(self.minimumSize())

    def show_stages(self, stages: "list[Stage]") -> None:
        self._stages, colors = stages, theme.colors()
        self.setVisible(bool(stages))
        self.view.clear()
        labels, believed = [stage.labels for stage in stages], [stage.believed for stage in stages]
        self.plot(labels, believed, pen=line_pen(colors.muted, width=2, dashed=True))
        figures = [s.audited.covered if isinstance(s.audited, PartlyCovered) else s.audited for s in stages]
        audited = np.array([(each.estimate, each.low, each.high) for each in figures if each])
        if len(audited):
            ends = (pg.PlotCurveItem(labels, end) for end in audited.T[1:])
            self.view.addItem(pg.FillBetweenItem(*ends, brush=theme.data_color(colors.accent, 40)))
            self.plot(labels, audited[:, 0], pen=line_pen(colors.accent, width=2.5))
        lowest = min([0.9, *believed, *audited.ravel()])
        self.view.setRange(xRange=(0, max([10, *labels])), yRange=(lowest, 1), padding=0.03)
