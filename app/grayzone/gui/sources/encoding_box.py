"""The choice of an encoding in the import preview."""

from PySide6.QtWidgets import QComboBox

from grayzone.gui.widgets.parts import named

_ENCODINGS = {
    "Automatic": None,
    "UTF-8": "utf-8",
    "UTF-16 LE": "utf-16-le",
    "UTF-16 BE": "utf-16-be",
    "Western (Windows)": "windows-1252",
    "Western (Mac)": "mac-roman",
    "Central European": "windows-1250",
    "Cyrillic": "windows-1251",
    "Greek": "windows-1253",
    "Turkish": "windows-1254",
    "Hebrew": "windows-1255",
    "Arabic": "windows-1256",
    "Simplified Chinese": "gb18030",
    "Traditional Chinese": "cp950",
    "Japanese": "cp932",
    "Korean": "cp949",
}


def encoding_box() -> QComboBox:
    """Return a list of encodings whose `currentData` is Python's name for the chosen one."""
    box = named(QComboBox(), "Encoding")
    for title, name in _ENCODINGS.items():
        box.addItem(title, name)
    return box
