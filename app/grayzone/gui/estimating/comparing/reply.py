"""One side's replies to a prompt, and the heading that names the one in sight."""

from PySide6.QtWidgets import QFrame

from grayzone.gui.labeling.navigator import RowCursor
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import button, row, set_role
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.store.answers import Source


class Replies(RowCursor):
    """Goes round one side's replies to a prompt."""

    name = ""
    rows: tuple[int, ...] = ()

    def show_replies(self, name: str, rows: list[int], at: int = 0) -> None:
        self.name, self.rows, self.row = name, tuple(rows), rows[at]
        self.moved.emit()

    def advance(self) -> None:
        self.row = self.rows[(self.rows.index(self.row) + 1) % len(self.rows)]
        self.moved.emit()


class ReplyHeading(QFrame):
    def __init__(self, session: Session, replies: Replies) -> None:
        super().__init__()
        self._session, self._replies = session, replies
        self._active = False
        self.title, self.status = ElidedLabel(role="strong"), ElidedLabel(role="muted")
        self.another = button("", replies.advance)
        self.setLayout(row((self.title, 1), (self.status, 1), self.another, margin=3))
        for signal in (replies.moved, session.labels_changed):
            signal.connect(self._refresh)

    def set_active(self, active: bool) -> None:
        """Tint and mark the side as the one that the keys act on, or take that away."""
        self._active = active
        set_role(self, "notice" if active else "")
        self._refresh()

    def _refresh(self) -> None:
        row_labels, at, rows = self._session.row_labels, self._replies.row, self._replies.rows
        if not rows:
            return
        answers, index = row_labels.answers, int(row_labels.labels[at])
        source = Source(answers.sources[at]).word or "predicted"
        label = f"{row_labels.name_of(at)} ({source})" if index >= 0 else "no label"
        self.title.setText("► " * self._active + self._replies.name)
        self.status.setText(f"{label} · row {at}")
        self.another.setText(f"Reply {rows.index(at) + 1:,} of {len(rows):,}")
        self.another.setVisible(len(rows) > 1)
