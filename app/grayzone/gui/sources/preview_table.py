"""The table of a file's first rows in the import preview."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QTableWidget

from grayzone.gui.widgets.tables import style_table, text_item
from grayzone.gui.widgets.text import one_line

_ROWS = 50
_WIDTHS, _NARROW = {"response": 300, "rival": 300, "prompt": 240}, 110


class PreviewTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        style_table(self, "Preview")

    def show_rows(
        self, columns: Sequence[str], rows: Sequence[Sequence[str]], role_of: Mapping[str | None, str]
    ) -> None:
        # The chosen columns come first, so that a change shows without scrolling.
        order, rows = sorted(range(len(columns)), key=lambda at: columns[at] not in role_of), rows[:_ROWS]
        self.setColumnCount(len(order))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels([one_line(columns[at], 40) for at in order])
        for place, at in enumerate(order):
            role, is_filled = role_of.get(columns[at], ""), any(cells[at] for cells in rows)
            self.setColumnWidth(place, _WIDTHS.get(role, _NARROW) if is_filled else _NARROW)
            for number, cells in enumerate(rows):
                self.setItem(number, place, text_item(cells[at], muted=not role))
