"""Showing text as text. Left alone, Qt reads labels and tooltips as HTML, and `&` as a shortcut."""

import sys

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtWidgets import QLabel, QSizePolicy

# For text that names keys. On a Mac, Qt takes "Ctrl" for Command, and F1 dims the screen.
CTRL, HELP_KEY = ("Command", "?") if sys.platform == "darwin" else ("Ctrl", "F1")


def plain_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Make a label that shows its text as it is. `role` picks a look from resources/theme.qss."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    label.setText(text)
    return label


def plain_tooltip(text: str) -> str:
    return GuiQt.convertFromPlainText(excerpt(text, 700), Qt.WhiteSpaceMode.WhiteSpaceNormal) if text else ""


def plain_caption(text: str) -> str:
    """Return text as one line with `&` escaped, for a button, tab or menu item."""
    return one_line(text, 60).replace("&", "&&")


def excerpt(text: str, length: int, lines: int = 14) -> str:
    """Return the start of a text, with its line breaks."""
    start = "\n".join(text[:length].split("\n")[:lines])
    return start if len(start) == len(text) else f"{start.rstrip()}…"


def one_line(text: str, length: int = 200) -> str:
    """Return the start of a text for a table cell, with a sign for each line break."""
    return " ↵ ".join(filter(None, map(str.strip, excerpt(text, length, length).splitlines())))


class ElidedLabel(QLabel):
    """A one-line label that shortens its text, so that a long name cannot widen the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(one_line(text, 400))
        self.setToolTip(plain_tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)
