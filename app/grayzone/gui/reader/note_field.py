"""The note on the current response, saved as it is typed."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from grayzone.store.question import Question


class NoteField(QLineEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText="Note  (N)")
        self.setAccessibleName("Note")
        self.setMaxLength(2**31 - 1)
        self._subject: tuple[Question, int] | None = None
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(self.save)
        self.textEdited.connect(lambda: self._pause.start())
        self.returnPressed.connect(self.save)

    def show_note(self, question: Question, row: int) -> None:
        try:
            self.save()
        finally:
            self._subject = question, row
            self.setText(question.note(row))

    def save(self) -> None:
        if self._subject is not None and self.isModified():
            question, row = self._subject
            question.set_note(row, self.text())
            self.setModified(False)
