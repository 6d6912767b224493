"""Asking for several of a file's columns."""

from collections.abc import Collection, Sequence

from PySide6.QtWidgets import QListWidget, QWidget

from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import named
from grayzone.gui.widgets.text import one_line, plain_label


def ask_columns(
    parent: QWidget, title: str, advice: str, columns: Sequence[str], chosen: Collection[str] = ()
) -> list[str] | None:
    listing = named(QListWidget(), title)
    listing.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
    listing.addItems([one_line(name, 60) for name in columns])
    for at, name in enumerate(columns):
        listing.item(at).setSelected(name in chosen)
    if not dialogs.ask_form(parent, title, "Use these", plain_label(advice), listing):
        return None
    return [name for at, name in enumerate(columns) if listing.item(at).isSelected()]
