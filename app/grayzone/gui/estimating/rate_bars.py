"""Each group's class rates, as bars with their intervals."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen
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
    corrected: bool = False
    has_interval: bool = False


class RateBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[_Line] = []
        self._name_width = 0
        self.setAccessibleName("Rates")

    def show_rates(self, summary: "Summary", *, with_guesses: bool = True) -> None:
        overall = replace(summary.overall, name="The subset" if summary.subset else "All responses")
        groups, self.lines = summary.groups, []
        for group in [overall, *groups[:_MOST_GROUPS]]:
            # That of all rows has its own card.
            is_shown = group is not overall and summary.basis.is_audited
            right = f" · label accuracy {group.accuracy:.0%}" if group.accuracy and is_shown else ""
            self.lines.append(_Line(group.name, counted(group.size, "response") + right))
            for rate in group.rates:
                if not (group.corrected or with_guesses):
                    self.lines.append(_Line(rate.label, "not measured", Estimate(0, 0, 1), rate.color))
                    continue
                # A decimal would make a guess look like a measurement.
                words = group.words(rate) if group.corrected else f"{rate.figure.estimate:.0%}? uncorrected"
                self.lines.append(
                    _Line(rate.label, words, rate.figure, rate.color, group.corrected, group.has_intervals)
                )
        if len(groups) > _MOST_GROUPS:
            self.lines.append(_Line(f"The first {_MOST_GROUPS} groups are shown. The report has all.", ""))
        self._name_width = 8 + max(self.fontMetrics().horizontalAdvance(each.label) for each in overall.rates)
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
        name = box.adjusted(0, 0, min(self._name_width, box.width() / 3) - box.width(), 0)
        self._write(painter, name, line.name, colors.muted, Qt.AlignmentFlag.AlignLeft)
        ink = colors.text if line.corrected else colors.muted
        self._write(painter, box, line.figures, ink, Qt.AlignmentFlag.AlignRight)
        track = box.adjusted(name.width() + letter, 3, -23 * letter, -3)
        painter.fillRect(track, QColor(colors.window))
        bar = track.adjusted(0, 0, (line.rate.estimate - 1) * track.width(), 0)
        fill = Qt.BrushStyle.SolidPattern if line.corrected else Qt.BrushStyle.BDiagPattern
        painter.fillRect(bar, theme.data_color(line.color, 40))
        painter.fillRect(bar, QBrush(theme.data_color(line.color), fill))
        if line.has_interval:
            low, high = (track.left() + end * track.width() for end in (line.rate.low, line.rate.high))
            middle = track.center().y()
            painter.setPen(QPen(QColor(colors.text), 1.5))
            painter.drawLine(QLineF(low, middle, high, middle))
            for end in (low, high):
                painter.drawLine(QLineF(end, middle - 3, end, middle + 3))
