"""The note on the current response, saved as it is typed."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from grayzone.project import Project
from grayzone.project.labels import Labels

_MOST_LINES = 5


class NoteField(QPlainTextEdit):
    """The note's text field. A note that cannot be saved is tried again with the next one, and on closing."""

    done = Signal()  # Enter or Esc was pressed, and the keyboard should go back to labeling.
    entered = Signal()  # It was Enter, and the note is saved.
    saved = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Note  (N)", tabChangesFocus=True)
        self.setAccessibleName("Note")
        self.setToolTip("Shift+Enter adds a line. Enter or Esc leaves the note.")
        self.document().setDocumentMargin(3)
        self._is_loading = False
        self._subject: tuple[Project, int] | None = None
        self._unsaved: dict[tuple[int, int], tuple[Project, str]] = {}
        self._steps: dict[tuple[int, int], int] = {}  # One spell of typing is one undo step.
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(self._save_and_tell)
        self.textChanged.connect(self._remember)
        self.document().documentLayout().documentSizeChanged.connect(lambda _: self._fit())
        self._fit()

    def show_note(self, project: Project, row: int) -> None:
        """Show a row's note. `project` stays on its question, since the note may be saved after a switch."""
        self._subject = project, row
        unsaved = self._unsaved.get((Labels.of(project).question_id, row))
        self._is_loading = True
        self.setPlainText(unsaved[1] if unsaved else Labels.of(project).note(row))
        self._is_loading = False
        if self._pause.isActive():
            self.save()
        self._steps = {}

    def save(self) -> None:
        self._pause.stop()
        for key, (project, text) in list(self._unsaved.items()):
            self._steps = {key: Labels.of(project).type_note(key[1], text, self._steps.get(key, 0))}
            del self._unsaved[key]

    def event(self, event: QEvent) -> bool:
        leaves = Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter
        if not (isinstance(event, QKeyEvent) and event.key() in leaves):
            if event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange, QEvent.Type.Show):
                self._fit()
            return super().event(event)
        event.accept()  # Or else the window's own Esc would take the key.
        if event.type() == QEvent.Type.KeyPress:
            if event.key() != Qt.Key.Key_Escape and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.insertPlainText("\n")
                self.ensureCursorVisible()
            else:
                self.done.emit()
                self._save_and_tell()
                self._steps = {}
                if event.key() != Qt.Key.Key_Escape and self.toPlainText().strip():
                    self.entered.emit()
        return True

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.OtherFocusReason, Qt.FocusReason.TabFocusReason):
            self.moveCursor(QTextCursor.MoveOperation.End)

    def _save_and_tell(self) -> None:
        self.save()
        self.saved.emit()

    def _fit(self) -> None:
        lines = max(1, min(int(self.document().size().height()), _MOST_LINES))
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 2 * self.frameWidth() + 8)

    def _remember(self) -> None:
        if self._subject is not None and not self._is_loading:
            project, row = self._subject
            self._unsaved[Labels.of(project).question_id, row] = project, self.toPlainText()
            self._pause.start()
