"""Drawing the points of a small map, each as a smooth symbol."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QBrush, QPen

from grayzone.gui import theme
from grayzone.gui.map.marks import LAYERS, SHAPES, Marks, brush_and_pen
from grayzone.gui.map.positions import Positions


class Points(pg.ScatterPlotItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(antialias=True)
        # pyqtgraph caches a drawn symbol by the identity of its brush and pen, so these must be reused.
        self._styles: dict[tuple[int, str, theme.Colors], tuple[QBrush, QPen]] = {}

    def mouseClickEvent(self, event: Any) -> None:
        """Clicks go to the view, which finds the same point as hovering did."""
        event.ignore()

    def show_marks(self, positions: Positions, marks: Marks) -> None:
        order = np.argsort(LAYERS[marks.shape], kind="stable")
        pairs = marks.shape.astype(int) * len(marks.colors) + marks.color
        kinds, kind_of = np.unique(pairs, return_inverse=True)
        table = np.empty((len(kinds), 3), dtype=object)
        for at, kind in enumerate(kinds.tolist()):
            shape, color = divmod(kind, len(marks.colors))
            key = shape, marks.colors[color], theme.colors()
            if key not in self._styles:
                self._styles[key] = brush_and_pen(SHAPES[shape], marks.colors[color])
            table[at] = *self._styles[key], SHAPES[shape].symbol
        brushes, pens, symbols = table[kind_of[order]].T
        x, y = positions.xy[order].T
        self.setData(x=x, y=y, brush=brushes, pen=pens, symbol=symbols, size=marks.sizes(order))
