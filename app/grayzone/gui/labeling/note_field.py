"""The note on the current response, saved as it is typed."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from grayzone.project import Project
from grayzone.project.labels import Labels


class NoteField(QLineEdit):
    """The note's text field. A note that cannot be saved is tried again with the next one, and on closing."""

    def __init__(self) -> None:
        super().__init__(placeholderText="Note  (N)")
        self.setAccessibleName("Note")
        self.setMaxLength(2**31 - 1)
        self._subject: tuple[Project, int] | None = None
        self._unsaved: dict[tuple[int, int], tuple[Project, str]] = {}
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(self.save)
        self.textEdited.connect(self._remember)
        self.returnPressed.connect(self.save)

    def show_note(self, project: Project, row: int) -> None:
        """Show a row's note. `project` stays on its question, since the note may be saved after a switch."""
        self._subject = project, row
        unsaved = self._unsaved.get((Labels.of(project).question_id, row))
        self.setText(unsaved[1] if unsaved else Labels.of(project).note(row))
        if self._pause.isActive():
            self.save()

    def save(self) -> None:
        self._pause.stop()
        for key, (project, text) in list(self._unsaved.items()):
            project.set_note(key[1], text)
            del self._unsaved[key]

    def _remember(self, text: str) -> None:
        if self._subject is not None:
            project, row = self._subject
            self._unsaved[Labels.of(project).question_id, row] = project, text
            self._pause.start()
