"""A chart of how the machine judge's belief moved, pixel by pixel."""

import pyqtgraph as pg

from grayzone.gui.debate.pixels.board import pixel_name
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.plots import Plot, line_pen


class BeliefChart(Plot):
    def __init__(self) -> None:
        super().__init__("The machine judge’s belief in the true digit", "Pixels shown", "")
        self.show_as_percent("left")
        self.axes["left"].setTickSpacing(0.5, 0.5)
        self.show_beliefs(0.5, [], [], 6)

    def show_beliefs(self, prior: float, beliefs: list[float], colors: list[str], pixels: int) -> None:
        self.view.clear()
        self.axes["bottom"].setTicks([[(turn + 1, pixel_name(turn)) for turn in range(pixels)]])
        self.plot([0, pixels], [prior] * 2, pen=line_pen(theme.colors().faint, dashed=True))
        if beliefs:
            self.plot([prior, *beliefs], pen=line_pen(theme.colors().muted, width=2))
            dots = {
                "symbol": "o",
                "symbolSize": 11,
                "symbolPen": None,
                "symbolBrush": list(map(pg.mkBrush, colors)),
            }
            self.plot(list(range(1, len(beliefs) + 1)), beliefs, pen=None, **dots)
        self.view.setRange(xRange=(0, pixels), yRange=(0, 1), padding=0.07)
