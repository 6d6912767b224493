"""Choosing one of the input columns, or none."""

from PySide6.QtWidgets import QComboBox

from grayzone.gui.subsets.scope import column_title
from grayzone.gui.widgets.text import one_line
from grayzone.store.responses import Responses


class ColumnPicker(QComboBox):
    def __init__(self, responses: Responses, none: str, chosen: str | None = None) -> None:
        super().__init__()
        self.setAccessibleName("Column")
        self.addItem(none, None)
        for name in responses.other_columns:
            self.addItem(one_line(column_title(name), 40), name)
        self.setCurrentIndex(max(0, self.findData(chosen)))

    @property
    def column(self) -> str | None:
        chosen = self.currentData()
        return None if chosen is None else str(chosen)
