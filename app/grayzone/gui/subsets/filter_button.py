"""The menu that writes a query from ticks, and keeps the saved ones."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget
from shiboken6 import isValid

from grayzone.arrays import Ints
from grayzone.gui.session import Session
from grayzone.gui.subsets.dates import days_of, show_dates
from grayzone.gui.subsets.query_help import add_query_help
from grayzone.gui.subsets.saved import add_saved_queries
from grayzone.gui.subsets.scope import Scope, facet_title
from grayzone.gui.widgets.text import plain_caption
from grayzone.project.queries import Queries
from grayzone.subsets import facets
from grayzone.subsets.facets import Facet
from grayzone.subsets.ticking import families

_TICKING_KEYS = Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter


class FilterButton(QToolButton):
    def __init__(self, session: Session, scope: Scope) -> None:
        super().__init__()
        self._session, self._scope = session, scope
        self._task = session.new_task(linear=True)
        self.setText("Filter ▾")
        self.setToolTip("Tick values to write a query, or use a saved one")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._list_facets)

    def _list_facets(self) -> None:
        menu, scope = self.menu(), self._scope
        scope.wait()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        for key in scope.facet_keys:
            values = ValuesMenu(menu, scope, key)
            values.aboutToShow.connect(partial(self._read, values, key))
            menu.addMenu(values)
        menu.addSeparator()
        if not self._session.blind:
            add_saved_queries(menu, self, self._session, scope)
        menu.addAction("Clear the search", scope.clear_query)
        add_query_help(menu)

    def _read(self, menu: "ValuesMenu", key: str) -> None:
        make, queries = self._scope.facet_maker(key), Queries.of(self._session.project)

        def read() -> Callable[[], None]:
            name = key.removeprefix(facets.COLUMN_PREFIX)
            if name != key and (days := days_of(queries, name)):
                return partial(show_dates, menu, self, self._scope, name, *days)
            return partial(menu.show_values, make(), make().counts())

        menu.clear()
        menu.addAction("Reading…").setEnabled(False)
        self._task.run(read, lambda show: show() if isValid(menu) else None)


class ValuesMenu(QMenu):
    """Stays open while values are ticked. The first tick shows only that value, and none shows all again."""

    def __init__(self, parent: QWidget, scope: Scope, key: str) -> None:
        super().__init__(plain_caption(facet_title(key)) + " •" * scope.in_force.names_field(key), parent)
        self._scope, self._key = scope, key
        self._names: set[str] = set()
        self._ticked: set[str] = set()
        self._members: dict[QAction, set[str]] = {}
        # It has no parent, since clear() deletes the actions that the menu owns.
        self._invert = QAction("All but these")
        self._invert.triggered.connect(lambda: self._tick_others())
        self._excluding = False

    def show_values(self, facet: Facet, counts: Ints) -> None:
        self.clear()
        count_of = {name: count for name, count in zip(facet.names, counts, strict=True) if count.any()}
        self._names, self._members = set(facet.names), {}
        hidden = self._scope.hidden(self._key)
        self._ticked = self._names - hidden if hidden else set()
        self._excluding = bool(hidden) and self._scope.in_force.excludes(self._key)
        self.addAction(self._invert)
        # The counts of tags do not add up, since a row may have several.
        for group in (
            {} if isinstance(facet, facets.TagFacet) else families(facet),
            {name: {name} for name in count_of},
        ):
            self.addSeparator()
            for title, names in group.items():
                count = sum((count_of[name] for name in names if name in count_of), 0 * counts[0])
                action = self.addAction(f"{plain_caption(title)}\t{facets.count_in_words(*count)}")
                action.setCheckable(True)
                action.triggered.connect(partial(self._toggle, names))
                self._members[action] = names
        self._show_ticks()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (action := self.actionAt(event.position().toPoint())) and action.isCheckable():
            action.trigger()
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _TICKING_KEYS and (action := self.activeAction()) and action.isCheckable():
            action.trigger()
        else:
            super().keyPressEvent(event)

    def _toggle(self, names: set[str], _checked: bool = False) -> None:
        self._tick(names if names <= self._ticked else names - self._ticked)

    def _tick_others(self) -> None:
        self._excluding = not self._excluding
        self._tick(self._names)

    def _tick(self, flipped: set[str]) -> None:
        self._ticked ^= flipped
        self._excluding &= bool(self._ticked)
        hidden = self._names - self._ticked if self._ticked else set()
        self._scope.hide(self._key, hidden, excluding=self._excluding)
        self._show_ticks()

    def _show_ticks(self) -> None:
        self._invert.setEnabled(bool(self._ticked))
        for action, names in self._members.items():
            action.setChecked(names <= self._ticked)
