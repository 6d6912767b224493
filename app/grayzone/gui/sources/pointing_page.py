"""The page of the import preview on which the user points at the records, and at what is said in them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.sources.command_line import CommandLine
from grayzone.gui.sources.file_tree import FileTree
from grayzone.gui.sources.preview_table import PreviewTable
from grayzone.gui.widgets.parts import Notice, button, column, named, panel, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.sources.pointing.picks import Picks
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.preview import Preview
from grayzone.sources.table import Table

# The paths in the order of their keys, each with its caption and its meaning.
_PATHS = {
    "records": ("Records", "The list whose items become rows. Picking the response sets it"),
    "conversation": ("Conversation", "A record’s list of messages"),
    "prompt": ("Prompt", "What was asked, in the record or around it"),
    "response": ("Response", "What the LLM said"),
    "group": ("Group", "What the events of one conversation share. Without it, they are all one"),
    "speaker": ("Speaker", "Who speaks in an event"),
    "text": ("Text", "What is said in an event"),
}
_ADVICE = "Choose a field, then press the number or button of what it is."
_IN_FIRST_LINE, _TYPING_PAUSE = 4, 400


class PointingPage(QWidget):
    """The page on which the user points at a file's parts.

    It emits `outdated` at every change of the pointer, and `pointed` once that is worth reading by.
    """

    outdated = Signal()
    pointed = Signal()

    def __init__(self, *, of_pairs: bool = False) -> None:
        """Build the page. For pairs, only the records are pointed at, since A and B are columns."""
        super().__init__()
        self._names = ["records"] if of_pairs else list(_PATHS)
        self.picks: Picks | None = None
        self.cause, self.tree, self.command = Notice(), FileTree(), CommandLine()
        self.rows, self.transcript = PreviewTable(), Transcript()
        self.tree.digit_pressed.connect(self._press)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._typing.timeout.connect(self.pointed)
        self._first_rows = LatestTask(self)
        self.pointed.connect(self._show_first_rows)
        self.clear_button = button("Clear", self._clear)
        self.clear_button.setToolTip("Take back every path, and read the file as at first")
        self.buttons, self.paths = {}, {}
        grid = QGridLayout()
        grid.addWidget(
            plain_label("Or, in a log of events:", "muted"), 1, 0, 1, 2, Qt.AlignmentFlag.AlignRight
        )
        for at, (name, (caption, meaning)) in enumerate(_PATHS.items()):
            self.buttons[name] = button(f"{at + 1}  {caption}", partial(self.pick, name))
            self.buttons[name].setToolTip(meaning)
            self.paths[name] = named(QLineEdit(), f"Path of the {caption.lower()}")
            self.paths[name].textEdited.connect(partial(self._type, name))
            for widget in (self.buttons[name], self.paths[name]):
                widget.setEnabled(name in self._names)
            line, place = (0, at) if at < _IN_FIRST_LINE else (1, at - _IN_FIRST_LINE + 1)
            grid.addWidget(self.buttons[name], line, 2 * place)
            grid.addWidget(self.paths[name], line, 2 * place + 1)
        caption_of_row = plain_label("The first row", "muted")
        self._first_row = panel(column(caption_of_row, (self.transcript, 1), self.transcript.more, spacing=2))
        fields = column(row((plain_label(_ADVICE, "muted"), 1), self.clear_button), (self.tree, 1), spacing=4)
        rows = column((self.rows, 1), (self._first_row, 1))
        self.setLayout(column(self.cause, (row((fields, 1), (rows, 1), spacing=10), 1), grid, self.command))
        for hidden in (self.cause, self._first_row, self.transcript.more):
            hidden.hide()

    @property
    def pointer(self) -> Pointer:
        return self.picks.pointer if self.picks else Pointer()

    def show_file(self, picks: Picks) -> None:
        self.picks = picks
        for name in _PATHS.keys() - self._names:
            picks.write(name, "")
        self.tree.show_tree(picks.path.name, picks.tree)
        self._show_paths()
        for name in ("response", "conversation", "text"):
            if branch := picks.branch_of(name):
                return self.tree.go_to(branch)

    def say_why(self, cause: str, accept: Callable[[], object] | None = None) -> None:
        """Say why pointing is needed. `accept` takes the rows as they are."""
        self.cause.say(one_line(cause, 300), "These rows are right", accept)
        self.cause.setVisible(bool(cause))

    def show_rows(self, files: Preview | None, at: int = 0) -> None:
        """Show the first rows of the file at a place, or none if the files were not read."""
        self._first_rows.drop()
        if files is None:
            self.rows.show_rows([], [], {})
            return self._first_row.hide()
        table, first = files.inputs[at].table, files.first_row(at)
        role_of = {name: role for role, name in files.columns_by_role(at).items()}
        self.rows.show_rows(table.columns, table.rows, role_of)
        self.transcript.show_response(first)
        self._first_row.setVisible(bool(first.history))

    def pick(self, name: str) -> None:
        """Point a path at the tree's current branch."""
        if self.picks and (branch := self.tree.branch):
            self.picks.pick(name, branch)
            self._tell()

    def _show_first_rows(self) -> None:
        def show(table: Table | None) -> None:
            if table:
                self.rows.show_rows(table.columns, table.rows, {"response": "response", "prompt": "prompt"})
                self._first_row.hide()

        assert self.picks
        self._first_rows.drop()
        # The reading of the whole file reports any error.
        self._first_rows.run(partial(self.picks.first_rows, self.pointer), show, lambda _: None)

    def _press(self, digit: int) -> None:
        if digit <= len(self._names):
            self.pick(self._names[digit - 1])

    def _clear(self) -> None:
        if self.picks:
            self.picks.clear()
            self._tell()

    def _type(self, name: str, path: str) -> None:
        if self.picks:
            self.picks.write(name, path)
            self._show_paths(but=name)
            self.outdated.emit()
            self._typing.start()

    def _tell(self) -> None:
        self._typing.stop()
        self._show_paths()
        self.outdated.emit()
        self.pointed.emit()

    def _show_paths(self, but: str = "") -> None:
        assert self.picks
        for name, box in self.paths.items():
            if name != but:
                box.setText(self.pointer.paths.get(name, ""))
        found = {caption: self.picks.branch_of(name) for name, (caption, _) in _PATHS.items()}
        self.tree.mark({caption: branch for caption, branch in found.items() if branch})
