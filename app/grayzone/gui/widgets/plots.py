"""A fixed chart in the window's colors. Its text is ours: pyqtgraph would read users' text as HTML."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPen

from grayzone.gui.widgets import theme

pg.setConfigOptions(antialias=True)


def line_pen(color: QColor | str, width: float = 1, *, dashed: bool = False) -> QPen:
    """Make a pen of the same width on any screen. pyqtgraph's own counts device pixels."""
    pen = QPen(QColor(color), width * QGuiApplication.primaryScreen().devicePixelRatio())
    pen.setStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)
    return pen


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A chart, to be redrawn on `restyled`. A PlotWidget, with its menus, takes thrice as long to build."""

    restyled = Signal()

    def __init__(self, name: str, x_title: str, y_title: str) -> None:
        self._titles: dict[str, str] = {}
        super().__init__()
        self._titles = {"bottom": x_title, "left": y_title}
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(200, 130)
        self.view = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.axes = {side: pg.AxisItem(side, linkView=self.view) for side in self._titles}
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(0, 8, 14, 4)
        grid.setSpacing(0)
        for item, line, place in ((self.axes["left"], 0, 0), (self.axes["bottom"], 1, 1), (self.view, 0, 1)):
            grid.addItem(item, line, place)
        for axis in self.axes.values():
            axis.setGrid(30)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=0)
        self.setCentralItem(grid)
        self._restyle()

    def plot(self, *values: object, **style: object) -> None:
        self.view.addItem(pg.PlotDataItem(*values, **style))

    def show_as_percent(self, *sides: str) -> None:
        def percents(values: Sequence[float], *_: object) -> list[str]:
            return [f"{round(100 * value, 2):g}%" for value in values]

        for side in sides:
            self.axes[side].tickStrings = percents

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._titles:
            self._restyle()
            self.restyled.emit()

    def _restyle(self) -> None:
        colors = theme.colors()
        self.setBackground(colors.surface)
        for side, title in self._titles.items():
            axis = self.axes[side]
            axis.setPen(colors.faint)
            axis.setTextPen(colors.muted)
            axis.setLabel(title or None, color=colors.muted)
