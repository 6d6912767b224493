"""The table under the map, which lists the selection or else all that is shown."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from grayzone.arrays import Ints
from grayzone.gui import facets, theme
from grayzone.gui.navigator import Navigator
from grayzone.gui.scope import Scope, column_title
from grayzone.gui.session import Session
from grayzone.gui.text import one_line, plain_tooltip
from grayzone.gui.widgets import style_table, swatch
from grayzone.sources.numbers import as_numbers

_Index = QModelIndex | QPersistentModelIndex
_WIDTHS = {"Row": 50, "Label": 125, "Status": 82, "Sure": 52, "Response": 340, "Prompt": 240}
_ROW, _LABEL, _STATUS, _SURE, _RESPONSE, _PROMPT = range(len(_WIDTHS))
_ROOT = QModelIndex()


class RowsModel(QAbstractTableModel):
    def __init__(self, session: Session, scope: Scope) -> None:
        super().__init__(session)
        self._session = session
        self._scope = scope
        self._first_score = len(_WIDTHS) + len(session.responses.other_columns)
        self._titles = [*_WIDTHS, *session.responses.other_columns, *scope.graders]
        self._sorted_by = _ROW, Qt.SortOrder.AscendingOrder
        self._ranks: dict[int, Ints] = {}
        self.rows = scope.rows
        scope.scores_changed.connect(self._list_graders)

    def refresh(self) -> None:
        column, order = self._sorted_by
        rows = self._scope.rows
        rows = rows[np.argsort(self._sort_keys(column)[rows], kind="stable")]
        rows = rows[::-1] if order == Qt.SortOrder.DescendingOrder else rows
        if len(rows) == len(self.rows):
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self._titles) - 1))
        else:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorted_by = max(column, _ROW), order
        self.refresh()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole and self._first_score <= section < len(self._titles):
            return plain_tooltip(self._titles[section])
        wanted = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return one_line(column_title(self._titles[section]), 40) if wanted else None

    def data(self, index: _Index, role: int = 0) -> Any:
        row, column = int(self.rows[index.row()]), index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return one_line(self._text(row, column))
        if role == Qt.ItemDataRole.ToolTipRole and column >= _RESPONSE:
            return plain_tooltip(self._text(row, column))
        if role == Qt.ItemDataRole.DecorationRole and column == _LABEL:
            facet = self._scope.facet(facets.LABEL)
            color = theme.data_color(facet.colors[facet.codes[row]])
            return swatch(color, filled=bool(self._session.outcome.given[row]))
        if role == Qt.ItemDataRole.ForegroundRole and column in (_ROW, _STATUS, _SURE):
            return QColor(theme.colors().muted)
        return None

    def _list_graders(self) -> None:
        if self._titles[self._first_score :] != list(self._scope.graders):
            # Only these columns are replaced, so that the others keep their widths.
            if len(self._titles) > self._first_score:
                self.beginRemoveColumns(_ROOT, self._first_score, len(self._titles) - 1)
                del self._titles[self._first_score :]
                self.endRemoveColumns()
            if self._scope.graders:
                self.beginInsertColumns(
                    _ROOT, self._first_score, self._first_score + len(self._scope.graders) - 1
                )
                self._titles += self._scope.graders
                self.endInsertColumns()
            if self._sorted_by[0] >= self._first_score:
                self._sorted_by = _ROW, Qt.SortOrder.AscendingOrder

    def _text(self, row: int, column: int) -> str:
        outcome = self._session.outcome
        if column == _ROW:
            return str(row)
        if column in (_LABEL, _STATUS):
            facet = self._scope.facet(self._titles[column])
            return str(facet.names[facet.codes[row]])
        if column == _SURE:
            return (
                f"{outcome.confidence[row]:.0%}"
                if outcome.labels[row] >= 0 and not outcome.given[row]
                else ""
            )
        if column >= self._first_score:
            score = self._scope.scores(self._titles[column])[row]
            return "" if np.isnan(score) else f"{score:.4g}"
        response = self._session.responses[row]
        if column in (_RESPONSE, _PROMPT):
            return response.text if column == _RESPONSE else response.prompt
        return response.cells.get(
            self._titles[column], response.file if column == self._first_score - 1 else ""
        )

    def _sort_keys(self, column: int) -> Any:
        responses = self._session.responses
        if column == _ROW:
            return np.arange(len(responses))
        if column in (_LABEL, _STATUS):
            return self._scope.facet(self._titles[column]).codes
        if column == _SURE:
            return self._session.outcome.confidence
        if column >= self._first_score:
            return np.nan_to_num(self._scope.scores(self._titles[column]), nan=-np.inf)
        if column not in self._ranks:
            cells = [self._text(row, column)[:200].casefold() for row in range(len(responses))]
            numbers = as_numbers(cells)
            keys = np.array(cells, dtype=object) if numbers is None else numbers
            self._ranks[column] = np.unique(keys, return_inverse=True)[1]
        return self._ranks[column]


class RowsTable(QTableView):
    def __init__(self, session: Session, scope: Scope, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._following = False
        self.rows_model = RowsModel(session, scope)
        style_table(self, "Responses")
        self.setModel(self.rows_model)
        self.sortByColumn(_ROW, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.setAutoScroll(False)
        for column, width in enumerate(_WIDTHS.values()):
            self.setColumnWidth(column, width * self.fontMetrics().height() // 15)
        self.setColumnHidden(_PROMPT, not any(f.prompt_column for f in session.responses.files.values()))
        self.selectionModel().selectionChanged.connect(self._read_selected)
        self.clicked.connect(self._read_selected)
        self.horizontalHeader().sortIndicatorChanged.connect(lambda *_: self._mark_current())
        navigator.moved.connect(lambda: self._mark_current(scroll=True))

    def refresh(self) -> None:
        listed = len(self.rows_model.rows)
        self.rows_model.refresh()
        self._mark_current(scroll=listed != len(self.rows_model.rows))

    def _mark_current(self, *, scroll: bool = False) -> None:
        self._following = True
        self.clearSelection()
        for place in np.flatnonzero(self.rows_model.rows == self._navigator.row).tolist():
            self.selectRow(place)
            if scroll:
                self.scrollTo(self.rows_model.index(place, max(0, self.columnAt(1))))
        self._following = False

    def _read_selected(self) -> None:
        if not self._following:
            for index in self.selectionModel().selectedRows():
                self._navigator.go_to(int(self.rows_model.rows[index.row()]))
