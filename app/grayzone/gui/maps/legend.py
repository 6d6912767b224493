"""The legend, which counts the rows of each category and on a click has the query hide it."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QResizeEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from grayzone.gui.maps.marks import shape_icon
from grayzone.gui.maps.scene import Key
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import swatch
from grayzone.gui.widgets.text import CTRL, one_line
from grayzone.subsets import facets

_MOST_LINES = 3


class Legend(QListWidget):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self._scope = scope
        self._color_by = facets.LABEL
        self._keys: dict[str, Key] = {}
        self.setAccessibleName("Legend")
        self.setToolTip(f"Click to hide or show. {CTRL}+click to show only this.")
        self.setProperty("role", "flat")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self._toggle)

    def show_keys(self, color_by: str, keys: dict[str, Key]) -> None:
        self._color_by, self._keys = color_by, keys
        entries = [entry for key in keys for entry in self._entries(key)]
        # Items are reused, so that a refit between press and release does not swallow a click.
        while self.count() > len(entries):
            self.takeItem(self.count() - 1)
        for at, (key, name, count, icon) in enumerate(entries):
            item = self.item(at) or QListWidgetItem(self)
            hidden = name in keys[key].hidden
            font = self.font()
            font.setStrikeOut(hidden)
            item.setText(f"{one_line(name, 48)} ({count})")
            item.setIcon(icon)
            item.setFont(font)
            muted = hidden or key != color_by
            item.setForeground(QColor(theme.colors().muted if muted else theme.colors().text))
            item.setData(Qt.ItemDataRole.UserRole, (key, name))
            item.setSizeHint(QSize(self.fontMetrics().horizontalAdvance(item.text()) + 38, self._line_height))
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self.show_keys(self._color_by, self._keys)

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + 5

    def _entries(self, key: str) -> list[tuple[str, str, str, QIcon]]:
        facet, counts, hidden = self._keys[key]
        entries = []
        for code, name in enumerate(facet.names):
            is_class = key == facets.LABEL and code < len(facet.names) - 1
            # Colored by label, these are the rows already listed as unknown.
            repeated = key == facets.STATUS and code == facets.NO_LABEL and self._color_by == facets.LABEL
            if (counts[code].any() or is_class) and not repeated:
                color = theme.data_color(facet.colors[code])
                icon = swatch(color, filled=name not in hidden) if key == self._color_by else shape_icon(code)
                entries.append((key, name, facets.count_in_words(*counts[code]), icon))
        return entries

    def _fit_height(self) -> None:
        self.doItemsLayout()
        lines = len({self.visualItemRect(self.item(at)).top() for at in range(self.count())})
        self.setFixedHeight(min(max(lines, 1), _MOST_LINES) * self._line_height + 2)

    def _toggle(self, item: QListWidgetItem) -> None:
        key, name = item.data(Qt.ItemDataRole.UserRole)
        is_only = bool(QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier)
        if key.startswith(facets.TAG_PREFIX):
            # A query has the rows with the tag, or all the others.
            tag = key.removeprefix(facets.TAG_PREFIX)
            if name in self._keys[key].hidden and not is_only:
                self._scope.hide(facets.LABEL, ())
            elif (name == tag) == is_only:
                self._scope.hide(
                    facets.LABEL, set(self._scope.facet(facets.LABEL).names) - {tag}, excluding=False
                )
            else:
                self._scope.hide(facets.LABEL, {tag}, excluding=True)
        elif is_only:
            self._scope.hide(key, set(self._scope.facet(key).names) - {name}, excluding=False)
        else:
            self._scope.hide(key, self._scope.hidden(key) ^ {name})
