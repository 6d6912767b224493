"""Tab goes through a window as it is laid out. Left alone, Qt goes by when each widget was made."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget


def move_focus(window: QWidget, forward: bool) -> bool:
    """Move the focus to the next or previous stop. Stops are found anew, since panels come and go."""
    stops, now = list(tab_stops(window))[:: 1 if forward else -1], window.focusWidget() or window
    after = [at + 1 for at, stop in enumerate(stops) if stop.isAncestorOf(now) or stop is now]
    # A panel that was clicked has the focus without being a stop.
    within = [at for at, stop in enumerate(stops) if now.isAncestorOf(stop)]
    if stops:
        stops[[*after, *within, 0][0] % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)
    return bool(stops)


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None:
        yield widget
        return
    if isinstance(layout := widget.layout(), QBoxLayout):
        children = list(_laid_out(layout))
    else:
        children = _by_place(widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly))
    for child in children:
        if child.isVisible() and child.isEnabled() and not child.isWindow():
            yield from tab_stops(child)


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if (inner := item.layout()) is not None:
            yield from (
                _laid_out(inner) if isinstance(inner, QBoxLayout) else _by_place(list(_laid_out(inner)))
            )
        elif (widget := item.widget()) is not None:
            yield widget


def _by_place(widgets: list[QWidget]) -> list[QWidget]:
    """Sort widgets line by line, where a line is those that reach up beside the topmost."""
    ordered: list[QWidget] = []
    while rest := [each for each in widgets if each not in ordered]:
        top = min(rest, key=QWidget.y)
        ordered += sorted(
            (each for each in rest if each.y() <= top.geometry().center().y() or each is top), key=QWidget.x
        )
    return ordered
