"""A list of prompts, with the two sides' replies to one of them side by side."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListView, QStackedWidget

from grayzone.gui.estimating.comparing.reply import ReplyPane
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import Notice, column, named, panel, row
from grayzone.gui.widgets.text import HELP_KEY, ElidedLabel, one_line
from grayzone.gui.window.actions import CLASS_KEYS
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.comparing.comparison import Comparison
    from grayzone.estimating.comparing.moves import Moves

_LINES_IN_SIGHT = 4
_KEYS_HINT = (
    f"A number labels the marked reply. ← → choose the side, ↑ ↓ the prompt. {HELP_KEY} lists all keys."
)


class _Prompts(QAbstractListModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._responses = session.responses
        self.prompts: list[int] = []

    def replace(self, prompts: list[int]) -> None:
        self.beginResetModel()
        self.prompts = prompts
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex | None = None) -> int:
        return len(self.prompts)

    def data(
        self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return one_line(self._responses[self.prompts[index.row()]].first_request)


class PairsPanel(QStackedWidget):
    """Lists prompts above their replies. The list stays as labels change, so that no prompt slips away."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._moves: Moves | None = None
        self._names = "", ""
        self.side = 0
        self.empty, self.heading = Notice(centered=True), ElidedLabel(role="strong")
        self.listed = _Prompts(session)
        self.list = named(QListView(uniformItemSizes=True), "Prompts")
        # Qt calls into Python for each line that it lays out, and there may be thousands.
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setModel(self.listed)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedHeight(_LINES_IN_SIGHT * (self.fontMetrics().height() + 2) + 4)
        self.list.selectionModel().currentChanged.connect(lambda *_: self._show_pair())
        self.panes = ReplyPane(session), ReplyPane(session)
        for side, pane in enumerate(self.panes):
            pane.entered.connect(partial(self._activate, side))
            session.labels_changed.connect(pane.show_label)
        both = row(*((pane, 1) for pane in self.panes), spacing=2)
        self._content = panel(column(self.heading, self.list, (both, 1), spacing=4))
        self.addWidget(self.empty)
        self.addWidget(self._content)
        self._bind_keys()
        self.clear()

    def clear(self, message: str = "") -> None:
        self._moves = None
        self.listed.replace([])
        for pane in self.panes:
            pane.forget()
        self.empty.say(message or "Click a count in the table of moves to read those prompts’ replies.")
        self.setCurrentWidget(self.empty)

    def show_prompts(self, comparison: "Comparison", what: str, prompts: list[int], withheld: int) -> None:
        held = f" {withheld:,} more are hidden until the audit is finished." if withheld else ""
        if not prompts:
            self.clear(f"No prompt to show: {what}.{held}")
            return
        self._moves, self._names = comparison.moves, comparison.sides.names
        self.heading.setText(f"{counted(len(prompts), 'prompt')}: {what}.{held}")
        self.listed.replace(prompts)
        self.setCurrentWidget(self._content)
        self.list.setCurrentIndex(self.listed.index(0))
        self.list.setFocus()
        self._session.announced.emit(_KEYS_HINT)

    def follow(self, moves: "Moves") -> None:
        """Drop the list if an audit has since drawn from it."""
        if moves.withholds(self.listed.prompts):
            self.clear()

    def go_to_row(self, row: int) -> None:
        """Show the pair that has this row, if one is listed."""
        prompt = int(self._session.responses.first_requests[row]) if self._moves else None
        if self._moves and prompt is not None and prompt in self.listed.prompts:
            for side, rows in enumerate(self._moves.replies(prompt)):
                if row in rows:
                    self.list.setCurrentIndex(self.listed.index(self.listed.prompts.index(prompt)))
                    self.panes[side].show_replies(self._names[side], rows, rows.index(row))
                    self._activate(side)

    @property
    def _pane(self) -> ReplyPane:
        return self.panes[self.side]

    def _bind_keys(self) -> None:
        once: dict[str, Callable[[], object]] = {
            **{str(index + 1): partial(self._label, index) for index in range(CLASS_KEYS)},
            **dict.fromkeys(("0", "Del"), lambda: self._pane.unlabel()),
            "Left": partial(self._activate, 0),
            "Right": partial(self._activate, 1),
            "R": lambda: self._pane.show_next(),
            "O": lambda: self._pane.transcript.toggle_turn(),
            "Shift+O": lambda: self._pane.transcript.toggle_tools(),
        }
        repeating: dict[str, Callable[[], object]] = {
            "Down": partial(self._step, 1),
            "Up": partial(self._step, -1),
            "Space": lambda: self._pane.transcript.turn_page(forward=True),
            "Shift+Space": lambda: self._pane.transcript.turn_page(forward=False),
            "J": lambda: self._pane.transcript.step_turn(1),
            "K": lambda: self._pane.transcript.step_turn(-1),
        }
        for key, act in (once | repeating).items():
            shortcut = QShortcut(QKeySequence(key), self._content, act)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.setAutoRepeat(key in repeating)

    def _label(self, index: int) -> None:
        if index < len(self._session.answers.classes):
            self._pane.label(index)
            if self.side:
                self._step(1)
            else:
                self._activate(1)

    def _step(self, step: int) -> None:
        if 0 <= (line := self.list.currentIndex().row() + step) < len(self.listed.prompts):
            self.list.setCurrentIndex(self.listed.index(line))

    def _activate(self, side: int) -> None:
        self.side = side
        for at, pane in enumerate(self.panes):
            pane.set_active(at == side)

    def _show_pair(self) -> None:
        if self._moves is not None and (line := self.list.currentIndex().row()) >= 0:
            replies = self._moves.replies(self.listed.prompts[line])
            for pane, name, rows in zip(self.panes, self._names, replies, strict=True):
                pane.show_replies(name, rows)
            self._activate(0)
