"""A chart of figures over time: a line with its band for each group."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from grayzone.gui.estimating.dots import Axis, Dot, telling_parts
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.text import one_line, plain_tooltip

_GAP = 8
_MOST_BANDS = 4  # More would hide each other, so only the current line has its band.
_LONGEST_NAME = 28
_PITCH = 10  # From one line's dot to the next one's, where they would hide each other.
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Point(NamedTuple):
    line: str
    period: str
    dot: Dot


class LineChart(QWidget):
    """Figures over time. Unmeasured ones lie in a strip under the axis, with no height to misread."""

    moved = Signal()
    chosen = Signal(Dot)
    compare_asked = Signal()  # For the `current` point.

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, list[Point]] = {}
        self.current: Point | None = None
        self._periods: Mapping[str, tuple[float, float]] = {}
        self._places: dict[Point, QPointF] = {}
        self._picture, self._drawn_for = QPixmap(), object()
        self.setAccessibleName("Figures over time")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(170)

    def show_points(
        self, points: Sequence[Point], periods: Mapping[str, tuple[float, float]], axis: Axis
    ) -> None:
        """Show the points. `periods` has each one's start and end in seconds, in order of time."""
        self.axis, self._periods, self._drawn_for, self.lines = axis, periods, object(), {}
        for point in sorted(points, key=lambda each: periods[each.period]):
            self.lines.setdefault(point.line, []).append(point)
        self.lines = {name: self.lines[name] for name in dict.fromkeys(each.line for each in points)}
        kept = (each for each in points if self.current and each[:2] == self.current[:2])
        self._move_to(next(kept, None) or max(points, key=lambda each: periods[each.period]))

    def place_of(self, point: Point) -> QPointF:
        self._draw()
        return self._places[point]

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self.lines:
            at = event.globalPos()  # type: ignore[attr-defined]
            said = self._nearest(QPointF(self.mapFromGlobal(at))).dot.description(self.axis.unit)
            QToolTip.showText(at, plain_tooltip(said), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._move_to(self._nearest(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._open(event.modifiers())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        assert self.current is not None
        key, own = Qt.Key(event.key()), self.lines[self.current.line]
        if step := (_STEPS | {Qt.Key.Key_Home: -len(own), Qt.Key.Key_End: len(own)}).get(key):
            self._move_to(own[min(max(own.index(self.current) + step, 0), len(own) - 1)])
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            names, now = list(self.lines), self._periods[self.current.period][0]
            name = names[
                (names.index(self.current.line) + (1 if key == Qt.Key.Key_Down else -1)) % len(names)
            ]
            self._move_to(min(self.lines[name], key=lambda each: abs(self._periods[each.period][0] - now)))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(event.modifiers())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.current is None:
            return
        at, colors = self.place_of(self.current), theme.colors()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colors.text if self.hasFocus() else colors.faint), 2))
            painter.drawEllipse(at, 7.5, 7.5)

    def _open(self, modifiers: Qt.KeyboardModifier) -> None:
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.compare_asked.emit()
        elif self.current:
            self.chosen.emit(self.current.dot)

    def _move_to(self, point: Point) -> None:
        self.current = point
        self.setAccessibleDescription(point.dot.description(self.axis.unit))
        self.update()
        self.moved.emit()

    def _nearest(self, position: QPointF) -> Point:
        """Return the nearest point of the nearest period, so that a click need not hit a small dot."""
        self._draw()
        drawn = {point.period for point in self._places}
        period = min(drawn, key=lambda name: abs(self._middle(name) - position.x()))
        own = (point for point in self._places if point.period == period)
        return min(own, key=lambda point: QLineF(self._places[point], position).length())

    def _draw(self) -> None:
        """Draw all but the cursor, unless the last picture still holds."""
        assert self.current is not None
        banded = list(self.lines) if len(self.lines) <= _MOST_BANDS else [self.current.line]
        wanted = self.size(), self.devicePixelRatioF(), theme.colors(), banded
        if wanted == self._drawn_for:
            return
        self._drawn_for, self._places = wanted, {}
        self._picture = QPixmap(self.size() * self.devicePixelRatioF())
        self._picture.setDevicePixelRatio(self.devicePixelRatioF())
        self._picture.fill(QColor(theme.colors().surface))
        with QPainter(self._picture) as painter:
            painter.setFont(self.font())
            self._draw_frame(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for name in banded:
                self._draw_band(painter, self.lines[name])
            for own in self.lines.values():
                self._draw_line(painter, own)

    def _draw_frame(self, painter: QPainter) -> None:
        """Lay out and draw the legend, the axes and the strip of what is not measured."""
        colors, letter, width_of = theme.colors(), self.fontMetrics().height(), self._width_of
        points = [point for own in self.lines.values() for point in own]
        # Guesses get a height only where they were asked for, and no measurement stands beside them.
        self._plots_guesses = not any(each.dot.is_measured for each in points)
        in_strip = list(dict.fromkeys(each.line for each in points if not self._has_height(each.dot)))
        is_hidden = any(each.dot.is_measured and not each.dot.figure for each in points)
        title = ("hidden" if is_hidden else "not measured") * bool(in_strip)
        left = max(map(width_of, [words for _, words in self.axis.ticks] + [title]))
        spans, count = list(self._periods.values()), len(self.lines)
        self._times = first, last = spans[0][0], spans[-1][1]
        room = (self.width() - left) * (spans[0][1] - first) / (last - first)
        self._radius = float(np.clip(room / 3, 1.3, 4))
        # A period's dots stand side by side if there is room, and else each line gets a lane of the strip.
        pitch = _PITCH if room > 2 * count * _PITCH else 0
        self._shifts = {name: (at - (count - 1) / 2) * pitch for at, name in enumerate(self.lines)}
        lane = 0 if pitch else 2 * self._radius + 3
        top = self._draw_legend(painter, left + _GAP) + _GAP
        strip = max(len(in_strip) * lane, letter) if in_strip else 0
        bottom = self.height() - letter - _GAP - (strip and strip + _GAP)
        self._plot = plot = QRectF(QPointF(left + _GAP, top), QPointF(self.width() - _GAP, bottom))
        self._lanes = {
            name: bottom + _GAP + strip / 2 + (at - (len(in_strip) - 1) / 2) * lane
            for at, name in enumerate(in_strip)
        }
        measured = {each.period for each in points if each.dot.is_measured}
        for name, (start, end) in self._periods.items():
            if name not in measured and measured:
                shade = QRectF(QPointF(self._x(start), top), QPointF(self._x(end), bottom))
                painter.fillRect(shade, theme.data_color(colors.faint, 36))
        painter.setPen(QColor(colors.muted))
        for tick, words in self.axis.ticks:
            y = round(self._y(tick))
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), theme.data_color(colors.faint, 70))
            painter.drawText(QRectF(0, y - letter / 2, left, letter), _RIGHT, words)
        painter.drawText(QRectF(0, bottom + _GAP, left, strip), _RIGHT, title)
        free, y = float("inf"), self.height() - letter
        for name in reversed(list(self._periods)):
            x, width = self._middle(name), width_of(name)
            box = QRectF(min(x - width / 2, self.width() - width), y, width, letter)
            if box.right() <= free and box.left() >= 0:
                painter.fillRect(QRectF(round(x), y - 5, 1, 4), QColor(colors.faint))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
                free = box.left() - 3 * _GAP

    def _draw_legend(self, painter: QPainter, left: float) -> float:
        """Name each line, and return the height that this takes."""
        names, letter, x, y = list(self.lines), self.fontMetrics().height(), left, 0
        if names == [""]:
            return letter / 2
        painter.setPen(QColor(theme.colors().text))
        for name, own in zip(telling_parts(names, _LONGEST_NAME), self.lines.values(), strict=True):
            room = _LONGEST_NAME * self.fontMetrics().averageCharWidth()
            name = self.fontMetrics().elidedText(one_line(name, 2000), Qt.TextElideMode.ElideMiddle, room)
            if x + (width := self._width_of(name) + 20) > self.width():
                x, y = left, y + letter
            painter.fillRect(QRectF(x, y + letter / 2 - 2, 14, 4), theme.data_color(own[0].dot.color))
            painter.drawText(QRectF(x, y, width, letter), _RIGHT, name)
            x += width + 2 * _GAP
        return y + letter + _GAP / 2

    def _draw_band(self, painter: QPainter, own: list[Point]) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.data_color(own[0].dot.color, 48))
        for run in self._runs(own):
            ends = [(self._x_of(each), each.dot.figure) for each in run if each.dot.figure]
            if len(ends) == 1:
                ends = [(ends[0][0] + side * 1.5 * self._radius, ends[0][1]) for side in (-1, 1)]
            edge = [(x, each.high) for x, each in ends] + [(x, each.low) for x, each in ends[::-1]]
            painter.drawPolygon(QPolygonF([QPointF(x, self._y(value)) for x, value in edge]))

    def _draw_line(self, painter: QPainter, own: list[Point]) -> None:
        color, places = theme.data_color(own[0].dot.color), self._places
        for point in own:
            figure = point.dot.figure if self._has_height(point.dot) else None
            y = self._y(figure.estimate) if figure else self._lanes[point.line]
            places[point] = QPointF(self._x_of(point), y)
        painter.setPen(QPen(color, min(2, self._radius)))
        for run in self._runs(own):
            # Qt takes far longer over one jagged line than over its pieces.
            painter.drawLines([QLineF(places[a], places[b]) for a, b in pairwise(run)])
        painter.setPen(QPen(color, 1))
        for point in own:
            painter.setBrush(color if point.dot.is_measured else QColor(theme.colors().surface))
            painter.drawEllipse(places[point], self._radius, self._radius)

    def _runs(self, own: list[Point]) -> Iterator[list[Point]]:
        """Yield the stretches of measured periods. A line must not cross one that nobody has measured."""
        run: list[Point] = []
        for point in (each for each in own if each.dot.is_measured and each.dot.figure):
            if run and self._periods[run[-1].period][1] != self._periods[point.period][0]:
                yield run
                run = []
            run.append(point)
        yield from [run] * bool(run)

    def _has_height(self, dot: Dot) -> bool:
        return dot.figure is not None and (dot.is_measured or self._plots_guesses)

    def _width_of(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + 1

    def _x_of(self, point: Point) -> float:
        return self._middle(point.period) + self._shifts[point.line]

    def _middle(self, period: str) -> float:
        return self._x(sum(self._periods[period]) / 2)

    def _x(self, time: float) -> float:
        first, last = self._times
        return self._plot.left() + (time - first) / (last - first) * self._plot.width()

    def _y(self, value: float) -> float:
        return self._plot.bottom() - self.axis.share(value) * self._plot.height()
