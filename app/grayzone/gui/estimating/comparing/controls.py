"""Choosing what to compare."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from grayzone.estimating.comparing.choices import Sides
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.estimating.pickers import OverPicker, TogetherButton
from grayzone.gui.session import Session
from grayzone.gui.sources.pairing import pair_up_button
from grayzone.gui.subsets.query_box import QueryBox
from grayzone.gui.subsets.scope import column_title
from grayzone.gui.widgets.name_box import fill_box, narrow_box
from grayzone.gui.widgets.parts import STRETCH, button, column, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.strings import NO_VALUE


class Controls(QWidget):
    """A column and two of its values, with the choices that the Rates tab shares."""

    changed = Signal()

    def __init__(self, session: Session, choices: RateChoices) -> None:
        super().__init__()
        self._choices = choices
        self.values: dict[str, list[str]] = {}
        self.column = narrow_box("Column to compare by", 18)
        self.first, self.second = narrow_box("Compare with", 16), narrow_box("Value to compare", 16)
        self.query = QueryBox(
            session, choices.scope, f"All {session.responses.noun}s. Search or filter for a subset"
        )
        self.over, self.together = OverPicker(session, choices), TogetherButton(session, choices)
        self.column.activated.connect(lambda _: self._take_column())
        for signal in (self.first.activated, self.second.activated):
            signal.connect(lambda _: self.changed.emit())
        self.pair_up = pair_up_button(session, choices.scope, lambda: self.sides)
        sides = row(
            *(plain_label("By", "muted"), (self.column, 1), plain_label("from", "muted"), (self.first, 3)),
            *(plain_label("to", "muted"), (self.second, 3), button("Swap", self._swap), STRETCH),
            self.pair_up,
        )
        others = row((self.query, 1), plain_label("Intervals for", "muted"), self.over, self.together)
        self.setLayout(column(sides, others, self.query.message))

    @property
    def sides(self) -> Sides | None:
        if not self.values:
            return None
        return Sides(self.column.currentData(), self.first.currentData(), self.second.currentData())

    def offer(self, values: dict[str, list[str]]) -> None:
        """List the columns. Stay on the one chosen before, if any, and compare its last two values."""
        self.values = values
        fill_box(
            self.column,
            {name: one_line(column_title(name), 40) for name in values},
            self._choices.compared_by,
        )
        if values:
            self._take_column()

    def choose(self, sides: Sides) -> None:
        values, self._choices.compared_by = self.values[sides.column], sides.column
        self.column.setCurrentIndex(list(self.values).index(sides.column))
        for box, chosen in ((self.first, sides.first), (self.second, sides.second)):
            fill_box(box, {value: one_line(value, 80) or NO_VALUE for value in values}, chosen)
        self.changed.emit()

    def _take_column(self) -> None:
        name = self.column.currentData()
        self.choose(Sides(name, *self.values[name][-2:]))

    def _swap(self) -> None:
        if sides := self.sides:
            self.choose(Sides(sides.column, sides.second, sides.first))
