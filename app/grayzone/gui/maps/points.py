"""Drawing the points of the map as one picture."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from grayzone.arrays import Ints
from grayzone.gui.maps.marks import FADED, LAYERS, SHAPES, Marks
from grayzone.gui.maps.overlay import Overlay
from grayzone.gui.maps.positions import Positions
from grayzone.gui.maps.raster import Codes, Grid, dilate
from grayzone.gui.maps.symbols import draw_symbols
from grayzone.gui.widgets import theme
from grayzone.subsets import facets

_MOST_SYMBOLS = 10_000
_MOST_CROWDS = 100
# A pixel's code counts up with its shape's layer, then its color, so the higher code is the one on top.
_SHAPES_UPWARD = np.argsort(LAYERS, kind="stable").tolist()


class Points(Overlay):
    """Draws the points as smooth symbols, until so many are in sight that they would hide each other.

    Then each is a dot, whose rim never covers another's center, but for hand labels and crowds of twins.
    """

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Positions, Marks] | None = None
        self._drawn: tuple[Grid, QImage] | None = None

    def show_marks(self, positions: Positions, marks: Marks) -> None:
        self._shown, self._drawn = (positions, marks), None
        ranks = np.zeros(len(marks.shape), dtype=np.uint8)
        members = {shape: marks.shape == shape for shape in _SHAPES_UPWARD}
        for rank, shape in enumerate(_SHAPES_UPWARD):
            ranks += members[shape] * np.uint8(rank)
        self._codes: Codes = ranks * np.uint16(len(marks.colors)) + marks.color.astype(np.uint16) + 1
        # All are stamped at once, and then again those whose layer is not the lowest in use.
        lowest = min(SHAPES[shape].layer for shape in SHAPES if members[shape].any())
        upper = [np.flatnonzero(members[shape]) for shape in members if SHAPES[shape].layer > lowest]
        self._on_top = [(points, self._codes.take(points)) for points in upper]
        self._hand = np.flatnonzero(members[facets.HAND])
        self._crowds = marks.crowds(_MOST_CROWDS)
        self._palette = _palette(marks.colors)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen, ratio = painter.transform(), painter.device().devicePixelRatioF()
        area = to_screen.mapRect(self.boundingRect()).toAlignedRect()
        if self._shown is None or area.isEmpty():
            return
        scales = to_screen.m11(), to_screen.m22(), to_screen.dx() - area.left(), to_screen.dy() - area.top()
        grid = Grid(round(area.width() * ratio), round(area.height() * ratio), *(ratio * s for s in scales))
        # Hovering repaints too, and must not cost a new picture.
        if self._drawn is None or self._drawn[0] != grid:
            self._drawn = grid, self.picture(grid, ratio)
        painter.setTransform(QTransform())
        painter.drawImage(area.topLeft(), self._drawn[1])

    def picture(self, grid: Grid, ratio: float = 1) -> QImage:
        assert self._shown is not None
        positions, marks = self._shown
        image = QImage(grid.width, grid.height, QImage.Format.Format_RGB32)
        places = grid.places(positions.x, positions.y)
        if np.count_nonzero(places) <= _MOST_SYMBOLS:
            image.fill(QColor(theme.colors().surface))
            symbols: Ints = np.flatnonzero(places)
        else:
            centers = grid.stamp(places, self._codes, self._on_top)
            # The palette's second half is for centers. A faded point's center stays under lit rims.
            centers_first = centers + (centers > len(marks.colors)) * np.uint16(len(self._palette) // 2)
            codes = np.maximum(dilate(centers, max(1, round(ratio))), centers_first)
            pixels = np.frombuffer(image.bits(), dtype=np.uint32).reshape(codes.shape)
            self._palette.take(codes, out=pixels, mode="clip")
            hand = self._hand[places[self._hand] > 0]
            crowds = self._crowds[places[self._crowds] > 0]
            symbols = np.union1d(hand, crowds) if len(hand) <= _MOST_SYMBOLS else crowds
        xy = positions.xy[symbols] * np.array([grid.scale_x, grid.scale_y]) + (grid.shift_x, grid.shift_y)
        with QPainter(image) as painter:
            draw_symbols(painter, marks, symbols, xy, ratio)
        image.setDevicePixelRatio(ratio)
        return image


def _palette(colors: list[str]) -> NDArray[np.uint32]:
    """Return each code's color, first as a rim and then as a center. Opaque ones are quicker to draw."""
    surface, ink = (np.array(QColor(c).getRgb()) for c in (theme.colors().surface, theme.colors().text))
    # A dot has no room for several tags' colors, so it takes their mean.
    full = np.array(
        [np.array([theme.data_color(x).getRgb() for x in each.split()]).mean(axis=0) for each in colors]
    )
    rims, centers = [surface[None]], [surface[None]]
    for shape in _SHAPES_UPWARD:
        # A dot has no room for an outline, so it takes on some of the outline's color.
        own = 0.55 * full + 0.45 * ink if SHAPES[shape].outline else full
        rims.append(surface + (own - surface) * SHAPES[shape].opacity / 255)
        centers.append(rims[-1] if shape == FADED else own)
    red, green, blue, _ = np.concatenate([*rims, *centers]).round().astype(np.uint32).T
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, dtype=np.uint32)
