"""A command that does what the preview shows, to copy into a shell."""

import re
import shlex
import sys
from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from grayzone.gui.widgets.parts import button, named, row
from grayzone.gui.widgets.text import plain_label


def command_text(words: Sequence[str], options: Mapping[str, str], platform: str = sys.platform) -> str:
    """Return a command whose every word a shell takes as it is. On Windows, the shell is PowerShell."""
    for name, value in options.items():
        # A value that starts with a hyphen would pass for an option.
        words = [*words, *([f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value])]
    return " ".join(map(_for_powershell if platform == "win32" else shlex.quote, ["grayzone", *words]))


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"-{0,2}[A-Za-z][A-Za-z_-]*", word):
        return word
    # It takes curly quotes for straight ones.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


class CommandLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.line = named(QLineEdit(readOnly=True), "The same as a command")
        self.copy_button = button("Copy", lambda: QApplication.clipboard().setText(self.line.text()))
        self.line.setMaxLength(2**30)
        caption = plain_label("In PowerShell" if sys.platform == "win32" else "As a command", "muted")
        self.setLayout(row(caption, (self.line, 1), self.copy_button))
