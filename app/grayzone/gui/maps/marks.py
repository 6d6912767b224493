"""How each point is drawn: its color says the category, and its shape how the label came about."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPen, QPixmap

from grayzone.arrays import Bools, Floats, Ints
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import slices
from grayzone.subsets import facets
from grayzone.subsets.facets import Facet


@dataclass(frozen=True)
class Shape:
    """A point's look. `symbol` is pyqtgraph's name, and shapes of a higher `layer` are drawn on top."""

    symbol: str
    size: float
    opacity: int
    outline: float
    layer: int


FADED = len(facets.STATUSES)
SHAPES = {
    facets.HAND: Shape("d", 12, 255, 1, 4),
    facets.IMPORTED: Shape("t1", 8, 230, 0, 2),
    facets.BULK: Shape("s", 6.5, 230, 0, 2),
    facets.PREDICTED: Shape("o", 6.5, 150, 0, 1),
    facets.IN_BETWEEN: Shape("o", 8, 120, 0.9, 3),
    facets.NO_LABEL: Shape("o", 6.5, 170, 0, 1),
    FADED: Shape("o", 4, 45, 0, 0),
}
LAYERS = np.array([SHAPES[key].layer for key in range(len(SHAPES))], dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Marks:
    """How each point is drawn. `row` is the row that stands for it, or -1 if all its rows are hidden."""

    row: Ints
    count: Ints
    shape: Ints
    color: Ints
    colors: list[str]

    def sizes(self, points: Ints) -> Floats:
        crowding = np.clip((2500 / len(self.row)) ** 0.25, 0.45, 1.35)
        shape = self.shape[points]
        base = np.array([SHAPES[key].size for key in range(len(SHAPES))])[shape]
        base = np.where(shape == facets.HAND, base, base * crowding)
        return np.asarray(np.round(base + 2 * np.log2(np.maximum(self.count[points], 1)).clip(max=8)))

    def crowds(self, most: int) -> Ints:
        """Return the points with the most twins, largest first."""
        twins = np.flatnonzero(self.count > 2)
        if len(twins) > most:
            twins = np.sort(twins[np.argpartition(-self.count[twins], most)[:most]])
        return twins[np.argsort(-self.count[twins], kind="stable")]


def make_marks(point_of_row: Ints, color_by: Facet, status: Facet, shown: Bools, selection: Ints) -> Marks:
    """Work out each point's look. Twins show a hand label if one has it, or else their commonest category."""
    point_count = int(point_of_row.max()) + 1
    rows = np.flatnonzero(shown)
    points = point_of_row if len(rows) == len(shown) else point_of_row[rows]
    count = np.bincount(points, minlength=point_count)
    standing = np.full(point_count, -1)
    standing[points] = rows
    twins = rows[(count > 1)[points]]
    pairs = point_of_row[twins] * len(color_by.names) + color_by.codes[twins]
    _, pair, alike = np.unique(pairs, return_inverse=True, return_counts=True)
    ranked = twins[np.lexsort((-twins, alike[pair], status.codes[twins] == facets.HAND))]
    standing[point_of_row[ranked]] = ranked

    unlit = standing < 0
    color = color_by.codes[standing].astype(np.int16, copy=False)
    color[unlit] = len(color_by.colors)
    if len(selection):
        unlit |= np.bincount(point_of_row[selection], minlength=point_count) == 0
    shape = status.codes[standing].astype(np.int8, copy=False)
    shape[unlit] = FADED
    return Marks(standing, count, shape, color, [*color_by.colors, facets.GRAY])


def brush_and_pen(shape: Shape, color: str) -> tuple[QBrush, QPen]:
    pen = pg.mkPen(theme.colors().text, width=shape.outline) if shape.outline else pg.mkPen(None)
    return slices([theme.data_color(each, shape.opacity) for each in color.split()]), pen


def shape_icon(status: int) -> QIcon:
    shape = SHAPES[status]
    pixmap = QPixmap(32, 32)
    pixmap.fill(QColor(Qt.GlobalColor.transparent))
    brush, pen = brush_and_pen(shape, theme.colors().muted)
    pen.setWidthF(2 * pen.widthF())
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(16, 16)
        pg.graphicsItems.ScatterPlotItem.drawSymbol(painter, shape.symbol, 2.2 * shape.size, pen, brush)
    return QIcon(pixmap)
