"""The 28 by 28 board."""

from string import ascii_uppercase

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from grayzone.debate.pixels.judge import SIDE

_NIGHT, _GRID = QColor("#0c0e12"), QColor("#1b1f27")
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -SIDE, Qt.Key.Key_Down: SIDE}


def pixel_name(turn: int) -> str:
    """Return the letter of the pixel shown at a turn. A number could be taken for the hidden digit."""
    return ascii_uppercase[turn]


class Board(QWidget):
    """The board of pixels. It gets the digit only when that may be seen, so it cannot give anything away."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Board")
        self.setMinimumSize(10 * SIDE, 10 * SIDE)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.pixels: list[tuple[int, int, str]] = []
        self.digit: list[list[int]] | None = None
        self._cursor: int | None = None
        self._fade, self._ripple = self._animation(900), self._animation(450)

    def clear(self) -> None:
        self.pixels, self.digit, self._cursor = [], None, None
        self.update()

    def add_pixel(self, pixel: int, brightness: int, color: str) -> None:
        self.pixels.append((pixel, brightness, color))
        self._ripple.stop()
        self._ripple.start()

    def fade_in(self, digit: list[list[int]]) -> None:
        self.digit = digit
        self._fade.stop()
        self._fade.start()

    def allow_picking(self, start: int | None) -> None:
        """Show a cursor at `start`. None takes it away."""
        self._cursor = start
        self.update()

    def steer(self, event: QKeyEvent) -> bool:
        """Move the cursor or pick by key, and say whether the key was for that."""
        if self._cursor is None:
            return False
        if event.key() in _STEPS:
            self.allow_picking((self._cursor + _STEPS[Qt.Key(event.key())]) % SIDE**2)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.picked.emit(self._cursor)
        else:
            return False
        return True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._cursor is not None and (pixel := self._pixel_at(event.position())) is not None:
            self.allow_picking(pixel)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._cursor is not None and (pixel := self._pixel_at(event.position())) is not None:
            self.picked.emit(pixel)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self._area.adjusted(-1, -1, 1, 1), _GRID)
            for pixel in range(SIDE**2):
                seen = self.digit[pixel // SIDE][pixel % SIDE] if self.digit else 0
                level = seen * 0.72 * self._fade.currentValue() / 255
                color = (
                    QColor(*(round(dark + (255 - dark) * level) for dark in (12, 14, 18))) if seen else _NIGHT
                )
                painter.fillRect(self._cell(pixel).adjusted(0.5, 0.5, -0.5, -0.5), color)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for turn, revealed in enumerate(self.pixels):
                self._draw_revealed(painter, turn, *revealed)
            if self._cursor is not None:
                painter.setPen(QPen(QColor("#4ADE80"), 2.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self._cell(self._cursor), 2, 2)

    def _draw_revealed(self, painter: QPainter, turn: int, pixel: int, brightness: int, color: str) -> None:
        cell = self._cell(pixel)
        painter.setPen(QPen(QColor(color), max(2.5, cell.width() / 5)))
        painter.setBrush(QColor(brightness, brightness, brightness))
        painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 2, 2)
        font = self.font()
        font.setPixelSize(round(cell.width() * 0.55))
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor("black" if brightness > 120 else "white"))
        painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, pixel_name(turn))
        if turn == len(self.pixels) - 1 and (spread := self._ripple.currentValue()) < 1:
            ring = QColor(color)
            ring.setAlphaF(1 - spread)
            painter.setPen(QPen(ring, 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            radius = cell.width() * (0.7 + 2 * spread)
            painter.drawEllipse(cell.center(), radius, radius)

    @property
    def _area(self) -> QRectF:
        side = (min(self.width(), self.height()) - 2) // SIDE * SIDE
        return QRectF((self.width() - side) // 2, (self.height() - side) // 2, side, side)

    def _cell(self, pixel: int) -> QRectF:
        area = self._area
        size = area.width() / SIDE
        return QRectF(area.left() + pixel % SIDE * size, area.top() + pixel // SIDE * size, size, size)

    def _pixel_at(self, position: QPointF) -> int | None:
        within = (position - self._area.topLeft()) / (self._area.width() / SIDE)
        is_inside = 0 <= within.x() < SIDE and 0 <= within.y() < SIDE
        return int(within.y()) * SIDE + int(within.x()) if is_inside else None

    def _animation(self, milliseconds: int) -> QVariantAnimation:
        animation = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=milliseconds)
        animation.setEasingCurve(QEasingCurve.Type.OutCubic)
        animation.valueChanged.connect(lambda _: self.update())
        return animation
