"""What is drawn over the points, at a fixed size on screen."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF, QTransform

from grayzone.arrays import Floats
from grayzone.gui.maps.overlay import Overlay
from grayzone.gui.widgets import theme

if TYPE_CHECKING:
    from grayzone.maps.views import Region

_MOST_NAMES = 12


class Annotations(Overlay):
    """The marks and names over the points, in map coordinates. Set the attributes, then call `update`."""

    def __init__(self) -> None:
        super().__init__()
        self.setZValue(10)
        self.regions: list[Region] = []
        self.names_visible = True
        self.counts: list[tuple[Floats, int, float]] = []
        self.current: Floats | None = None
        self.hovered: Floats | None = None
        self.neighbors: Floats = np.zeros((0, 2))
        self.outline: list[QPointF] = []

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen = painter.transform()
        painter.setTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        colors = theme.colors()

        def place(xy: Floats) -> QPointF:
            return to_screen.map(QPointF(*map(float, xy)))

        if self.current is not None:
            painter.setPen(QPen(theme.data_color(colors.accent, 170), 1))
            for neighbor in self.neighbors:
                painter.drawLine(place(self.current), place(neighbor))
        self._draw_texts(painter, to_screen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for xy, radius, color in ((self.hovered, 8, colors.text), (self.current, 12, colors.accent)):
            if xy is not None:
                for pen in (QPen(QColor(colors.surface), 5), QPen(QColor(color), 2.5)):
                    painter.setPen(pen)
                    painter.drawEllipse(place(xy), radius, radius)
        if self.outline:
            painter.setPen(QPen(QColor(colors.accent), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(theme.data_color(colors.accent, 35))
            painter.drawPolygon(to_screen.map(QPolygonF(self.outline)))

    def _draw_texts(self, painter: QPainter, to_screen: QTransform) -> None:
        """Draw the counts of twins and then the regions' names, each only where it covers no earlier text."""
        screen = to_screen.mapRect(self.boundingRect())
        taken: list[QRectF] = []

        def draw(text: str, anchor: QPointF, offset: QPointF, spacing: int) -> bool:
            box = QRectF(
                0, 0, painter.fontMetrics().horizontalAdvance(text) + 8, painter.fontMetrics().height()
            )
            box.moveCenter(anchor + offset)
            box.moveLeft(min(max(box.left(), screen.left()), screen.right() - box.width()))
            box.moveTop(max(box.top(), screen.top()))
            roomy = box.adjusted(-spacing, -spacing, spacing, spacing)
            if not screen.contains(anchor) or any(roomy.intersects(other) for other in taken):
                return False
            taken.append(box)
            backdrop = QColor(theme.colors().surface)
            backdrop.setAlpha(205)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(backdrop)
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QColor(theme.colors().text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
            return True

        font = QFont()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        for xy, count, size in self.counts:
            draw(f"×{count:,}", to_screen.map(QPointF(*map(float, xy))), QPointF(0, size / 2 + 8), 0)
        font = QFont()
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        drawn = 0
        for region in self.regions if self.names_visible else []:
            if drawn < _MOST_NAMES:
                drawn += draw(region.name, to_screen.map(QPointF(region.x, region.y)), QPointF(0, -16), 14)
