"""A chart of dots and intervals, for any figure: a line for each group, or a grid of groups."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from grayzone.estimating.units import win_rate_cell
from grayzone.gui.estimating.dots import Axis, Dot, telling_parts
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.tables import Index, style_table, text_item
from grayzone.gui.widgets.text import one_line

_PLOT_COLUMN = 1
_PADDING = 6
# Letters of a name that fit beside the chart, and above a column of the grid.
_LONGEST_BESIDE, _LONGEST_ABOVE = 40, 18
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_CENTER = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class DotChart(QTableWidget):
    """The chart. It is a table, which gives it scrolling, the arrow keys and a screen reader's support."""

    chosen = Signal(Dot)

    def __init__(self) -> None:
        super().__init__()
        self.axis: Axis | None = None
        self.is_grid = self.is_matrix = False
        self._dots: dict[tuple[int, int], Dot] = {}
        self.setHorizontalHeader(_Header(self, Qt.Orientation.Horizontal))
        self.setVerticalHeader(_Header(self, Qt.Orientation.Vertical))
        self.setItemDelegate(_Painter(self))
        style_table(self, "Rates")
        self.horizontalHeader().setStretchLastSection(False)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        self.setStyleSheet("QTableCornerButton::section { background: transparent; border: none; }")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.cellClicked.connect(self._choose)
        self.currentCellChanged.connect(lambda *_: self.viewport().update())

    def dot_at(self, line: int, at: int) -> Dot | None:
        return self._dots.get((line, at))

    def show_lines(self, title: str, figure: str, dots: Sequence[Dot], axis: Axis) -> None:
        """Show a line for each dot, in the order given."""
        titles = [title, "", f"{figure} (95% interval)", "Rank"][: 4 if any(dot.ranks for dot in dots) else 3]
        self._reset(len(dots), len(titles), axis, is_grid=False)
        self.setHorizontalHeaderLabels(list(map(one_line, titles)))
        names = telling_parts([dot.name for dot in dots], _LONGEST_BESIDE)
        for line, dot in enumerate(dots):
            texts = names[line], "", dot.words(axis.unit), dot.rank_words
            for at, text in enumerate(texts[: len(titles)]):
                self._put(line, at, text, dot)
        self._fit()

    def show_grid(
        self, down: Sequence[str], across: Sequence[str], cells: dict[tuple[int, int], Dot], axis: Axis
    ) -> None:
        """Show a dot in each cell. The keys of `cells` are places in `down` and `across`."""
        self._reset(len(down), len(across), axis, is_grid=True)
        # The names are in the headers, which stay in sight while the cells scroll.
        for at, item in enumerate(_titles(across, _LONGEST_ABOVE)):
            self.setHorizontalHeaderItem(at, item)
        for line, item in enumerate(_titles(down, _LONGEST_BESIDE)):
            self.setVerticalHeaderItem(line, item)
        for (line, at), dot in sorted(cells.items()):
            self._put(line, at, dot.words(axis.unit, brief=True), dot)
        self._fit()

    def show_matrix(self, names: Sequence[str], cells: dict[tuple[int, int], Dot], axis: Axis) -> None:
        """Show a grid of percentages between each two names, small enough for twenty of them."""
        self._reset(len(names), len(names), axis, is_grid=True)
        self.is_matrix = True
        for at, (name, item) in enumerate(zip(names, _titles(names, _LONGEST_BESIDE), strict=True)):
            item.setText(f"{at + 1}. {item.text()}")
            self.setVerticalHeaderItem(at, item)
            self.setHorizontalHeaderItem(at, text_item(str(at + 1), tip=name))
        for (line, at), dot in sorted(cells.items()):
            text = win_rate_cell(dot.figure, dot.is_measured) if dot.figure else "·"
            self._put(line, at, text, dot)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _choose(self, line: int, at: int) -> None:
        if dot := self.dot_at(line, at):
            self.chosen.emit(dot)

    def _reset(self, lines: int, columns: int, axis: Axis, *, is_grid: bool) -> None:
        self.axis, self.is_grid, self._dots = axis, is_grid, {}
        self.is_matrix = False
        self.clear()
        self.setRowCount(lines)
        self.setColumnCount(columns)
        self.verticalHeader().setVisible(is_grid)

    def _put(self, line: int, at: int, text: str, dot: Dot) -> None:
        assert self.axis is not None
        said = dot.description(self.axis.unit)
        item = text_item(text, tip=said)
        item.setData(Qt.ItemDataRole.AccessibleTextRole, said)
        self.setItem(line, at, item)
        self._dots[line, at] = dot

    def _fit(self) -> None:
        """Give the names at most a third of the width, and the plots what the words leave."""
        if not self._dots:
            return
        letter, lines, count = self.fontMetrics().height(), range(self.rowCount()), self.columnCount()
        if self.is_grid:
            names = min(self._width_of(map(self.verticalHeaderItem, lines)), self.width() // 4)
            self.verticalHeader().setFixedWidth(names)
            least = self.fontMetrics().horizontalAdvance("100% (100% to 100%)") + 3 * _PADDING
            widths, height = [max(least, self.viewport().width() // count)] * count, 2 * letter + _PADDING
            if self.is_matrix:
                least = self.fontMetrics().horizontalAdvance("100") + 2 * _PADDING
                widths = [max(least, (self.width() - names - 4 * _PADDING) // count)] * count
                height = min(max(self.viewport().height() // count, letter), height)
        else:
            room = self.viewport().size()
            names, _, *words = (
                self._width_of([self.horizontalHeaderItem(at), *(self.item(line, at) for line in lines)])
                for at in range(count)
            )
            names = min(names, room.width() // 3)
            widths = [names, max(8 * letter, room.width() - names - sum(words)), *words]
            height = min(max(room.height() // len(lines), letter), 5 * letter)
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width)
        self.verticalHeader().setDefaultSectionSize(height)

    def _width_of(self, items: Iterable[QTableWidgetItem | None]) -> int:
        return max(self.fontMetrics().horizontalAdvance(each.text()) for each in items if each) + 3 * _PADDING


def _titles(names: Sequence[str], longest: int) -> list[QTableWidgetItem]:
    return [
        text_item(short, tip=name) for name, short in zip(names, telling_parts(names, longest), strict=True)
    ]


class _Header(QHeaderView):
    """The titles, with the axis over the plots."""

    def __init__(self, chart: DotChart, orientation: Qt.Orientation) -> None:
        super().__init__(orientation, chart)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)
        self._chart = chart

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        chart, box, colors = self._chart, QRectF(rect), theme.colors()
        painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 1), QColor(colors.line))
        if index != _PLOT_COLUMN or chart.is_grid or chart.axis is None:
            title = str(self.model().headerData(index, self.orientation()))
            is_number = chart.is_matrix and self.orientation() == Qt.Orientation.Horizontal
            ink = colors.text if chart.is_grid else colors.muted
            _write(painter, _padded(box), title, ink, _CENTER if is_number else _LEFT)
            return
        painter.setPen(QColor(colors.muted))
        for tick, words in chart.axis.ticks:
            around = QRectF(_x(_track(box), chart.axis, tick) - 40, box.top(), 80, box.height())
            painter.drawText(around, Qt.AlignmentFlag.AlignCenter, words)


class _Painter(QStyledItemDelegate):
    def __init__(self, chart: DotChart) -> None:
        super().__init__(chart)
        self._chart = chart

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        chart, box, colors = self._chart, QRectF(option.rect), theme.colors()
        dot, axis, text = chart.dot_at(index.row(), index.column()), chart.axis, index.data() or ""
        assert axis is not None
        is_current = chart.hasFocus() and index.row() == chart.currentRow()
        is_current &= not chart.is_grid or index.column() == chart.currentColumn()
        ink = colors.muted if dot and not dot.is_measured else colors.text
        painter.save()
        if is_current and not chart.is_grid:
            painter.fillRect(box, QColor(colors.tint))
        if dot and chart.is_matrix:
            if dot.figure and dot.is_measured and not dot.figure.low <= 0.5 <= dot.figure.high:
                strength = round(40 + 160 * abs(dot.figure.estimate - 0.5))
                painter.fillRect(box.adjusted(1, 1, 0, 0), theme.data_color(dot.color, strength))
            _write(painter, box, text, ink, _CENTER)
        elif dot and chart.is_grid:
            _draw_cell(painter, box.adjusted(1, 1, -1, -1), dot, axis, text, ink)
        elif dot and index.column() == _PLOT_COLUMN:
            for tick, _ in axis.ticks:
                at = round(_x(_track(box), axis, tick))
                painter.fillRect(QRectF(at, box.top(), 1, box.height()), theme.data_color(colors.faint, 70))
            _draw_dot(painter, _track(box), dot, axis, 4.5)
        else:
            _write(painter, _padded(box), text, ink)
        if is_current and chart.is_grid:
            painter.setPen(QPen(QColor(colors.accent), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(1, 1, -1, -1))
        painter.restore()


def _draw_cell(painter: QPainter, box: QRectF, dot: Dot, axis: Axis, text: str, ink: str) -> None:
    """Draw a cell of the grid: its figure, and under that its dot and its ranks."""
    if dot.figure and dot.is_measured:
        painter.fillRect(box, theme.data_color(dot.color, round(8 + 56 * axis.share(dot.figure.estimate))))
    half, inner = box.height() / 2, _padded(box)
    upper, lower = inner.adjusted(0, 1, 0, -half), inner.adjusted(0, half, 0, -1)
    _write(painter, upper, text, ink)
    _write(painter, lower, dot.rank_words, theme.colors().muted, _RIGHT)
    track = lower.adjusted(3, 0, -painter.fontMetrics().horizontalAdvance("00 to 00") - _PADDING, 0)
    if dot.figure:
        line = QRectF(track.left(), track.center().y() - 0.5, track.width(), 1)
        painter.fillRect(line, QColor(theme.colors().faint))
    _draw_dot(painter, track, dot, axis, 3)


def _draw_dot(painter: QPainter, track: QRectF, dot: Dot, axis: Axis, radius: float) -> None:
    """Draw a measured figure as a full dot on its interval, and a guess as a gray ring."""
    if dot.figure is None:
        return
    colors, middle = theme.colors(), track.center().y()
    color = theme.data_color(dot.color) if dot.is_measured else QColor(colors.muted)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if dot.is_measured:
        painter.setPen(QPen(color, 2))
        low, high = (_x(track, axis, end) for end in (dot.figure.low, dot.figure.high))
        painter.drawLine(QLineF(low, middle, high, middle))
    painter.setPen(QPen(color, 1.2))
    painter.setBrush(color if dot.is_measured else QColor(colors.surface))
    painter.drawEllipse(QPointF(_x(track, axis, dot.figure.estimate), middle), radius, radius)


def _write(painter: QPainter, box: QRectF, text: str, ink: str, align: Qt.AlignmentFlag = _LEFT) -> None:
    painter.setPen(QColor(ink))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    painter.drawText(box, align, shown)


def _padded(box: QRectF) -> QRectF:
    return box.adjusted(_PADDING, 0, -_PADDING, 0)


def _track(box: QRectF) -> QRectF:
    """Return the part of a plot's cell that the axis spans, with room for the labels at its ends."""
    return box.adjusted(20, 0, -24, 0)


def _x(track: QRectF, axis: Axis, value: float) -> float:
    return track.left() + axis.share(value) * track.width()
