"""Drawing the points."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QBrush, QPen

from grayzone.arrays import Floats
from grayzone.gui import theme
from grayzone.gui.map.marks import SHAPES, Marks, brush_and_pen


class Points(pg.ScatterPlotItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(antialias=True)
        # pyqtgraph caches a drawn symbol by the identity of its brush and pen, so these must be reused.
        self._styles: dict[tuple[int, str, theme.Colors], tuple[QBrush, QPen]] = {}

    def mouseClickEvent(self, event: Any) -> None:
        """Clicks go to the view, which finds the same point as hovering did."""
        event.ignore()

    def show_marks(self, xy: Floats, marks: Marks) -> None:
        layers = np.array([SHAPES[key].layer for key in range(len(SHAPES))])
        order = np.argsort(layers[marks.shape], kind="stable")
        kinds, kind_of = np.unique(marks.shape * len(marks.colors) + marks.color, return_inverse=True)
        table = np.empty((len(kinds), 3), dtype=object)
        for at, kind in enumerate(kinds.tolist()):
            shape, color = divmod(kind, len(marks.colors))
            key = shape, marks.colors[color], theme.colors()
            if key not in self._styles:
                self._styles[key] = brush_and_pen(SHAPES[shape], marks.colors[color])
            table[at] = *self._styles[key], SHAPES[shape].symbol
        brushes, pens, symbols = table[kind_of[order]].T
        x, y = xy[order].T
        self.setData(x=x, y=y, brush=brushes, pen=pens, symbol=symbols, size=marks.sizes[order])
