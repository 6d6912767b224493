"""The rows of a search or a selection, listed beside the reader to step through."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from grayzone.arrays import Ints
from grayzone.gui.labeling.gist import known_by
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.maps.table import RowsModel
from grayzone.gui.session import Session
from grayzone.gui.widgets.tables import Index, RowLines, style_table
from grayzone.gui.widgets.text import one_line


class _Cells(QStyledItemDelegate):
    """Fills in a line with one call into Python, where Qt would make seven."""

    def __init__(self, lines: RowLines[Ints], listed: RowsModel) -> None:
        super().__init__(lines)
        self._lines, self._listed = lines, listed

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        features = QStyleOptionViewItem.ViewItemFeature
        option.text, option.icon = self._lines.line(index.row()), self._listed.icon(index.row())
        option.features |= features.HasDisplay | features.HasDecoration


class RowList(QTableView):
    """The rows of the map's table, in its order. It is a table, since a list lays out every line."""

    def __init__(self, session: Session, navigator: Navigator, listed: RowsModel) -> None:
        super().__init__()
        self._navigator, self._listed = navigator, listed
        self.lines = RowLines(
            session, listed.rows[:0], lambda row: one_line(known_by(session.responses[row]), 120)
        )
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
        """Return the row that is `step` places from the current one, or None beyond the list."""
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
