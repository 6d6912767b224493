"""Where two sides differ: by another column, and on the map."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from grayzone.gui.estimating.comparing.controls import picker
from grayzone.gui.estimating.comparing.tables import ChangesTable, FiguresTable
from grayzone.gui.subsets.scope import column_title
from grayzone.gui.widgets.parts import column, row
from grayzone.gui.widgets.text import one_line, plain_label

if TYPE_CHECKING:
    from grayzone.estimating.comparing.breakdown import Lean
    from grayzone.estimating.comparing.comparison import Comparison

_MOST_REGIONS_IN_SIGHT = 4


class WherePanel(QWidget):
    """Shows where the sides differ. `across` is the column that the user chose, if they did."""

    changed = Signal()
    region_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.across: str | None = None
        self._comparison: Comparison | None = None
        self.kind, self.column = picker("Class", 14), picker("Column to look across", 12)
        self.parts = ChangesTable("The difference within each value")
        self.parts.setSelectionMode(ChangesTable.SelectionMode.NoSelection)
        self.regions = FiguresTable("Regions of the map that one fills more", _MOST_REGIONS_IN_SIGHT)
        self.parts_note, self.regions_note = (plain_label(role="muted", wrap=True) for _ in range(2))
        self.kind.activated.connect(lambda _: self._show_parts())
        self.column.activated.connect(lambda _: self._take_column())
        self.regions.chosen.connect(lambda line, _: self.region_chosen.emit(self._leans[line]))
        heading = row(
            plain_label("Difference in", "muted"),
            (self.kind, 1),
            plain_label("by", "muted"),
            (self.column, 1),
        )
        self.setLayout(column(heading, (self.parts, 1), self.parts_note, self.regions, self.regions_note))

    def show_comparison(self, comparison: "Comparison", columns: list[str]) -> None:
        labels, chosen = [line.change.label for line in comparison.lines], self.kind.currentData()
        is_same = self._comparison is not None and self._comparison.sides == comparison.sides
        self._comparison = comparison
        self.kind.clear()
        for label in labels:
            self.kind.addItem(one_line(label, 60), label)
        self.kind.setCurrentIndex(
            labels.index(chosen) if is_same and chosen in labels else comparison.largest
        )
        shown = [comparison.breakdown.column] if comparison.breakdown else []
        self.column.clear()
        for name in dict.fromkeys([*columns, *shown]):
            if name != comparison.sides.column:
                self.column.addItem(one_line(column_title(name), 40), name)
        self.column.setCurrentIndex(self.column.findData(shown[0]) if shown else -1)
        self._show_parts()
        lines = [[each.title(), *(f"{share:.1%}" for share in each.shares)] for each in self._leans]
        self.regions.show_lines(["Regions that one fills more", *comparison.sides.names], lines)
        bold = self.font()
        bold.setBold(True)
        for line, each in enumerate(self._leans):
            self.regions.cell(line, 1 + each.fuller).setFont(bold)
        self.regions.setVisible(bool(lines))
        self.regions_note.setText(comparison.regions_note + " A click shows it." * bool(lines))

    def show_kind(self, index: int) -> None:
        self.kind.setCurrentIndex(index)
        self._show_parts()

    @property
    def _leans(self) -> list["Lean"]:
        return (self._comparison.regions if self._comparison else None) or []

    def _take_column(self) -> None:
        self.across = self.column.currentData()
        self.changed.emit()

    def _show_parts(self) -> None:
        breakdown, kind = self._comparison.breakdown if self._comparison else None, self.kind.currentIndex()
        parts = breakdown.ranked(kind) if breakdown else []
        self.parts.show_changes(
            [column_title(breakdown.column) if breakdown else "", "Responses"],
            [[part.value, "{:,} and {:,}".format(*part.sizes)] for part in parts],
            [part.changes[kind] for part in parts],
        )
        missing = (
            "Choose a column above." if self.column.count() else "There is no other column to look across."
        )
        self.parts_note.setText(missing if breakdown is None else str(breakdown))
