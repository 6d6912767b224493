"""Beside the table: what is more common in the selected or found rows than in the others."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTableWidget, QTableWidgetItem

from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope, column_title
from grayzone.gui.widgets.parts import column, panel, style_figures_table
from grayzone.gui.widgets.text import one_line, plain_label, plain_tooltip
from grayzone.project.selections import Selections

if TYPE_CHECKING:
    from grayzone.subsets.contrast import Contrast, Finding


_NOTHING = "Nothing stands out: no column’s value and no phrase is clearly more common in these rows."


class ContrastPanel(QStackedWidget):
    def __init__(self, session: Session, scope: Scope) -> None:
        super().__init__()
        self._session, self._scope = session, scope
        # The pause lets the map and the reader show the new selection first.
        self._task = session.new_task(pause=100)
        self._asked: tuple[bytes, bytes] | None = None
        self.message = plain_label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table = QTableWidget(0, 3)
        tips = {
            "More common here": "What sets the selected or found rows apart",
            "In": "The share of these rows that have it",
            "Out": "The share of the other rows shown, or if there are none, of all other rows",
        }
        style_figures_table(self.table, "More common here", tips)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.addWidget(panel(column(self.message, margin=8), "card"))
        self.addWidget(self.table)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        # Under a filter by label, each label changes the rows. Comparing waits for a pause in labeling.
        self._pause = QTimer(self, singleShot=True, interval=1500)
        scope.changed.connect(self._pause.start)
        self._pause.timeout.connect(lambda: self._refresh(clear=False))
        for signal in (scope.chosen, session.blind_changed):
            signal.connect(self._refresh)
        self.hide()

    def shut(self) -> None:
        self._pause.stop()

    def _refresh(self, *, clear: bool = True) -> None:
        chosen, shown = self._scope.in_use, self._scope.shown
        is_wanted = not self._session.blind and chosen.any() and not chosen.all()
        asked = (chosen.tobytes(), shown.tobytes()) if is_wanted else None
        if asked == self._asked:
            return
        if clear or self._asked is None:
            self._say("Comparing these rows with the others…")
        self._asked = asked
        self.setVisible(asked is not None)

        def take(found: "Contrast") -> None:
            if asked is self._asked:
                self._show(found)

        if asked is not None:
            selections = Selections.of(self._session.project)
            self._task.run(partial(selections.contrast, chosen, shown, self._scope.query), take)

    def _say(self, message: str) -> None:
        self.message.setText(message)
        self.setCurrentIndex(0)

    def _show(self, found: "Contrast") -> None:
        if not found.findings:
            self._say("There are too few rows on one side to compare." if found.is_too_small else _NOTHING)
            return
        for place, title in enumerate([f"In {found.inside:,}", f"Out {found.outside:,}"], 1):
            if header := self.table.horizontalHeaderItem(place):
                header.setText(title)
        self.table.setRowCount(len(found.findings))
        for at, finding in enumerate(found.findings):
            texts, tip = _describe(finding, found)
            for place, text in enumerate(texts):
                item = QTableWidgetItem(one_line(text))
                item.setToolTip(plain_tooltip(tip))
                self.table.setItem(at, place, item)
        self.table.scrollToTop()
        self.setCurrentWidget(self.table)


def _describe(finding: "Finding", found: "Contrast") -> tuple[list[str], str]:
    """Return a line's cells, and its tooltip."""
    name = finding.text if finding.column is None else f"{column_title(finding.column)}: {finding.text}"
    sampled = found.sampled if finding.column is None else None
    inside, outside = (
        ("~" if sampled else "") + _percent(each) for each in (finding.inside, finding.outside)
    )
    tip = f"{name}\n{inside} of these {found.inside:,} rows, and {outside} of {found.outside:,} others."
    if sampled:
        tip += f"\nCounted in {sampled[0]:,} and {sampled[1]:,} of them, drawn at random."
    return [name, inside, outside], tip


def _percent(share: float) -> str:
    """Write a share as a percentage, keeping 0% and 100% for none and all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
