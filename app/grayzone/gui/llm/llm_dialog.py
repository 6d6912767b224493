"""Asking which model to use, with where the text goes and how much of it in sight before it starts."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from grayzone.gui.llm.llm_form import LlmForm
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, row
from grayzone.gui.widgets.text import plain_label


class LlmDialog(Dialog):
    """Asks for an LLM and says what it would be sent. Start is enabled only once that is up to date."""

    def __init__(self, parent: QWidget, title: str, purpose: str, form: LlmForm) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(640)
        self.form = form
        self.summary = Notice()
        self.summary.setMinimumHeight(4 * self.fontMetrics().height())
        self.start = button("Start", self.accept, "primary")
        self.start.setDefault(True)
        self.buttons = row(STRETCH, button("Cancel", self.reject), self.start)
        explanation = plain_label(purpose, "muted", wrap=True)
        self.setLayout(column(explanation, self.form, self.summary, self.buttons, spacing=10, margin=16))
        self._task = self.new_task()
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._summarize)
        self.form.changed.connect(self._changed)
        self.form.names.setFocus()
        self._changed()

    def ask(self, start: Callable[[str], object]) -> None:
        """Open the dialog and return. If the user agrees, `start` is called with any key that was typed."""
        self.accepted.connect(lambda: start(self.form.commit()))
        self.finished.connect(self.deleteLater)
        self.open()

    def _describer(self) -> Callable[[], str]:
        """Return the function that works out the summary, off the UI thread."""
        raise NotImplementedError

    def _changed(self) -> None:
        self._task.drop()
        self.start.setEnabled(False)
        self.summary.say(
            "Counting…" if self.form.models else "Name a model to see what would be sent, and where."
        )
        self._pause.start()

    def _make_room(self) -> None:
        """Make the dialog taller, since several servers take more lines than were set aside."""
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _summarize(self) -> None:
        if self.form.models:
            self._task.run(self._describer(), self._show_summary, lambda why: self.summary.say(str(why)))

    def _show_summary(self, summary: str) -> None:
        self.summary.say(summary)
        self.start.setEnabled(True)
        QTimer.singleShot(0, self, self._make_room)
