"""The table of themes and the table of notes."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView

from grayzone.gui.widgets.tables import Index, style_table
from grayzone.gui.widgets.text import one_line, plain_tooltip

_ROOT = QModelIndex()
_OWN_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Lines(QAbstractTableModel):
    """Lines of text that are made as they come into view. The first cell may have a box to tick."""

    ticked = Signal(int)

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self._titles, self._count = titles, 0
        self._line: Callable[[int], Sequence[str]] = lambda _: ()
        self.is_ticked: Callable[[int], bool | None] = lambda _: None

    def show(self, count: int, line: Callable[[int], Sequence[str]]) -> None:
        self.beginResetModel()
        self._count, self._line = count, line
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self._titles[section] if wanted else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return one_line(self._line(index.row())[index.column()])
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(self._line(index.row())[index.column()])
        if role == Qt.ItemDataRole.CheckStateRole and index.column() == 0:
            states = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked, None: None}
            return states[self.is_ticked(index.row())]
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.ticked.emit(index.row())
        self.dataChanged.emit(index, index)
        return True


class LinesTable(QTableView):
    """Shows `lines`. While it has the focus, the arrows and its `keys` are its own and not the reader's."""

    def __init__(self, name: str, widths: dict[str, int]) -> None:
        """Make an empty table. `widths` has each column's title, and its width in heights of a line."""
        super().__init__()
        self.keys: dict[int, Callable[[], object]] = {}
        self.lines = Lines(list(widths))
        style_table(self, name)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setModel(self.lines)
        for at, width in enumerate(widths.values()):
            self.setColumnWidth(at, width * self.fontMetrics().height())

    @property
    def chosen(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({at for span in spans for at in range(span.top(), span.bottom() + 1)})

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (*_OWN_KEYS, *getattr(self, "keys", ())):
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() in self.keys:
                if not event.isAutoRepeat():
                    self.keys[event.key()]()
                return True
        return super().event(event)
