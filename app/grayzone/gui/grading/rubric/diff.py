"""Showing how one rubric differs from another, to accept or not."""

from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import named
from grayzone.gui.widgets.text import plain_label
from grayzone.store.rubrics import Rubric

_COLORS = {"+": "#009E73", "-": "#CC3311"}


def offer_rubric(parent: QWidget, title: str, offered: Rubric, present: Rubric) -> bool:
    view = named(QTextEdit(readOnly=True), "Changes to the rubric")
    view.setMinimumSize(760, 380)
    cursor = QTextCursor(view.document())
    for number, line in enumerate(offered.diff(present)):
        look = QTextBlockFormat()
        if line[0] in _COLORS:
            look.setBackground(theme.data_color(_COLORS[line[0]], 45))
        (cursor.insertBlock if number else cursor.setBlockFormat)(look)
        # A class's bullet would look like a minus.
        cursor.insertText(f"{line[:2]}• {line[4:]}" if line[2:4] == "- " else line)
    words = plain_label(
        "Accepting changes the definitions and the guidance, and no examples. The present version is kept.",
        "muted",
    )
    return dialogs.ask_form(parent, title, "Accept", view, words)
