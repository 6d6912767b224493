"""Beside the table: what is more common in the selected or found rows than in the others."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QStackedWidget, QTableWidget, QTableWidgetItem, QWidget

from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope, column_title
from grayzone.gui.widgets.parts import column, menu_button, named, panel, row
from grayzone.gui.widgets.tables import style_figures_table
from grayzone.gui.widgets.text import excerpt, one_line, plain_caption, plain_label, plain_tooltip
from grayzone.project.queries import Queries
from grayzone.project.selections import Selections
from grayzone.subsets.subset import Subset

if TYPE_CHECKING:
    from grayzone.subsets.contrast import Contrast, Finding


_TOO_FEW = "There are too few rows on one side to compare."
_NO_OTHERS = "These are the very rows to compare with. Select or search for others."
_NOTHING = "Nothing stands out: no column’s value and no phrase is clearly more common in these rows."


class ContrastPanel(QWidget):
    entered = Signal()  # What to compare with has been typed, and the keyboard may go elsewhere.

    def __init__(self, session: Session, scope: Scope) -> None:
        super().__init__()
        self._session, self._scope = session, scope
        # The pause lets the map and the reader show the new selection first.
        self._task = session.new_task(pause=100)
        self._asked: tuple[bytes, bytes] | None = None
        self._against: str | Subset = ""
        self.against = named(QLineEdit(clearButtonEnabled=True), "Rows to compare with")
        self.against.editingFinished.connect(self._take_typed)
        self.against.textChanged.connect(lambda text: None if text else self._take_typed())
        self.against.returnPressed.connect(self.entered)
        self.choices = named(menu_button(""), "Choose the rows to compare with")
        self.choices.menu().aboutToShow.connect(self._list_choices)
        self.message = plain_label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table = QTableWidget(0, 3)
        tips = {
            "More common here": "What sets the selected or found rows apart",
            "In": "The share of these rows that have it",
            "Out": "The share of the rows that they are compared with",
        }
        style_figures_table(self.table, "More common here", tips)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._pages = QStackedWidget()
        self._pages.addWidget(panel(column(self.message, margin=8), "card"))
        self._pages.addWidget(self.table)
        against = row(plain_label("Compared with", "muted"), (self.against, 1), self.choices, spacing=4)
        self.setLayout(column(against, (self._pages, 1), spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        # Under a filter by label, each label changes the rows. Comparing waits for a pause in labeling.
        self._pause = QTimer(self, singleShot=True, interval=1500)
        scope.changed.connect(self._pause.start)
        self._pause.timeout.connect(lambda: self._refresh(clear=False))
        for signal in (scope.chosen, session.blind_changed):
            signal.connect(self._refresh)
        session.question_changed.connect(partial(self.compare_with, ""))
        self.hide()

    def compare_with(self, against: str | Subset) -> None:
        """Compare with the rows of a query or a subset from now on, or with "", with the usual ones."""
        self._against, self._asked = against, None
        self.against.blockSignals(True)
        self.against.setText(against if isinstance(against, str) else "")
        self.against.blockSignals(False)
        self._refresh()

    def shut(self) -> None:
        self._pause.stop()

    def _take_typed(self) -> None:
        typed = self.against.text().strip()
        if typed != (self._against if isinstance(self._against, str) else ""):
            self.compare_with(typed)

    def _list_choices(self) -> None:
        queries, chosen = Queries.of(self._session.project), self._scope.in_use
        choices: list[tuple[str, str | Subset]] = [
            ("The rest of the search, or rows with like columns", ""),
            ("All other rows", Subset(np.ones_like(chosen))),
            ("Keep these rows, to compare the next with", Subset(chosen)),
            *((f"Saved: {name}", queries.saved_term(name)) for name in queries.saved()),
        ]
        self.choices.menu().clear()
        for caption, against in choices:
            self.choices.menu().addAction(plain_caption(caption), partial(self.compare_with, against))

    def _refresh(self, *, clear: bool = True) -> None:
        chosen, shown = self._scope.in_use, self._scope.shown
        is_wanted = not self._session.blind and bool(chosen.any()) and not chosen.all()
        asked = (chosen.tobytes(), shown.tobytes()) if is_wanted else None
        self.setVisible(is_wanted)
        if asked == self._asked:
            return
        if clear or self._asked is None:
            self._say("Comparing these rows with the others…")
        self._asked = asked
        self._task.drop()
        if asked is not None:
            compare = Selections.of(self._session.project).contrast
            work = partial(compare, chosen, shown, self._scope.in_force, self._against)
            self._task.run(work, self._show, lambda error: self._say(excerpt(str(error), 200)))

    def _say(self, message: str) -> None:
        self.message.setText(message)
        self._pages.setCurrentIndex(0)

    def _show(self, found: "Contrast") -> None:
        self.against.setPlaceholderText(one_line(found.against))
        self.against.setToolTip(
            plain_tooltip(f"Compared with {found.against}. Type a search to choose others.")
        )
        if not found.findings:
            few = _TOO_FEW if found.outside else _NO_OTHERS
            self._say(few if found.is_too_small else _NOTHING)
            return
        for place, title in enumerate([f"In {found.inside:,}", f"Out {found.outside:,}"], 1):
            if header := self.table.horizontalHeaderItem(place):
                header.setText(title)
        self.table.setRowCount(len(found.findings))
        for at, finding in enumerate(found.findings):
            texts, tip = finding_cells(finding, found), _tip(finding, found)
            for place, text in enumerate(texts):
                item = QTableWidgetItem(one_line(text))
                item.setToolTip(plain_tooltip(tip))
                self.table.setItem(at, place, item)
        self.table.scrollToTop()
        self._pages.setCurrentWidget(self.table)


def finding_cells(finding: "Finding", found: "Contrast") -> list[str]:
    """Return a finding in words, and its share of each side."""
    name = finding.text if finding.column is None else f"{column_title(finding.column)}: {finding.text}"
    about = "~" if found.sampled and finding.column is None else ""
    return [name, about + _percent(finding.inside), about + _percent(finding.outside)]


def _tip(finding: "Finding", found: "Contrast") -> str:
    name, inside, outside = finding_cells(finding, found)
    tip = f"{name}\n{inside} of these {found.inside:,} rows, and {outside} of {found.outside:,} others."
    if (sampled := found.sampled) and finding.column is None:
        tip += f"\nCounted in {sampled[0]:,} and {sampled[1]:,} of them, drawn at random."
    return tip


def _percent(share: float) -> str:
    """Write a share as a percentage, keeping 0% and 100% for none and all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
