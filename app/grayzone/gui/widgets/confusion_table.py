"""A confusion matrix."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from grayzone.arrays import Ints
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.tables import style_table
from grayzone.gui.widgets.text import one_line


class ConfusionTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        style_table(self, "Your classes down the side, theirs across")
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setStretchLastSection(False)

    def show_counts(self, classes: Sequence[str], counts: Ints, other: str) -> None:
        """Show `counts`, with our classes down the side and those that `other` gave across."""
        names = [one_line(name, 24) for name in classes]
        self.setRowCount(len(names))
        self.setColumnCount(len(names) + 1)
        self.setHorizontalHeaderLabels([f"you ↓  {one_line(other, 14)} →", *names])
        for ours, name in enumerate(names):
            self.setItem(ours, 0, QTableWidgetItem(name))
            for theirs, count in enumerate(counts[ours]):
                item = QTableWidgetItem(f"{count:,}")
                if ours == theirs:
                    item.setBackground(theme.data_color(theme.colors().accent, 45))
                self.setItem(ours, theirs + 1, item)
        self.setFixedHeight((min(len(names), 5) + 1) * self.verticalHeader().defaultSectionSize() + 12)
