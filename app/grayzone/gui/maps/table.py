"""The table under the map, which lists the selection or else all that is shown."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from grayzone.arrays import Ints
from grayzone.gui.labeling.choices import label_icon
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.maps.ranks import text_ranks
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope, column_title
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.direction import directed
from grayzone.gui.widgets.tables import Index, style_table
from grayzone.gui.widgets.text import one_line, plain_tooltip
from grayzone.project.grader_views import GraderViews
from grayzone.project.notes import NoteCalls
from grayzone.project.queries import Queries
from grayzone.store.kinds import Tags
from grayzone.store.response import Response
from grayzone.store.turns import is_split_by_turn
from grayzone.strings import counted, is_right_to_left
from grayzone.subsets import facets

_WIDTHS = {"Row": 50, "Label": 125, "Status": 82, "Sure": 52, "Response": 340, "Prompt": 240}
_ROW, _LABEL, _STATUS, _SURE, _RESPONSE, _PROMPT = range(len(_WIDTHS))
# Only where rows are whole runs. They follow those above in the model, and are shown before the response.
_RUN_WIDTHS = {"First request": 265, "Turns and latest tools": 265}
_REQUEST, _TOOLS = range(len(_WIDTHS), len(_WIDTHS) + len(_RUN_WIDTHS))
# Only where rows are pairs, which are never listed as runs.
_PAIR_WIDTHS, _RIVAL = {"Response": 220, "Response B": 220}, len(_WIDTHS)
_ROOT = QModelIndex()


class RowsModel(QAbstractTableModel):
    refreshed = Signal(bool)  # With whether the number of rows changed.

    def __init__(self, session: Session, scope: Scope) -> None:
        super().__init__(session)
        self._session = session
        self._scope = scope
        responses = session.responses
        self.of_runs = responses.has_turns and not (
            responses.has_pairs or is_split_by_turn(responses.columns)
        )
        self.of_pairs = responses.has_pairs
        self.widths = _WIDTHS | (_RUN_WIDTHS if self.of_runs else _PAIR_WIDTHS if self.of_pairs else {})
        self.widths = self.widths | {"Notes": 220}
        self.notes_column = len(self.widths) - 1
        self.notes: dict[int, str] = {}
        self._notes_task = session.new_task()
        self._first_score = len(self.widths) + len(responses.other_columns)
        self._titles = [*self.widths, *responses.other_columns, *scope.graders]
        if isinstance(session.answers.kind, Tags):
            self.widths["Label"] = 200
        self._titles[_RESPONSE] += " A" * self.of_pairs
        self._sorted_by = _ROW, Qt.SortOrder.AscendingOrder
        self._ranks: dict[int, Callable[[], Ints]] = {}
        self._task = session.new_task(linear=True)
        self._response: Callable[[int], Response] = lru_cache(maxsize=200)(session.responses.__getitem__)
        self._opinion = lru_cache(maxsize=1000)(self._read_opinion)
        self.rows = scope.rows
        scope.scores_changed.connect(self._list_graders)
        for signal in (session.notes_changed, session.scores_changed):
            signal.connect(self._read_notes)
        self._read_notes()

    def refresh(self) -> None:
        column, order = self._sorted_by
        selection, shown, is_ranked = self._scope.selection, self._scope.shown, self._scope.is_ranked
        sort_keys = None if column == _ROW else self._sort_keys(column)

        def arrange() -> Ints:
            rows = selection if len(selection) else np.flatnonzero(shown)
            if sort_keys is not None:
                rows = rows[np.argsort(sort_keys()[rows], kind="stable")]
            elif len(selection) and not is_ranked:
                rows = np.sort(rows)
            return rows[::-1] if order == Qt.SortOrder.DescendingOrder else rows

        self._task.run(arrange, self._list_rows)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorted_by = max(column, _ROW), order
        self.refresh()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole and self._first_score <= section < len(self._titles):
            return plain_tooltip(self._titles[section])
        wanted = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return one_line(column_title(self._titles[section]), 40) if wanted else None

    def data(self, index: Index, role: int = 0) -> Any:
        row, column = int(self.rows[index.row()]), index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return self.cell(index.row(), column)
        if role == Qt.ItemDataRole.ToolTipRole and (column == _LABEL or column >= _RESPONSE):
            return plain_tooltip(directed(self._text(row, column)[:1000]))
        return None

    def cell(self, place: int, column: int) -> str:
        return one_line(self._text(int(self.rows[place]), column))

    def icon(self, place: int) -> QIcon:
        return label_icon(self._session.row_labels, int(self.rows[place]))

    def _list_rows(self, rows: Ints) -> None:
        resized = len(rows) != len(self.rows)
        if resized:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        else:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self._titles) - 1))
        self.refreshed.emit(resized)

    def _read_notes(self) -> None:
        calls = NoteCalls.of(self._session.project)

        def read() -> dict[int, str]:
            own: dict[int, list[str]] = {}
            for note in calls.all():
                own.setdefault(note.row, []).append(
                    note.text if note.by_person else f"{note.author}: {note.text}"
                )
            return {row: "\n".join(texts) for row, texts in own.items()}

        def take(notes: dict[int, str]) -> None:
            if notes != self.notes:
                self.notes = notes
                self.refresh()

        self._notes_task.run(read, take)

    def _read_opinion(self, name: str, row: int) -> str:
        """Return one row's opinion. Reading all of a grader's at once would stall the painting."""
        score = GraderViews.of(self._session.project).latest(self._scope.graders[name], row)
        said = score.verdict or ("" if score.value is None else f"{score.value:.4g}")
        return f"{said} (in {score.parts} parts)" if score.parts else said

    def _list_graders(self) -> None:
        self._opinion.cache_clear()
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
        row_labels = self._session.row_labels
        if column == _ROW:
            return str(row)
        if column == _LABEL:
            return ", ".join(name for name, _ in facets.labels_of(row_labels, row))
        if column == _STATUS:
            if isinstance(row_labels.answers.kind, Tags) and row_labels.answers.partly_read[row]:
                return "partly read"
            return self._scope.facet(facets.STATUS).name_of(row)
        if column == _SURE:
            if row_labels.prediction is None or row_labels.given[row] or row_labels.prediction.best[row] < 0:
                return ""
            if isinstance(row_labels.answers.kind, Tags):
                return f"{row_labels.prediction.confidence[row]:.0%}"
            return f"{row_labels.prediction.probabilities[row].max():.0%}"
        if column >= self._first_score:
            return self._opinion(self._titles[column], row)
        if column == self.notes_column:
            return self.notes.get(row, "")
        response = self._response(row)
        if column in (_RESPONSE, _PROMPT):
            return response.text if column == _RESPONSE else response.prompt
        if self.of_pairs and column == _RIVAL:
            return response.rival or ""
        if self.of_runs and column == _REQUEST:
            return response.first_request
        if self.of_runs and column == _TOOLS:
            return " · ".join(filter(None, [counted(len(response.turns), "turn"), response.tools_called]))
        return response.cells.get(
            self._titles[column], response.file if column == self._first_score - 1 else ""
        )

    def _sort_keys(self, column: int) -> Callable[[], Any]:
        """Return a function that gives each row's key, and may be called on another thread."""
        responses, row_labels, title = self._session.responses, self._session.row_labels, self._titles[column]
        if column in (_LABEL, _STATUS):
            facet = self._scope.facet_maker(title)
            return lambda: facet().for_drawing().codes
        if column == _SURE:
            return lambda: row_labels.confidence
        if column == self.notes_column:
            return partial(_ranks_of_notes, self.notes, len(responses))
        if column >= self._first_score:
            opinion = self._scope.opinion_maker(title)
            return lambda: (
                text_ranks([*opinion().words, ""])[opinion().verdicts]
                if opinion().words
                else np.nan_to_num(opinion().scores, nan=-np.inf)
            )

        def ranks() -> Ints:
            if column == _RESPONSE:
                return text_ranks(responses.texts)[responses.point_of_row]
            if self.of_pairs and column == _RIVAL:
                return text_ranks(responses.rivals)
            if self.of_runs and column == _REQUEST:
                return text_ranks(response.first_request for response in responses)
            if self.of_runs and column == _TOOLS:
                return np.array([len(each.turns) for each in responses])
            if column == _PROMPT:
                return text_ranks(responses.prompts)
            read = Queries.of(self._session.project).column(title)
            is_prose = read.kind == "text" and not read.reading.has_codes
            return text_ranks(read.texts)[read.text_of_row] if is_prose else read.groups[0]

        return self._ranks.setdefault(column, cache(ranks))


def _ranks_of_notes(notes: dict[int, str], count: int) -> Ints:
    """Return each row's rank by its notes. Rows without one come last."""
    ranks = np.full(count, count)
    ranks[list(notes)] = text_ranks(list(notes.values()))
    return ranks


class _Cells(QStyledItemDelegate):
    """Fills in a cell's style with one call.

    Left alone, Qt calls into Python seven times a cell, and each call waits for any busy thread.
    """

    def __init__(self, model: RowsModel) -> None:
        super().__init__(model)
        self._model = model

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        place, column = index.row(), index.column()
        option.text = self._model.cell(place, column)
        option.features |= QStyleOptionViewItem.ViewItemFeature.HasDisplay
        if column == _LABEL:
            option.icon = self._model.icon(place)
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
        elif column in (_ROW, _STATUS, _SURE):
            option.palette.setColor(QPalette.ColorRole.Text, QColor(theme.colors().muted))
        elif is_right_to_left(option.text):
            option.direction = Qt.LayoutDirection.RightToLeft


class RowsTable(QTableView):
    def __init__(self, session: Session, scope: Scope, navigator: Navigator) -> None:
        super().__init__()
        self._session, self._navigator = session, navigator
        self._following = False
        self.rows_model = RowsModel(session, scope)
        style_table(self, "Responses")
        self.setModel(self.rows_model)
        self.setItemDelegate(_Cells(self.rows_model))
        self.sortByColumn(_ROW, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.setAutoScroll(False)
        for column, width in enumerate(self.rows_model.widths.values()):
            self.setColumnWidth(column, width * self.fontMetrics().height() // 15)
        if self.rows_model.of_runs:
            for column in (_TOOLS, _REQUEST):
                self.horizontalHeader().moveSection(self.horizontalHeader().visualIndex(column), _RESPONSE)
        if self.rows_model.of_pairs:
            self.horizontalHeader().moveSection(_RIVAL, _PROMPT)
        self.horizontalHeader().moveSection(self.rows_model.notes_column, _RESPONSE)
        self._hide_if_blind()
        self.rows_model.refreshed.connect(lambda _: self._hide_if_blind())
        self.setColumnHidden(_PROMPT, not any(f.prompt_column for f in session.responses.files.values()))
        self.selectionModel().selectionChanged.connect(self._read_selected)
        self.clicked.connect(self._read_selected)
        self.rows_model.refreshed.connect(lambda resized: self._mark_current(scroll=resized))
        for signal in (navigator.moved, session.blind_changed):
            signal.connect(lambda: self._mark_current(scroll=True))
        scope.scores_changed.connect(self._hide_if_blind)

    def _hide_if_blind(self) -> None:
        """An audit hides the rows' numbers, every other column, and the order that sorting by one gives."""
        blind, own = self._session.blind, self.rows_model.notes_column
        for column in (_ROW, *range(own, self.rows_model.columnCount())):
            self.setColumnHidden(column, blind or (column == own and not self.rows_model.notes))
        if blind and self.horizontalHeader().sortIndicatorSection() >= own:
            self.sortByColumn(_ROW, Qt.SortOrder.AscendingOrder)

    def _mark_current(self, *, scroll: bool = False) -> None:
        self._following = True
        self.clearSelection()
        # Files are imported one after another, so a row's place may tell which LLM answered.
        places = np.flatnonzero(self.rows_model.rows == self._navigator.row).tolist()
        worklist = self._navigator.worklist  # Its first row is shown before the session is blind.
        for place in () if self._session.blind or (worklist and worklist.blind) else places:
            self.selectRow(place)
            if scroll:
                self.scrollTo(self.rows_model.index(place, max(0, self.columnAt(1))))
        self._following = False

    def _read_selected(self) -> None:
        if not self._following:
            for index in self.selectionModel().selectedRows():
                self._navigator.go_to(int(self.rows_model.rows[index.row()]))
