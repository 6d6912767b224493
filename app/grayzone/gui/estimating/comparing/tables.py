"""The tables of differences, and that of the prompts' moves."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QLineF, QPointF, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from grayzone.gui.widgets import theme
from grayzone.gui.widgets.tables import (
    Index,
    fill_table,
    fit_lines,
    style_figures_table,
    style_table,
    text_item,
)
from grayzone.gui.widgets.text import one_line, plain_tooltip

if TYPE_CHECKING:
    from grayzone.estimating.comparing.changes import Change
    from grayzone.estimating.comparing.moves import Moves

_PLOT_WIDTH = 90
_LEAST_REACH = 0.05


class FiguresTable(QTableWidget):
    """A table whose lines are chosen by a click or Enter. With `most_lines`, its height fits its lines."""

    chosen = Signal(int, int)

    def __init__(self, name: str, most_lines: int | None = None) -> None:
        super().__init__()
        self._most_lines = most_lines
        style_table(self, name)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_lines)
        for signal in (self.cellClicked, self.cellActivated):
            signal.connect(self.chosen)

    def show_lines(self, titles: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
        self.setColumnCount(len(titles))
        style_figures_table(self, self.accessibleName(), {})
        for at, title in enumerate(titles):
            self.setHorizontalHeaderItem(at, text_item(title, 18 if at else 60))
        fill_table(self, lines, 100)
        self._fit_lines()

    def cell(self, line: int, at: int) -> QTableWidgetItem:
        item = self.item(line, at)
        assert item is not None
        return item

    def _fit_lines(self) -> None:
        if self._most_lines:
            scrolls = self.horizontalScrollBar().maximum() > 0
            fit_lines(self, min(self.rowCount(), self._most_lines), scrolls=scrolls)


class ChangesTable(FiguresTable):
    """Lines that end in a difference, in words and drawn against 0. A clear one is bold."""

    def __init__(self, name: str, most_lines: int | None = None) -> None:
        super().__init__(name, most_lines)
        self._plot = _IntervalPlot(self)

    def show_changes(
        self,
        titles: Sequence[str],
        lines: Sequence[Sequence[str]],
        changes: Sequence["Change | None"],
        *,
        in_points: bool,
    ) -> None:
        """Show lines whose last cell is a difference in words. `changes` has those that can be drawn."""
        self._plot.changes = changes
        self.show_lines(
            [*titles, "Points" if in_points else "Difference", ""], [[*cells, ""] for cells in lines]
        )
        last, bold = self.columnCount() - 1, self.font()
        bold.setBold(True)
        for line, change in enumerate(changes):
            if change and change.is_clear:
                self.cell(line, last - 1).setFont(bold)
        self.setItemDelegateForColumn(last, self._plot)
        self.horizontalHeader().setSectionResizeMode(last, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(last, _PLOT_WIDTH)


class MovesTable(FiguresTable):
    """A table of moves, with the first side's classes down the side and the second's across."""

    def __init__(self, most_lines: int) -> None:
        self._counts: Iterable[Iterable[int]] = ()
        super().__init__("How the prompts moved between classes", most_lines)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._color_counts()

    def show_moves(self, moves: "Moves", first: str, second: str) -> None:
        self._counts = ()
        self.show_lines([f"{one_line(first, 16)} ↓  {one_line(second, 16)} →", *moves.names], moves.lines)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectItems)
        header = self.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        for line, name in enumerate(moves.names):
            self.cell(line, 0).setToolTip(plain_tooltip(f"List all that are {name} for {first}"))
        self._counts = moves.counts
        self._color_counts()

    def _color_counts(self) -> None:
        for line, counts in enumerate(self._counts):
            self.cell(line, line + 1).setForeground(QColor(theme.colors().muted))
            for at, count in enumerate(counts):
                if count and at != line:
                    self.cell(line, at + 1).setForeground(QColor(theme.colors().accent))


class _IntervalPlot(QStyledItemDelegate):
    changes: Sequence["Change | None"] = ()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        change, colors = self.changes[index.row()], theme.colors()
        if change is None:
            return
        # Each is drawn as a share of its figure's range, so that a mean and rates can stand together.
        ends = (
            (max(-x.difference.low, x.difference.high) if x.corrected else abs(x.difference.estimate))
            / x.unit.span
            for x in filter(None, self.changes)
        )
        box = option.rect.toRectF()
        middle, scale = box.center(), (box.width() / 2 - 6) / max(_LEAST_REACH, *ends) / change.unit.span
        figure = change.difference
        low, at, high = (middle.x() + scale * each for each in (figure.low, figure.estimate, figure.high))
        ink = QColor(colors.accent if change.is_clear else colors.muted)
        painter.save()
        painter.setPen(QColor(colors.faint))
        painter.drawLine(QLineF(middle.x(), box.top(), middle.x(), box.bottom()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(ink, 1.5))
        if change.corrected:
            painter.drawLine(QLineF(low, middle.y(), high, middle.y()))
            painter.setBrush(ink)
        painter.drawEllipse(QPointF(at, middle.y()), 3, 3)
        painter.restore()
