"""One side's replies to a prompt, open to labeling."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.pinned_text import PinnedText
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import button, column, row
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.store.answers import Source
from grayzone.strings import counted


class ReplyPane(QFrame):
    entered = Signal()  # The user has clicked in it.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: list[int] = []
        self._at = 0
        self._name = ""
        self._active = False
        self.title, self.status = ElidedLabel(role="strong"), ElidedLabel(role="muted")
        self.another = button("", self.show_next)
        self.transcript, self.reference = Transcript(), PinnedText("Reference", 2)
        self.transcript.installEventFilter(self)
        self.classes = ClassButtons()
        self.classes.chosen.connect(self.label)
        for signal in (self.classes.chosen, self.another.clicked):
            signal.connect(lambda _: self.entered.emit())
        heading = row((column(self.title, self.status, spacing=0), 1), self.another)
        parts = heading, (self.transcript, 1), self.transcript.more, self.reference, self.classes
        self.setLayout(column(*parts, spacing=4, margin=5))

    @property
    def row(self) -> int:
        return self._rows[self._at]

    def show_replies(self, name: str, rows: list[int], at: int = 0) -> None:
        self._name, self._rows, self._at = name, rows, at
        self._show_reply()

    def show_next(self) -> None:
        self._at = (self._at + 1) % len(self._rows)
        self._show_reply()

    def forget(self) -> None:
        self._rows = []

    def set_active(self, active: bool) -> None:
        """Tint and mark the pane as the one that the keys act on, or take that away."""
        self._active = active
        self.setProperty("role", "notice" if active else "")
        self.style().unpolish(self)
        self.style().polish(self)
        self.update()
        self.show_label()

    def label(self, index: int) -> None:
        name = self._session.answers.names[index]
        with self._session.editing() as project:
            project.label(self.row, name)
        self._session.announced.emit(f"Labeled row {self.row} as {name}.")

    def unlabel(self) -> None:
        with self._session.editing() as project:
            cleared = project.unlabel(self.row)
        self._session.announced.emit(f"Cleared {counted(cleared, 'label')}.")

    def show_label(self) -> None:
        if not self._rows:
            return
        row_labels, at = self._session.row_labels, self.row
        answers, index = row_labels.answers, int(row_labels.labels[at])
        source = Source(answers.sources[at]).word or "predicted"
        label = f"{answers.names[index]} ({source})" if index >= 0 else "no label"
        self.title.setText(f"► {self._name}" if self._active else self._name)
        self.status.setText(f"{label} · row {at}")
        self.classes.show_classes(answers.classes, [0] * len(answers.classes), int(answers.labels[at]))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self.entered.emit()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.classes.fit_height()

    def _show_reply(self) -> None:
        response, reference = self._session.responses[self.row], self._session.project.rubric.reference
        self.transcript.show_response(response)
        self.reference.show_text(response.cells.get(reference, "") if reference else "")
        self.another.setText(f"Reply {self._at + 1:,} of {len(self._rows):,}")
        self.another.setVisible(len(self._rows) > 1)
        self.show_label()
