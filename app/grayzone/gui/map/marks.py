"""How each point is drawn: its color says the category, and its shape how the label came about."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPen, QPixmap

from grayzone.arrays import Bools, Floats, Ints
from grayzone.gui import facets, theme
from grayzone.gui.facets import Facet


@dataclass(frozen=True)
class Shape:
    """`symbol` is pyqtgraph's name. Shapes of a higher `layer` are drawn on top."""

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


@dataclass(frozen=True, eq=False)
class Marks:
    """Arrays over points. `row` is the row that stands for each, or -1 where all its rows are hidden."""

    row: Ints
    count: Ints
    shape: Ints
    color: Ints
    colors: list[str]

    @property
    def sizes(self) -> Floats:
        crowding = np.clip((2500 / len(self.row)) ** 0.25, 0.45, 1.35)
        base = np.array([SHAPES[key].size for key in range(len(SHAPES))])[self.shape]
        base = np.where(self.shape == facets.HAND, base, base * crowding)
        return np.asarray(np.round(base + 2 * np.log2(np.maximum(self.count, 1)).clip(max=8)))


def make_marks(point_of_row: Ints, color_by: Facet, status: Facet, shown: Bools, selection: Ints) -> Marks:
    """Twins share a point, which shows a hand label if one has it, and else their commonest category."""
    point_count = int(point_of_row.max()) + 1
    rows = np.flatnonzero(shown)
    count = np.bincount(point_of_row[rows], minlength=point_count)
    standing = np.full(point_count, -1)
    standing[point_of_row[rows]] = rows
    twins = rows[count[point_of_row[rows]] > 1]
    pairs = point_of_row[twins] * len(color_by.names) + color_by.codes[twins]
    _, pair, alike = np.unique(pairs, return_inverse=True, return_counts=True)
    ranked = twins[np.lexsort((-twins, alike[pair], status.codes[twins] == facets.HAND))]
    standing[point_of_row[ranked]] = ranked

    lit = standing >= 0
    if len(selection):
        lit &= np.bincount(point_of_row[selection], minlength=point_count) > 0
    color = np.where(standing >= 0, color_by.codes[standing], len(color_by.colors))
    shape = np.where(lit, status.codes[standing], FADED)
    return Marks(standing, count, shape, color, [*color_by.colors, facets.GRAY])


def brush_and_pen(shape: Shape, color: str) -> tuple[QBrush, QPen]:
    pen = pg.mkPen(theme.colors().text, width=shape.outline) if shape.outline else pg.mkPen(None)
    return QBrush(theme.data_color(color, shape.opacity)), pen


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
