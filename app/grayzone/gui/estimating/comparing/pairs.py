"""A list of prompts, with the two sides' replies to one of them side by side."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListView, QStackedWidget, QWidget

from grayzone.gui.estimating.comparing.reply import Replies, ReplyHeading
from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.reader import Reader
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import Notice, column, named
from grayzone.gui.widgets.tables import RowLines
from grayzone.gui.widgets.text import HELP_KEY, ElidedLabel, one_line
from grayzone.gui.window.actions import Actions
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.comparing.moves import Moves

_LINES_IN_SIGHT = 3
_LEAST_HEIGHT = 380
_KEYS_HINT = (
    f"A number labels the marked reply. ← → choose the side, ↑ ↓ the prompt. {HELP_KEY} lists all keys."
)


class PairsPanel(QStackedWidget):
    """Lists prompts above their replies. The list stays as labels change, so that no prompt slips away."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._moves: Moves | None = None
        self._names = "", ""
        self.empty, self.heading = Notice(centered=True), ElidedLabel(role="strong")
        self.listed = RowLines(
            session, list[int](), lambda row: one_line(session.responses[row].first_request)
        )
        self.list = named(QListView(uniformItemSizes=True), "Prompts")
        # Qt calls into Python for each line that it lays out, and there may be thousands.
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setModel(self.listed)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedHeight(_LINES_IN_SIGHT * (self.fontMetrics().height() + 2) + 4)
        self.list.selectionModel().currentChanged.connect(lambda *_: self._show_pair())
        self._content = QWidget()
        self.replies = Replies(self), Replies(self)
        self.headings = [ReplyHeading(session, replies) for replies in self.replies]
        self._commands = Actions(self._content)
        self.reader = Reader(None, session, self.replies, ClassButtons(session, brief=True), self._commands)
        self.reader.answer.chosen.connect(lambda index: self._label(session.answers.names[index]))
        self.reader.tags.confirmed.connect(self._label)
        self.reader.side_changed.connect(self._mark_side)
        for side, heading in zip(self.reader.sides, self.headings, strict=True):
            side.above.addWidget(heading)
            heading.another.clicked.connect(side.entered)
        self._content.setLayout(column(self.heading, self.list, (self.reader, 1), spacing=4))
        # An empty reader asks for room for all its parts, which would push the window off a small screen.
        self._content.setMinimumHeight(_LEAST_HEIGHT)
        self.addWidget(self.empty)
        self.addWidget(self._content)
        self._bind_keys()
        self.clear()

    def clear(self, message: str = "") -> None:
        self._moves = None
        self.listed.replace([])
        self.empty.say(message or "Click a count in the table of moves to read those prompts’ replies.")
        self.setCurrentWidget(self.empty)

    def show_prompts(
        self, moves: "Moves", names: tuple[str, str], what: str, prompts: list[int], withheld: int
    ) -> None:
        held = f" {withheld:,} more are hidden until the audit is finished." if withheld else ""
        if not prompts:
            self.clear(f"No prompt to show: {what}.{held}")
            return
        self._moves, self._names = moves, names
        self.heading.setText(f"{counted(len(prompts), 'prompt')}: {what}.{held}")
        self.listed.replace(prompts)
        self.setCurrentWidget(self._content)
        self.list.setCurrentIndex(self.listed.index(0))
        self.list.setFocus()
        self._session.announced.emit(_KEYS_HINT)

    def follow(self, moves: "Moves") -> None:
        """Drop the list if an audit has since drawn from it."""
        if moves.withholds(self.listed.rows):
            self.clear()

    def go_to_row(self, row: int) -> None:
        """Show the pair that has this row, if one is listed."""
        if self._moves is None:
            return
        if (prompt := int(self._session.responses.first_requests[row])) in self.listed.rows:
            for side, rows in enumerate(self._moves.replies(prompt)):
                if row in rows:
                    self.list.setCurrentIndex(self.listed.index(self.listed.rows.index(prompt)))
                    self.replies[side].show_replies(self._names[side], rows, rows.index(row))
                    self._activate(side)

    @property
    def side(self) -> int:
        return self.reader.sides.index(self.reader.side)

    def _bind_keys(self) -> None:
        self._commands.bind(
            self,
            unlabel=self._unlabel,
            back=partial(self._activate, 0),
            next=partial(self._activate, 1),
            list_down=partial(self._step, 1),
            list_up=partial(self._step, -1),
        )
        another = QShortcut(QKeySequence("R"), self._content, lambda: self.replies[self.side].advance())
        another.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def _label(self, name: str) -> None:
        at = self.replies[self.side].row
        with self._session.editing() as project:
            project.label(at, name)
        self._session.announced.emit(f"Labeled row {at} as {name}.")
        if self.side:
            self._step(1)
        else:
            self._activate(1)

    def _unlabel(self) -> None:
        with self._session.editing() as project:
            cleared = project.unlabel(self.replies[self.side].row)
        self._session.announced.emit(f"Cleared {counted(cleared, 'label')}.")

    def _step(self, step: int) -> None:
        if 0 <= (line := self.list.currentIndex().row() + step) < len(self.listed.rows):
            self.list.setCurrentIndex(self.listed.index(line))

    def _activate(self, side: int) -> None:
        self.reader.turn_to(self.reader.sides[side])

    def _mark_side(self) -> None:
        for at, heading in enumerate(self.headings):
            heading.set_active(at == self.side)

    def _show_pair(self) -> None:
        if self._moves is not None and (line := self.list.currentIndex().row()) >= 0:
            replies = self._moves.replies(self.listed.rows[line])
            for side, name, rows in zip(self.replies, self._names, replies, strict=True):
                side.show_replies(name, rows)
            self._activate(0)
