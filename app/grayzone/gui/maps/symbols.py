"""Drawing points as smooth symbols. Unlike a ScatterPlotItem, it does nothing in Python for each point."""

from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtGui import QPainter, QPixmap

from grayzone.arrays import Floats, Ints
from grayzone.gui.maps.marks import LAYERS, SHAPES, Marks, brush_and_pen
from grayzone.gui.widgets import theme


def draw_symbols(painter: QPainter, marks: Marks, points: Ints, xy: Floats, ratio: float) -> None:
    """Draw `points` as symbols. `xy` is where each goes, in the device's own pixels."""
    if not len(points):
        return
    shapes, sizes = marks.shape[points].astype(np.int64), marks.sizes(points).astype(np.int64)
    looks, look_of = np.unique(shapes << 32 | sizes << 16 | marks.color[points], return_inverse=True)
    symbols = [
        _symbol(look >> 32, marks.colors[look & 0xFFFF], look >> 16 & 0xFFFF, ratio, theme.colors())
        for look in looks.tolist()
    ]
    # One sheet of all the symbols lets one call draw them, with no color forever on top of another.
    widths = np.array([symbol.width() for symbol in symbols])
    lefts = np.cumsum(widths) - widths
    sheet = QPixmap(int(widths.sum()), int(widths.max()))
    sheet.fill("transparent")
    with QPainter(sheet) as onto_sheet:
        for left, symbol in zip(lefts.tolist(), symbols, strict=True):
            onto_sheet.drawPixmap(left, 0, symbol)
    order = np.argsort(LAYERS[shapes], kind="stable")
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(points))
    fields, look_of = fragments.ndarray(), look_of[order]
    # A fragment is its center; its left, top, width and height on the sheet; two scales, a turn and opacity.
    fields[:] = 0, 0, 0, 0, 0, 0, 1, 1, 0, 1
    fields[:, :2], fields[:, 2], fields[:, 4:6] = xy[order], lefts[look_of], widths[look_of, None]
    painter.drawPixmapFragments(*fragments.drawargs(), sheet)  # type: ignore[call-arg]


@lru_cache(maxsize=2000)
def _symbol(shape: int, color: str, size: int, ratio: float, _theme: theme.Colors) -> QPixmap:
    brush, pen = brush_and_pen(SHAPES[shape], color)
    pen.setWidthF(pen.widthF() * ratio)
    render = pg.graphicsItems.ScatterPlotItem.renderSymbol
    return QPixmap.fromImage(render(SHAPES[shape].symbol, size * ratio, pen, brush))
