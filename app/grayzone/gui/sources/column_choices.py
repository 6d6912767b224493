"""The part of the import preview that shows the rows, and asks which column is which."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QWidget

from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.sources.column_list import ask_columns
from grayzone.gui.sources.grader_choices import GraderChoices
from grayzone.gui.sources.preview_table import PreviewTable
from grayzone.gui.sources.question_choice import QuestionChoice
from grayzone.gui.widgets.parts import button, column, named, panel, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.sources.preview import Preview
from grayzone.sources.roles import NO_COLUMN
from grayzone.strings import counted

_ROLES = {
    "response": "Response",
    "rival": "Response B",
    "model_a": "Model A",
    "model_b": "Model B",
    "prompt": "Prompt",
    "system": "System prompt",
    "id": "Id",
    "labels": "Existing labels",
}


class ColumnChoices(QWidget):
    changed = Signal()
    confirmed = Signal()
    rows_counted = Signal(str)
    sides_chosen = Signal(list)
    stacked = Signal(object)

    def __init__(self, question: QuestionChoice) -> None:
        super().__init__()
        self._question, self._at = question, 0
        self._files: Preview | None = None
        self.each_turn = QCheckBox("A row for each assistant turn")
        self.each_turn.setToolTip("Each comes with what was said before it")
        self.each_turn.toggled.connect(self._show_rows)
        self.doubt = plain_label(role="strong", wrap=True)
        self.confirm_button = button("Yes, use it", self.confirm_response)
        self._asking = panel(row((self.doubt, 1), self.confirm_button))
        self.role_boxes = {role: named(QComboBox(), f"{t} column") for role, t in _ROLES.items()}
        for role, box in self.role_boxes.items():
            box.setMinimumWidth(80)
            box.activated.connect(partial(self._choose_column, role))
        self._captions = {role: plain_label(title, "muted") for role, title in _ROLES.items()}
        self._pickers = {
            r: panel(column(self._captions[r], b, spacing=2)) for r, b in self.role_boxes.items()
        }
        self.choices = GraderChoices()
        self.choices.given_by.currentIndexChanged.connect(self.changed)
        self.choices.reference.activated.connect(self.changed)
        question.picker.currentTextChanged.connect(self._follow_question)
        self.preview, self.transcript = PreviewTable(), Transcript()
        # It scrolls, so that any number of remarks fit a small screen.
        self.remarks = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Remarks")
        self.remarks.setStyleSheet("background: transparent; border: none")
        self._options = (
            button("One response column for each model…", self.stack_columns),
            button("One label column for each person…", self.choose_labelers),
        )
        self.more = button("More options", self.show_options)
        self.more.setToolTip(
            "Graders’ columns, a reference, several response or label columns, and the encoding"
        )
        self._first_row = panel(
            column(
                row((plain_label("The first row", "muted"), 1), self.each_turn),
                (self.transcript, 1),
                self.transcript.more,
                spacing=2,
            )
        )
        self.setLayout(
            column(
                row(*((each, 1) for each in self._pickers.values()), spacing=10),
                self._asking,
                self.choices,
                (row((self.preview, 3), (self._first_row, 2), spacing=10), 1),
                row((self.remarks, 1), *self._options, self.more),
                spacing=10,
            )
        )
        for hidden in (self._asking, self.each_turn, self.transcript.more, self._first_row, *self._options):
            hidden.hide()

    def show_options(self) -> None:
        self.more.hide()
        for each in (*self._options, self.choices.columns):
            each.show()

    def show_files(self, files: Preview, at: int, *, suggest: bool) -> None:
        """Show files that were just read, starting at a place. `suggest` offers a likely reference."""
        is_wanted = files.each_turn if self._files is None else self.each_turn.isChecked()
        can_matter = (files.turns > files.rows or files.each_turn) and not files.has_pairs
        self._files = files
        with QSignalBlocker(self.each_turn):
            self.each_turn.setChecked(is_wanted and can_matter)
        self.each_turn.setVisible(can_matter)
        self.go_to(at)
        self.choices.show_files(files, suggest=suggest)
        self.changed.emit()
        self._follow_question()

    def go_to(self, at: int) -> None:
        """Show the file at this place."""
        self._at = at
        self._show_file()

    def _show_rows(self) -> None:
        files, each_turn = self._files, self.each_turn.isChecked()
        assert files is not None
        rows = counted(files.turns if each_turn else files.rows, "pair" if files.has_pairs else "response")
        self.rows_counted.emit(f"{rows} in {counted(len(files.inputs), 'file')}")
        kept = "All other columns are kept."
        if each_turn:
            kept = "Other columns, such as labels or a reward, are repeated for each turn."
        elif files.turns > files.rows and not files.has_pairs:
            kept = f"Every turn is kept and read: response and prompt are only the last exchange. {kept}"
        self.remarks.setPlainText("\n".join([kept, *files.remarks]))
        lines = 1 if files.turns == files.rows and not files.remarks else 3
        self.remarks.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 14)
        first = files.first_row(self._at, each_turn=each_turn)
        self.transcript.show_response(first)
        # The table shows a single exchange well enough.
        self._first_row.setVisible(
            len(first.history) > files.has_pairs or files.turns > files.rows or files.each_turn
        )

    def _show_file(self) -> None:
        assert self._files is not None
        given = self._files.inputs[self._at]
        table = given.table
        self._asking.setVisible(self._at in self._files.unsure)
        self.doubt.setText(self._files.doubt(self._at))
        self._show_rows()
        role_of, used = {}, self._files.columns_by_role(self._at)
        self._captions["response"].setText("Response A" if given.pair else "Response")
        for role, box in self.role_boxes.items():
            self._pickers[role].setVisible(role in used)
            # Paths made these columns, so only other paths can change them.
            box.setEnabled(role not in ("response", "prompt") or not self._files.is_pointed(self._at))
            box.clear()
            if role not in ("response", "rival"):
                box.addItem("(none)", NO_COLUMN)
            for name in table.columns:
                box.addItem(one_line(name, 40), name)
            box.setCurrentIndex(box.findData(used.get(role) or NO_COLUMN))
            role_of[used.get(role)] = role
        if given.more_labels:
            role_of |= dict.fromkeys(given.more_labels, "labels")
            box = self.role_boxes["labels"]
            box.setItemText(box.currentIndex(), f"{box.currentText()} and {len(given.more_labels)} more")
        self.preview.show_rows(table.columns, table.rows, role_of)

    def _choose_column(self, role: str, _index: int) -> None:
        assert self._files is not None
        self._files.choose_column(role, self.role_boxes[role].currentData())
        self._show_change()

    def _follow_question(self) -> None:
        if self._files is not None and self._files.propose_winners(self._question.takes_winners):
            self._show_change()

    def _show_change(self) -> None:
        assert self._files is not None
        self.choices.show_files(self._files, suggest=False)
        self.changed.emit()
        self._show_file()

    def confirm_response(self) -> None:
        assert self._files is not None
        self._files.confirm_response(self._at)
        self.confirmed.emit()
        self._show_file()

    def stack_columns(self) -> None:
        if (files := self._files) is None:
            return
        columns = files.inputs[self._at].table.columns
        advice = "Click each column of responses. Every cell of those becomes a row."
        if self._question.asks_of_pairs:
            advice = "Click the two columns of responses."
        chosen = ask_columns(self, "Several response columns", advice, columns)
        if chosen and (self._question.asks_of_pairs or files.has_pairs):
            self.sides_chosen.emit(chosen)
        elif chosen:
            files.stack(chosen)
            self.stacked.emit(files)

    def choose_labelers(self) -> None:
        if (files := self._files) is None:
            return
        given = files.inputs[self._at]
        free = {*files.other_columns, *given.label_columns}
        columns = [name for name in given.table.columns if name in free]
        advice = "Click each person’s column of labels. Where they differ, the row is disputed."
        if chosen := ask_columns(self, "Several label columns", advice, columns, given.label_columns):
            files.choose_labelers(chosen)
            self._show_change()
