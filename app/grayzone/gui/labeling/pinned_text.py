"""A few lines that stay in sight beside the response: its reference, or the rubric's guidance."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextEdit

from grayzone.gui.labeling.blocks import as_typed
from grayzone.gui.labeling.typesetter import Typesetter
from grayzone.gui.widgets.parts import column, named
from grayzone.gui.widgets.text import excerpt, plain_label
from grayzone.store.response import Response
from grayzone.store.rubrics import Rubric

_MOST_CHARACTERS = 20_000


def reference_of(response: Response, rubric: Rubric) -> str:
    return (response.cells.get(rubric.reference, "") or "(none for this row)") if rubric.reference else ""


class PinnedText(QFrame):
    """A titled box as tall as its text, which scrolls beyond `most_lines`. It hides while empty."""

    def __init__(self, title: str, most_lines: int) -> None:
        super().__init__()
        self._most_lines = most_lines
        self._shown = ""
        self.setProperty("role", "notice")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.text = named(QTextEdit(readOnly=True), title)
        self.text.setUndoRedoEnabled(False)
        self.text.setStyleSheet("background: transparent; border: none")
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.text.document().setDocumentMargin(0)
        self.setLayout(column(plain_label(title, "muted"), self.text, spacing=1, margin=6))
        self.hide()

    def show_text(self, text: str) -> None:
        if (shown := excerpt(text, _MOST_CHARACTERS, 400)) != self._shown:
            self._shown = shown
            self.text.clear()
            setter = Typesetter(self.text.document())
            setter.cursor.beginEditBlock()
            setter.write(shown, as_typed(shown), "")
            setter.cursor.endEditBlock()
        self.setVisible(bool(text))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self.text.document().setTextWidth(self.width() - 14)
        most = self._most_lines * self.fontMetrics().lineSpacing()
        self.text.setFixedHeight(min(int(self.text.document().size().height()), most) + 4)
