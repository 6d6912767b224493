"""AUROC for each grader and each value of a column."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from grayzone.grading.auroc.results import GraderResult
from grayzone.grading.auroc.table import AurocTable
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.parts import column, row
from grayzone.gui.widgets.tables import style_table, text_item
from grayzone.gui.widgets.text import ElidedLabel, plain_label
from grayzone.store.responses import Responses


class Matrix(QWidget):
    def __init__(self, responses: Responses) -> None:
        super().__init__()
        self.grouping = ColumnPicker(responses, "(no column)", "model")
        self.grouping.setMaximumWidth(170)
        self.note = ElidedLabel(role="muted")
        self.table = QTableWidget()
        style_table(self.table, "AUROC by group")
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.horizontalHeader().setMaximumSectionSize(240)
        self.table.horizontalHeader().setStretchLastSection(False)
        heading = row(plain_label("By", "muted"), self.grouping, (self.note, 1))
        self.setLayout(column(heading, (self.table, 1), margin=6))

    def show_aurocs(self, aurocs: AurocTable) -> None:
        # With the groups that also grade first, and graders in their order, self-grading is the diagonal.
        own = {cell.group for cell in aurocs.by_group if cell.grades_itself}
        groups = sorted(aurocs.groups, key=lambda name: name not in own)
        lines = [sorted(line, key=lambda cell: cell.group not in own) for line in aurocs.cells if line]
        lines.sort(key=lambda line: [*(cell.grades_itself for cell in line), True].index(True))
        self.table.setRowCount(len(lines))
        self.table.setColumnCount(len(aurocs.groups) + 1)
        for at, title in enumerate(["Grader", *groups]):
            self.table.setHorizontalHeaderItem(
                at, text_item(title.rpartition("/")[2] or title, 24, tip=title)
            )
        for at, line in enumerate(lines):
            for place, item in enumerate([text_item(line[0].scored.name), *map(self._item, line)]):
                self.table.setItem(at, place, item)
        self.table.resizeColumnsToContents()
        notes = ["Point at a cell for its interval." if lines else "Choose a column to split the AUROC by."]
        if own:
            notes.insert(0, "Own: an LLM grading its own replies.")
        if aurocs.groups_left_out:
            notes.insert(0, f"{aurocs.groups_left_out:,} smaller groups are left out.")
        self.note.setText(" ".join(notes))

    def _item(self, cell: GraderResult) -> QTableWidgetItem:
        own = cell.grades_itself
        item = QTableWidgetItem(
            (f"{cell.auroc.estimate:.3f}" if cell.auroc else "–") + (" own" if own else "")
        )
        figure = f"{cell.auroc:.3f}" if cell.auroc else "One class only" if len(cell.rows) else "No scores"
        item.setToolTip(f"{figure}\n{len(cell.rows):,} scored, {cell.missing:,} missing")
        if own:
            font = self.font()
            font.setBold(True)
            item.setFont(font)
            item.setBackground(QColor(theme.colors().tint))
        return item
