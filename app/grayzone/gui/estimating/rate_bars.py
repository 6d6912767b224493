"""Each group's class rates, as bars with their intervals."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from grayzone.gui.widgets import theme
from grayzone.gui.widgets.text import one_line
from grayzone.stats.intervals import Estimate
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.summary import Summary

_MOST_GROUPS = 200


@dataclass(frozen=True)
class _Line:
    """A group's heading, or with a `rate`, one class's bar."""

    name: str
    figures: str
    rate: Estimate | None = None
    color: str = ""


class RateBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[_Line] = []
        self._corrected = self._has_intervals = False
        self.setAccessibleName("Rates")

    def show_rates(self, summary: "Summary") -> None:
        self._corrected, self.lines = summary.estimator.corrected, []
        self._has_intervals = summary.estimator.has_intervals
        groups = [("All responses", summary.overall_rates, summary.accuracy)]
        for group, rates in [] if summary.by is None else summary.rates.groupby("group", sort=False):
            if len(groups) <= _MOST_GROUPS:
                groups.append((str(group) or "(empty)", rates, summary.accuracies.get(str(group))))
        for name, rates, accuracy in groups:
            right = f" · accuracy {accuracy:.0%}" if accuracy and self._has_intervals else ""
            self.lines.append(_Line(name, counted(rates.n.iloc[0], "response") + right))
            figures = rates[["rate", "low", "high"]].to_numpy().tolist()
            for each, figure in zip(summary.estimator.row_labels.answers.classes, figures, strict=True):
                rate = Estimate(*figure)
                plain = f"{rate.estimate:.1%}" if self._corrected else f"{rate.estimate:.1%} uncorrected"
                words = f"{rate:.1%}" if self._has_intervals else plain
                self.lines.append(_Line(each.name, words, rate, each.color))
        if len(groups) > _MOST_GROUPS:
            self.lines.append(_Line(f"The first {_MOST_GROUPS} groups are shown. The report has all.", ""))
        self.setAccessibleDescription("; ".join(f"{line.name} {line.figures}" for line in self.lines[:60]))
        self.setMinimumHeight(sum(map(self._height, self.lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = 0
        with QPainter(self) as painter:
            for line in self.lines:
                box = QRectF(0, top, self.width() - 6, self._height(line))
                if box.intersects(QRectF(event.rect())):
                    (self._draw_bar if line.rate else self._draw_heading)(painter, box, line)
                top += self._height(line)

    def _height(self, line: _Line) -> int:
        return self.fontMetrics().height() + (2 if line.rate else 12)

    def _write(self, painter: QPainter, box: QRectF, text: str, color: str, align: Qt.AlignmentFlag) -> None:
        shown = painter.fontMetrics().elidedText(
            one_line(text), Qt.TextElideMode.ElideMiddle, int(box.width())
        )
        painter.setPen(QColor(color))
        painter.drawText(box.adjusted(0, 0, 0, -1), align | Qt.AlignmentFlag.AlignBottom, shown)

    def _draw_heading(self, painter: QPainter, box: QRectF, line: _Line) -> None:
        self._write(painter, box, line.figures, theme.colors().muted, Qt.AlignmentFlag.AlignRight)
        room = box.adjusted(0, 0, -self.fontMetrics().horizontalAdvance(line.figures) - 12, 0)
        bold = self.font()
        bold.setBold(True)
        painter.setFont(bold)
        self._write(painter, room, line.name, theme.colors().text, Qt.AlignmentFlag.AlignLeft)
        painter.setFont(self.font())

    def _draw_bar(self, painter: QPainter, box: QRectF, line: _Line) -> None:
        assert line.rate is not None
        colors, letter = theme.colors(), self.fontMetrics().horizontalAdvance("0")
        name = QRectF(box.topLeft(), box.size()).adjusted(0, 0, 18 * letter - box.width(), 0)
        self._write(painter, name, line.name, colors.muted, Qt.AlignmentFlag.AlignLeft)
        self._write(painter, box, line.figures, colors.text, Qt.AlignmentFlag.AlignRight)
        track = box.adjusted(19 * letter, 3, -23 * letter, -3)
        painter.fillRect(track, QColor(colors.window))
        bar = track.adjusted(0, 0, (line.rate.estimate - 1) * track.width(), 0)
        painter.fillRect(bar, theme.data_color(line.color, 255 if self._corrected else 130))
        if self._has_intervals:
            low, high = (track.left() + end * track.width() for end in (line.rate.low, line.rate.high))
            middle = track.center().y()
            painter.setPen(QPen(QColor(colors.text), 1.5))
            painter.drawLine(QLineF(low, middle, high, middle))
            for end in (low, high):
                painter.drawLine(QLineF(end, middle - 3, end, middle + 3))
