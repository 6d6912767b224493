"""Showing what a grader is sent."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import STRETCH, button, column, named, row

# More would stall the window while it is laid out.
_MOST_SHOWN = 100_000


class PromptView(Dialog):
    def __init__(self, parent: QWidget, prompt: Callable[[], str]) -> None:
        """Open at once, and show the text that `prompt` works out on another thread."""
        super().__init__(parent, "What the grader is sent")
        self.text = named(QPlainTextEdit(readOnly=True, placeholderText="Reading…"), "The prompt")
        done = row(STRETCH, button("Close", self.accept, "primary"))
        self.setLayout(column((self.text, 1), done, spacing=10, margin=16))
        self.resize(820, 600)
        self._task = self.new_task()
        self.finished.connect(self.deleteLater)
        self._task.run(prompt, self._show, lambda error: self._show(str(error)))
        self.open()

    def _show(self, prompt: str) -> None:
        if len(prompt) > _MOST_SHOWN:
            half = _MOST_SHOWN // 2
            gap = f"[{len(prompt) - _MOST_SHOWN:,} characters are sent but not shown here.]"
            prompt = f"{prompt[:half]}\n\n{gap}\n\n{prompt[-half:]}"
        self.text.setPlainText(prompt)
