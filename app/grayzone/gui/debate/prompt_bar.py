"""What the game says now, and the answers that can be given, each with its key."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from grayzone.gui.widgets.parts import button, column, row
from grayzone.gui.widgets.text import plain_label


class Option(NamedTuple):
    caption: str
    keys: tuple[Qt.Key, ...]
    choose: Callable[[], object]


def digit_key(digit: int) -> Qt.Key:
    return Qt.Key(Qt.Key.Key_0 + digit)


class PromptBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.headline, self.detail = plain_label(role="heading"), plain_label(role="muted", wrap=True)
        for line in (self.headline, self.detail):
            line.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.options: list[Option] = []
        self.buttons: list[QPushButton] = []
        self._row = row(spacing=8)
        self._row.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.headline, (self.detail, 1), self._row, spacing=3))
        # The board must not jump as the words change.
        self.setFixedHeight(6 * self.fontMetrics().height())

    def ask(self, headline: str, detail: str = "", *options: Option) -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        self.options = list(options)
        self.buttons = [
            button(each.caption, each.choose, "primary" if len(options) == 1 else "") for each in options
        ]
        for made in self.buttons:
            self._row.addWidget(made)

    def press(self, key: int) -> bool:
        """Choose the option that has this key, and say whether one has."""
        for option in self.options:
            if key in option.keys:
                option.choose()
                return True
        return False
