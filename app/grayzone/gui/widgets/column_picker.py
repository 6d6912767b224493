"""Choosing one of the input columns, or none."""

from grayzone.gui.subsets.scope import column_title
from grayzone.gui.widgets.name_box import NameBox
from grayzone.store.responses import Responses


class ColumnPicker(NameBox):
    def __init__(self, responses: Responses, none: str, chosen: str | None = None) -> None:
        super().__init__("Column")
        self.add_name(none)
        for name in responses.other_columns:
            self.add_name(column_title(name), name)
        self.setCurrentIndex(max(0, self.findData(chosen)))

    @property
    def column(self) -> str | None:
        chosen = self.currentData()
        return None if chosen is None else str(chosen)
