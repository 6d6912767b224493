"""The look of every table, and the ways of filling one with text."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeAlias, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from grayzone.arrays import Ints
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.text import one_line, plain_tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex
Rows = TypeVar("Rows", list[int], Ints)


def style_table(table: QTableView, name: str) -> None:
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 6)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setStretchLastSection(True)


def style_figures_table(table: QTableWidget, name: str, tips_by_title: dict[str, str]) -> None:
    """Style a table whose first column, a name, takes the room that the figures leave."""
    style_table(table, name)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    for at, (title, tip) in enumerate(tips_by_title.items()):
        table.setHorizontalHeaderItem(at, text_item(title, tip=tip))
    header = table.horizontalHeader()
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    table.setStyleSheet("QTableView::item { padding-right: 8px; }")


def text_item(
    text: str, length: int = 200, *, tip: str | None = None, muted: bool = False
) -> QTableWidgetItem:
    """Make a cell that shows the start of a text. Its tooltip is the whole text, unless `tip` is given."""
    item = QTableWidgetItem(one_line(text, length))
    item.setToolTip(plain_tooltip(text if tip is None else tip))
    if muted:
        item.setForeground(QColor(theme.colors().muted))
    return item


def fill_table(table: QTableWidget, lines: Sequence[Iterable[str]], length: int = 200) -> None:
    table.setRowCount(len(lines))
    for line, texts in enumerate(lines):
        for at, text in enumerate(texts):
            table.setItem(line, at, text_item(text, length))


def fit_lines(table: QTableView, count: int, *, scrolls: bool = False) -> None:
    """Make a table as tall as `count` lines, with room for a bar if it `scrolls` sideways."""
    lines = count * table.verticalHeader().defaultSectionSize()
    bar = table.horizontalScrollBar().sizeHint().height() if scrolls else 0
    table.setFixedHeight(table.horizontalHeader().sizeHint().height() + lines + bar + 4)


class RowLines(QAbstractListModel, Generic[Rows]):
    """A line of text for each of `rows`, which is read only once it comes into view."""

    def __init__(self, parent: QObject, rows: Rows, text_of: Callable[[int], str]) -> None:
        super().__init__(parent)
        self._text_of = text_of
        self.rows: Rows = rows

    def replace(self, rows: Rows) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self.line(index.row()) if role == Qt.ItemDataRole.DisplayRole else None

    def line(self, place: int) -> str:
        return self._text_of(int(self.rows[place]))
