"""A fixed chart in the window's colors. Its text is ours: pyqtgraph would read users' text as HTML."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Signal

from grayzone.gui import theme

pg.setConfigOptions(antialias=True)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Redraw the curves on `restyled`."""

    restyled = Signal()

    def __init__(self, name: str, x_title: str, y_title: str) -> None:
        self._titles: dict[str, str] = {}
        super().__init__(enableMenu=False)
        self._titles = {"bottom": x_title, "left": y_title}
        self.setAccessibleName(name)
        self.setMouseEnabled(False, False)
        self.setMinimumSize(200, 130)
        self.hideButtons()
        self.showGrid(x=True, y=True, alpha=0.12)
        self.getPlotItem().setContentsMargins(0, 8, 14, 0)
        self._restyle()

    def show_as_percent(self, *sides: str) -> None:
        def percents(values: Sequence[float], *_: object) -> list[str]:
            return [f"{round(100 * value, 2):g}%" for value in values]

        for side in sides:
            self.getAxis(side).tickStrings = percents

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._titles:
            self._restyle()
            self.restyled.emit()

    def _restyle(self) -> None:
        colors = theme.colors()
        self.setBackground(colors.surface)
        for side, title in self._titles.items():
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=0)
            axis.setPen(colors.faint)
            axis.setTextPen(colors.muted)
            axis.setLabel(title or None, color=colors.muted)
