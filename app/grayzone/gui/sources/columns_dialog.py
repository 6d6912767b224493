"""Joining a table's columns to the open project, with a preview of how many rows match."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QListWidget, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.name_box import fill_box
from grayzone.gui.widgets.parts import STRETCH, button, column, named, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.project.columns import ColumnCalls
from grayzone.sources.joining import Joined
from grayzone.sources.table import Table
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.gui.session import Session

_MOST_KEYS = 3


class ColumnsDialog(Dialog):
    joined = Signal(str)  # With what to tell the user.

    def __init__(self, parent: QWidget, session: "Session", path: Path) -> None:
        super().__init__(parent, "Add columns")
        self.setMinimumWidth(620)
        self._session, self.task = session, session.new_task()
        self._table: Table | None = None
        self._offered: list[str] = []
        self._is_storing = False
        grid = QGridLayout()
        self.keys: list[tuple[QComboBox, QComboBox]] = []
        for at in range(_MOST_KEYS):
            ours, theirs = (named(QComboBox(), f"Id {at + 1} in the {x}") for x in ("project", "table"))
            cells = (
                plain_label("and" if at else "Match the project's"),
                ours,
                plain_label("to the table's"),
                theirs,
            )
            for place, cell in enumerate(cells):
                grid.addWidget(cell, at, place)
                grid.setColumnStretch(place, place % 2)
            ours.activated.connect(partial(self._follow, ours, theirs))
            theirs.activated.connect(self._preview)
            self.keys.append((ours, theirs))
        self.where = named(QLineEdit(placeholderText="All, or those that a query finds"), "Rows")
        self.where.textChanged.connect(self._preview)
        self.taken = named(QListWidget(), "Columns to take")
        self.graders = named(QListWidget(), "Columns to use as graders")
        lists = []
        for each in (self.taken, self.graders):
            each.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
            each.setFixedHeight(130)
            lists.append(column(plain_label(each.accessibleName()), each))
        self.taken.itemSelectionChanged.connect(self._preview)
        self.outcome = plain_label("Reading…", wrap=True)
        self.outcome.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.overwrite = QCheckBox()
        self.overwrite.hide()
        self.add = button("Add columns", self._store, "primary")
        self.add.setDefault(True)
        self.add.setEnabled(False)
        self.overwrite.toggled.connect(self.add.setEnabled)
        buttons = row(self.overwrite, STRETCH, button("Cancel", self.reject), self.add)
        heading, among = plain_label(one_line(path.name, 60), "heading"), row(plain_label("Rows"), self.where)
        self.setLayout(
            column(heading, grid, among, row(*lists), self.outcome, buttons, spacing=10, margin=16)
        )
        self.finished.connect(self.task.abandon)
        self.finished.connect(self.deleteLater)
        self.task.run(partial(ColumnCalls.of(session.project).offer_to_join, path), self._fill, self._refuse)

    def reject(self) -> None:
        if not self._is_storing:
            super().reject()

    def _fill(self, offer: tuple[Table, dict[str, str], list[str]]) -> None:
        table, keys, self._offered = offer
        names = [*self._session.responses.all_columns, "gz_row", *keys], table.columns
        chosen = [*keys.items(), *[("", "")] * _MOST_KEYS]
        for boxes, usual in zip(self.keys, chosen, strict=False):
            for box, own, name in zip(boxes, names, usual, strict=True):
                fill_box(box, {each: one_line(each, 30) for each in ["", *own]}, name)
        self.taken.addItems([one_line(name, 40) for name in table.columns])
        self.taken.selectAll()
        self.graders.addItems([one_line(name, 40) for name in self._offered])
        self._table = table
        self._preview()

    def _follow(self, ours: QComboBox, theirs: QComboBox, _: int) -> None:
        if (at := theirs.findData(ours.currentData())) >= 0:
            theirs.setCurrentIndex(at)
        self._preview()

    def _request(self, *, preview: bool) -> "partial[Joined]":
        """Return the call that the choices stand for. It touches no widget."""
        assert self._table is not None
        project, table, query = self._session.project, self._table, self.where.text().strip()
        on = {a.currentData(): b.currentData() for a, b in self.keys if a.currentData() and b.currentData()}
        taken = [table.columns[x.row()] for x in self.taken.selectedIndexes()]
        graders = [self._offered[x.row()] for x in self.graders.selectedIndexes()]

        def join(overwrite: bool) -> Joined:
            if not on or not taken:
                raise GrayzoneError("Choose a column to take." if on else "Choose the columns to match by.")
            rows = project.find(query) if query else None
            return project.add_columns(
                table, on, columns=taken, rows=rows, graders=graders, overwrite=overwrite, preview=preview
            )

        return partial(join, self.overwrite.isChecked())

    def _preview(self) -> None:
        self.overwrite.setChecked(False)
        self.overwrite.hide()
        self.add.setEnabled(False)
        if self._table is not None:
            self.task.drop()
            self.task.run(self._request(preview=True), self._show, self._refuse)

    def _show(self, joined: Joined) -> None:
        self.outcome.setText(str(joined))
        self.overwrite.setText(f"Overwrite {counted(joined.overwritten, 'value')}")
        self.overwrite.setVisible(bool(joined.overwritten))
        self.add.setEnabled(not joined.overwritten)

    def _refuse(self, error: GrayzoneError) -> None:
        self.outcome.setText(str(error))

    def _store(self) -> None:
        self._is_storing = True
        try:
            joined = self._session.work_out(self._request(preview=False))
        except GrayzoneError as error:
            self._refuse(error)
            return
        finally:
            self._is_storing = False
        self.accept()
        self.joined.emit(str(joined))
