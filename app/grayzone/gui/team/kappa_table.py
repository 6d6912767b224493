"""Kappa for each two labelers, or on a scale ordinal alpha, with the graders below them."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from grayzone.gui.widgets.tables import fit_lines, style_table, text_item
from grayzone.team.agreement import FEWEST_ROWS, Agreement

if TYPE_CHECKING:
    from grayzone.team.overview import Overview

_MOST_LINES = 6
_MOST_STRETCHED = 4
_LEADING = 2


class KappaTable(QTableWidget):
    """A table with a column for each labeler, so that a grader's figure stands under the colleagues'."""

    def __init__(self) -> None:
        super().__init__()
        style_table(self, "Agreement of labelers and graders with each labeler")
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setStretchLastSection(False)

    def show_team(self, team: "Overview") -> None:
        paired = {x.first for x in team.pairs} | {x.second for x in team.pairs if not x.is_grader}
        people = [name for name in team.labelers if name in paired]
        graders = dict.fromkeys(pair.second for pair in team.pairs if pair.is_grader)
        # Of a crowd, those who are in no pair would push the graders out of sight.
        lines = [
            *((name, False) for name in people),
            *((name, True) for name in graders),
            *((name, False) for name in team.labelers if name not in paired),
        ]
        pairs = {(x.second, x.is_grader, x.first): x for x in team.pairs}
        pairs |= {(x.first, False, x.second): x for x in team.pairs if not x.is_grader}
        self.clear()
        self.setRowCount(len(lines))
        self.setColumnCount(_LEADING + len(people))
        figure = "Ordinal alpha of" if team.is_ordinal else "Kappa of"
        for at, title in enumerate([figure if people else "Labeler", "Labels", *people]):
            self.setHorizontalHeaderItem(at, text_item(title, 24))
        for line, (name, is_grader) in enumerate(lines):
            self.setItem(line, 0, text_item(name, 40))
            count = "grader" if is_grader else f"{team.labelers[name]:,}"
            self.setItem(line, 1, text_item(count, tip="", muted=is_grader))
            for at, person in enumerate(people, _LEADING):
                if pair := pairs.get((name, is_grader, person)):
                    self.setItem(line, at, _kappa_item(pair))
        self._fit(scrolls=len(people) > _MOST_STRETCHED)

    def _fit(self, *, scrolls: bool) -> None:
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        header.setSectionResizeMode(modes.ResizeToContents if scrolls else modes.Stretch)
        header.setSectionResizeMode(1, modes.ResizeToContents)
        if not scrolls:
            header.setSectionResizeMode(0, modes.Fixed)
            names = min(self.sizeHintForColumn(0) + 8, 16 * self.fontMetrics().averageCharWidth())
            self.setColumnWidth(0, max(names, header.sectionSizeFromContents(0).width()))
        fit_lines(self, min(self.rowCount(), _MOST_LINES), scrolls=scrolls)


def _kappa_item(pair: Agreement) -> QTableWidgetItem:
    figure = pair.beyond_chance
    text, is_thin = f"{figure.estimate:.2f}" if figure else "–", pair.rows < FEWEST_ROWS
    # Between two people, neither is the truth.
    rates = [
        f"{name}: true positive rate {own.tpr:.0%}, true negative rate {own.tnr:.0%}"
        for name, own in (pair.rates.items() if pair.is_grader and not pair.is_ordinal else ())
        if own.tpr and own.tnr
    ]
    return text_item(text + "*" * is_thin, tip="\n".join([str(pair), *rates]), muted=is_thin)
