"""Where two sides differ: by another column, and in their wording."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from grayzone.gui.estimating.comparing.tables import ChangesTable, FiguresTable
from grayzone.gui.subsets.scope import column_title
from grayzone.gui.widgets.name_box import fill_box, narrow_box
from grayzone.gui.widgets.parts import button, column, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.comparing.comparison import Comparison

_MOST_PHRASES_IN_SIGHT = 4


class WherePanel(QWidget):
    """Shows where the sides differ. `across` is the column that the user chose, if they did."""

    changed = Signal()
    rows_chosen = Signal(object, str)  # Rows to read, and what they have in common.
    audit_asked = Signal(object, object)  # A subset, and the columns to spread the audit over.

    def __init__(self) -> None:
        super().__init__()
        self.across: str | None = None
        self._comparison: Comparison | None = None
        self.kind, self.column = narrow_box("Class", 14), narrow_box("Column to look across", 12)
        self.parts = ChangesTable("The difference within each value")
        self.phrases = FiguresTable("Phrases that one uses more", _MOST_PHRASES_IN_SIGHT)
        self.parts_note, self.phrases_note = (plain_label(role="muted", wrap=True) for _ in range(2))
        self.thin_note, self.read_more = plain_label(wrap=True), button("Read them…", self._ask_for_audit)
        self.kind.activated.connect(lambda _: self._show_parts())
        self.column.activated.connect(lambda _: self._take_column())
        self.parts.chosen.connect(self._choose_part)
        self.phrases.chosen.connect(self._choose_phrase)
        heading = row(
            plain_label("Difference in", "muted"),
            (self.kind, 1),
            plain_label("by", "muted"),
            (self.column, 1),
        )
        thin = row((self.thin_note, 1), self.read_more)
        self.setLayout(
            column(heading, (self.parts, 1), thin, self.parts_note, self.phrases, self.phrases_note)
        )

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
        others = (name for name in [*columns, *shown] if name != comparison.sides.column)
        fill_box(self.column, {name: one_line(column_title(name), 40) for name in others})
        self.column.setCurrentIndex(self.column.findData(shown[0]) if shown else -1)
        self._show_parts()
        phrases = comparison.phrases or []
        lines = [[each.title, *(f"{share:.1%}" for share in each.shares)] for each in phrases]
        self.phrases.show_lines(["Phrases that one uses more", *comparison.sides.names], lines)
        bold = self.font()
        bold.setBold(True)
        for line, each in enumerate(phrases):
            self.phrases.cell(line, 1 + each.commoner_side).setFont(bold)
        self.phrases.setVisible(bool(lines))
        self.phrases_note.setText(comparison.phrases_note + " Click a line to read them." * bool(lines))

    def show_kind(self, index: int) -> None:
        self.kind.setCurrentIndex(index)
        self._show_parts()

    def _choose_part(self, line: int, _at: int) -> None:
        if self._comparison and (breakdown := self._comparison.breakdown):
            part = breakdown.ranked(self.kind.currentIndex())[line]
            self.rows_chosen.emit(part.rows, f"{column_title(breakdown.column)} “{part.value}”")

    def _choose_phrase(self, line: int, _at: int) -> None:
        if self._comparison and (phrases := self._comparison.phrases):
            self.rows_chosen.emit(phrases[line].rows, phrases[line].title)

    def _ask_for_audit(self) -> None:
        if self._comparison and (breakdown := self._comparison.breakdown):
            columns = self._comparison.sides.column, breakdown.column
            self.audit_asked.emit(breakdown.thin_rows(self.kind.currentIndex()), columns)

    def _take_column(self) -> None:
        self.across = self.column.currentData()
        self.changed.emit()

    def _show_parts(self) -> None:
        breakdown, kind = self._comparison.breakdown if self._comparison else None, self.kind.currentIndex()
        parts = breakdown.ranked(kind) if breakdown else []
        self.parts.show_changes(
            [column_title(breakdown.column), f"{breakdown.subset.noun.title()}s"] if breakdown else ["", ""],
            [[part.value, part.sizes_in_words, part.figures[kind].words] for part in parts],
            [part.figures[kind].change for part in parts],
            in_points=not self._comparison or bool(self._comparison.lines[kind].change.unit.points),
        )
        thin = len(breakdown.thin_parts(kind)) if breakdown else 0
        self.thin_note.setText(f"Too few rows were read to measure {counted(thin, 'value')}.")
        for each in (self.thin_note, self.read_more):
            each.setVisible(bool(thin))
        missing = (
            "Choose a column above." if self.column.count() else "There is no other column to look across."
        )
        self.parts_note.setText(missing if breakdown is None else str(breakdown))
        self.parts_note.setVisible(bool(self.parts_note.text()))
