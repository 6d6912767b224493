"""The dialog that asks which rows go to whom, and writes the hand-outs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import STRETCH, button, column, named, panel, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.project.team_views import TeamViews
from grayzone.strings import counted

DRAW_AUDIT = 2  # The dialog's result, beside accepted and rejected.
_USUAL_SAMPLE, _USUAL_OVERLAP = 100, 30
_WHAT_IT_IS = (
    "Each colleague gets a file with their rows, the rubric and the reference. It holds no labels, "
    "predictions, scores or other columns."
)


class Pool(NamedTuple):
    """Rows that could be handed out: all of them, or if it `is_sampled`, some at random."""

    title: str
    rows: list[int]
    is_sampled: bool = False


class HandOutDialog(Dialog):
    """Asks who gets which rows. It stays open until the files are `written`, so a refusal loses nothing."""

    def __init__(self, parent: QWidget, session: Session, pools: Sequence[Pool], *, can_draw: bool) -> None:
        super().__init__(parent, "Hand out")
        self._session, self._pools = session, pools
        self.written: dict[str, Path] = {}
        self.pool = named(QComboBox(), "Rows")
        self.pool.addItems([each.title for each in pools])
        self.draw = button("Draw an audit…", lambda: self.done(DRAW_AUDIT))
        self.draw.setToolTip("Only an audit’s labels correct the rates")
        most = max((len(each.rows) for each in pools if each.is_sampled), default=1)
        self.count = QSpinBox(minimum=1, maximum=most, value=_USUAL_SAMPLE, singleStep=25)
        self.people = QLineEdit(placeholderText="Names, with commas between them")
        self.lead = QLineEdit(preferences.get("lead") or preferences.get("labeler"))
        self.lead.setPlaceholderText("So that they know who to send their file back to")
        # Neither a small pool nor a count that is half typed may lower the overlap for good.
        largest = max(len(each.rows) for each in pools)
        self.overlap = QSpinBox(maximum=largest, value=_USUAL_OVERLAP, singleStep=10)
        self.overlap.setToolTip("Agreement is measured on these")
        self.folder = named(QLineEdit(str(dialogs.usual_folder(session.project.path))), "Folder")
        self.shares, self.problem = (
            plain_label(role="strong", wrap=True),
            plain_label(role="problem", wrap=True),
        )
        self.write_button = button("Write the files", self._write, "primary")
        self.write_button.setDefault(True)
        self._lay_out()
        self.draw.setVisible(can_draw)
        for signal in (
            self.pool.currentIndexChanged,
            self.count.valueChanged,
            self.overlap.valueChanged,
            self.people.textChanged,
            self.lead.textChanged,
            self.folder.textChanged,
        ):
            signal.connect(self._refresh)
        self._refresh()
        self.people.setFocus()

    @property
    def _pool(self) -> Pool:
        return self._pools[self.pool.currentIndex()]

    @property
    def _size(self) -> int:
        return self.count.value() if self._pool.is_sampled else len(self._pool.rows)

    @property
    def _names(self) -> list[str]:
        return [name for each in self.people.text().split(",") if (name := each.strip())]

    def _lay_out(self) -> None:
        self._form = form = QFormLayout()
        form.addRow("Rows", row((self.pool, 1), self.draw))
        form.addRow("How many", self.count)
        form.addRow("For", self.people)
        form.addRow("Your name", self.lead)
        form.addRow("Rows that all get", self.overlap)
        form.addRow("Save in", row((self.folder, 1), button("Browse…", self._browse)))
        # Room for the longest words, so that the dialog does not jump.
        said = panel(column(self.shares, self.problem, STRETCH, spacing=2))
        said.setMinimumSize(520, 5 * self.fontMetrics().lineSpacing())
        self.shares.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = row(STRETCH, button("Cancel", self.reject), self.write_button)
        self.setLayout(
            column(plain_label(_WHAT_IT_IS, wrap=True), form, said, buttons, spacing=10, margin=16)
        )

    def _refresh(self) -> None:
        names = self._names
        self._form.setRowVisible(self.count, self._pool.is_sampled)
        self.overlap.setEnabled(len(names) != 1)
        self.shares.clear()
        self.problem.clear()
        self.write_button.setEnabled(False)
        if not names:
            return
        try:
            shares = TeamViews.of(self._session.project).shares(self._size, names, self._overlap)
        except GrayzoneError as error:
            self.problem.setText(str(error))
            return
        each = ", ".join(f"{name} gets {count:,}" for name, count in shares.items())
        said = f"Of {counted(self._size, 'row')}, {one_line(each, 160)}."
        if len(names) > 1 and self._overlap:
            said += f" Their agreement is measured on the {self._overlap:,} that all get."
        elif len(names) > 1:
            said += " With no rows in common, their agreement cannot be measured."
        has_lead = bool(self.lead.text().strip())
        self.shares.setText(said if has_lead else f"{said} Type your name to go on.")
        self.write_button.setEnabled(has_lead and bool(self.folder.text().strip()))

    @property
    def _overlap(self) -> int:
        return min(self.overlap.value(), self._size)

    def _browse(self) -> None:
        for folder in dialogs.ask_open_folder(self, "Save the hand-outs in"):
            self.folder.setText(str(folder))

    def _write(self) -> None:
        team, pool, size = TeamViews.of(self._session.project), self._pool, self._size
        lead = self.lead.text().strip()
        folder, names, overlap = Path(self.folder.text().strip()).expanduser(), self._names, self._overlap

        def write() -> dict[str, Path]:
            rows = team.sample(pool.rows, size) if pool.is_sampled else pool.rows
            return team.split(folder, rows, lead, names, overlap)

        try:
            self.written = self._session.work_out(write)
        except GrayzoneError as error:
            self.problem.setText(str(error))
        else:
            preferences.put("lead", lead)
            self.accept()
