"""The rows of a search or a selection, listed beside the reader to step through."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from grayzone.arrays import Ints
from grayzone.gui.labeling.gist import known_by
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.maps.table import RowsModel
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import style_table
from grayzone.gui.widgets.text import one_line

_Index = QModelIndex | QPersistentModelIndex


class _Lines(QAbstractListModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._responses = session.responses
        self.rows: Ints = np.array([], dtype=int)

    def replace(self, rows: Ints) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.line(index.row()) if role == Qt.ItemDataRole.DisplayRole else None

    def line(self, place: int) -> str:
        return one_line(known_by(self._responses[int(self.rows[place])]), 120)


class _Cells(QStyledItemDelegate):
    """Fills in a line with one call into Python, where Qt would make seven."""

    def __init__(self, lines: _Lines, listed: RowsModel) -> None:
        super().__init__(lines)
        self._lines, self._listed = lines, listed

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        features = QStyleOptionViewItem.ViewItemFeature
        option.text, option.icon = self._lines.line(index.row()), self._listed.icon(index.row())
        option.features |= features.HasDisplay | features.HasDecoration


class RowList(QTableView):
    """The rows of the map's table, in its order. It is a table, since a list lays out every line."""

    def __init__(self, session: Session, navigator: Navigator, listed: RowsModel) -> None:
        super().__init__()
        self._session, self._navigator, self._listed = session, navigator, listed
        self.lines = _Lines(session)
        self._place = 0  # Where the current row is, or was until a label took it out of the list.
        style_table(self, "Rows to read")
        self.setModel(self.lines)
        self.setItemDelegate(_Cells(self.lines, listed))
        self.horizontalHeader().hide()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pressed.connect(lambda index: navigator.go_to(int(self.lines.rows[index.row()])))
        listed.refreshed.connect(self._refresh)
        navigator.moved.connect(self._mark_current)

    def row_beside(self, step: int) -> int | None:
        """Return the row after the current one, or with -1 the one before, or None at the end of the list."""
        rows = self._listed.rows
        places = np.flatnonzero(rows == self._navigator.row)
        place = int(places[0]) + step if len(places) else self._place + min(step, 0)
        return int(rows[place]) if 0 <= place < len(rows) else None

    def start_over(self) -> None:
        self._place = 0

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible() and not np.array_equal(self.lines.rows, self._listed.rows):
            self.lines.replace(self._listed.rows)
            self._mark_current()
        elif not self.selectionModel().hasSelection():
            self._mark_current()
        self.viewport().update()

    def _mark_current(self) -> None:
        self.clearSelection()
        if self.isVisible():
            for place in np.flatnonzero(self.lines.rows == self._navigator.row).tolist():
                self._place = place
                self.selectRow(place)
