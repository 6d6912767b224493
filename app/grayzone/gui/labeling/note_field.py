"""The note on the current response, saved as it is typed."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from grayzone.store.question import Question


class NoteField(QLineEdit):
    """A note that cannot be saved is kept, and tried again with the next one and on closing."""

    def __init__(self) -> None:
        super().__init__(placeholderText="Note  (N)")
        self.setAccessibleName("Note")
        self.setMaxLength(2**31 - 1)
        self._subject: tuple[Question, int] | None = None
        self._unsaved: dict[tuple[int, int], tuple[Question, str]] = {}
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(self.save)
        self.textEdited.connect(self._remember)
        self.returnPressed.connect(self.save)

    def show_note(self, question: Question, row: int) -> None:
        self._subject = question, row
        unsaved = self._unsaved.get((question.id, row))
        self.setText(unsaved[1] if unsaved else question.note(row))
        if self._pause.isActive():
            self.save()

    def save(self) -> None:
        self._pause.stop()
        for key, (question, text) in list(self._unsaved.items()):
            question.set_note(key[1], text)
            del self._unsaved[key]

    def _remember(self, text: str) -> None:
        if self._subject is not None:
            question, row = self._subject
            self._unsaved[question.id, row] = question, text
            self._pause.start()
