"""The menu that narrows the map to chosen values of any column."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QToolButton
from shiboken6 import isValid

from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope, facet_title
from grayzone.gui.widgets.text import plain_caption
from grayzone.gui.window.actions import Actions
from grayzone.subsets.facets import Facet


class FilterButton(QToolButton):
    def __init__(self, session: Session, scope: Scope, commands: Actions) -> None:
        super().__init__()
        self._scope = scope
        self._commands = commands
        self._task = session.new_task(linear=True)
        self.setToolTip("Show only some responses. Next then serves only those.")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setCheckable(True)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._list_facets)
        scope.changed.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        active = len(self._scope.hidden)
        self.setText(f"Filter ({active}) ▾" if active else "Filter ▾")
        self.setChecked(active > 0)

    def _list_facets(self) -> None:
        menu = self.menu()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        for key in self._scope.facet_keys:
            values = menu.addMenu(
                plain_caption(facet_title(key)) + (" •" if key in self._scope.hidden else "")
            )
            values.aboutToShow.connect(partial(self._list_values, values, key))
        menu.addSeparator()
        menu.addAction(self._commands["clear_filters"])

    def _list_values(self, menu: QMenu, key: str) -> None:
        menu.clear()
        menu.addAction("Reading…").setEnabled(False)
        self._task.run(self._scope.facet_maker(key), partial(self._show_values, menu, key))

    def _show_values(self, menu: QMenu, key: str, facet: Facet) -> None:
        if not isValid(menu):
            return
        menu.clear()
        hidden = self._scope.hidden.get(key)
        for name, count in zip(facet.names, np.bincount(facet.codes), strict=False):
            if count:
                action = menu.addAction(f"{plain_caption(name)}\t{count:,}")
                action.setCheckable(True)
                action.setChecked(hidden is not None and name not in hidden)
                action.triggered.connect(partial(self._toggle, key, name))

    def _toggle(self, key: str, name: str, _checked: bool = False) -> None:
        """The first tick shows only that value; further ticks add to it; none shows all again."""
        names = set(self._scope.facet(key).names)
        hidden = self._scope.hidden.get(key, names) ^ {name}
        self._scope.set_hidden(key, set() if hidden == names else hidden)
