"""The list of keys and gestures."""

from collections.abc import Collection

from PySide6.QtWidgets import QFormLayout, QLayout, QWidget

from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import STRETCH, button, column, row
from grayzone.gui.widgets.text import CTRL, plain_label
from grayzone.gui.window.actions import CLASS_KEYS, MENUS, NEW_TAG, key_names

_ANSWER_KEYS = [
    (f"1 to {CLASS_KEYS}", "Label and move on"),
    ("0, -, Enter", "On a scale, type any number"),
    ("1 to 0, Alt+1 to 0", "Toggle a tag"),
    ("Enter", "Confirm the tags and move on"),
    (NEW_TAG, "Add a tag"),
]
_GESTURES = [
    ("Drag", "Pan"),
    ("Wheel", "Zoom"),
    ("Click", "Read a response"),
    ("Shift+drag", "Lasso"),
    (f"{CTRL}+drag", "Select a box"),
]
_GAME_KEYS = [
    ("Space", "Deal a round"),
    ("Digit or arrow", "Give a verdict"),
    ("J, K, L, or Esc", "Say how sure, or go back"),
    ("Arrows, Enter", "As a debater, show a pixel"),
]
_WORD_KEYS = [
    ("Digit or arrow", "Give a verdict"),
    ("Q", "Ask a question"),
    ("M", "Another round"),
    ("R", "Debate anew"),
]
_PAIR_KEYS = [
    ("Left, Right", "Choose the side to label"),
    ("Up, Down", "Choose the prompt"),
    ("R", "Show the side’s next reply"),
]


class ShortcutSheet(Dialog):
    def __init__(self, parent: QWidget, only: Collection[str] | None = None) -> None:
        """List all keys and gestures, or just the commands in `only`."""
        super().__init__(parent, "Keyboard and mouse")
        keys = {
            title.replace("&", ""): [
                (key_names(command), command.title.rstrip("…"))
                for command in commands
                if command.keys
                and not command.name.startswith("class_")
                and (only is None or command.name in only)
            ]
            for title, commands in MENUS.items()
        }
        keys["Label"][:0] = _ANSWER_KEYS
        keys["Mouse, on the map"] = _GESTURES
        keys["Pixel game"], keys["Debate in words"] = _GAME_KEYS, _WORD_KEYS
        keys["Replies side by side"] = _PAIR_KEYS
        columns = [
            ["Label", "Edit", "File"],
            ["Read", "Mouse, on the map", "Check"],
            ["View", "Graders", "Replies side by side", "Pixel game", "Debate in words"],
        ]
        if only is not None:
            columns = [["Label", "Edit", "File"], ["Read"]]
        sections = (
            column(*(_section(t, keys[t]) for t in titles), STRETCH, spacing=16) for titles in columns
        )
        close = row(STRETCH, button("Close", self.accept))
        self.setLayout(column(row(*sections, spacing=40), close, margin=20))


def _section(title: str, entries: list[tuple[str, str]]) -> QLayout:
    form = QFormLayout()
    form.setVerticalSpacing(3)
    form.addRow(plain_label(title, "heading"))
    for keys, meaning in entries:
        key_label = plain_label(keys, "muted")
        key_label.setMinimumWidth(130)
        form.addRow(key_label, plain_label(meaning))
    return form
