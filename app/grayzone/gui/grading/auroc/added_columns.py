"""The numeric columns that the analyst has added as graders, and the menu that adds them."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import menu_button
from grayzone.gui.widgets.text import plain_caption


class AddedColumns(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._numeric: list[str] | None = None
        self._task = session.new_task()
        self.names: list[str] = session.project.graders.added_columns()
        self.button = menu_button("Add a column")
        self.button.setToolTip("Treat a numeric column of your own as a grader")
        self.button.menu().aboutToShow.connect(self._fill_menu)

    def find_numeric(self) -> None:
        def take(names: list[str]) -> None:
            self._numeric = names
            self._fill_menu()

        if self._numeric is None and not self._task.busy:
            self._task.run(self._session.project.graders.numeric_columns, take)

    def toggle(self, name: str, _checked: bool = False) -> None:
        graders = self._session.project.graders
        graders.toggle_column(name)
        self.names = graders.added_columns()
        self.changed.emit()

    def _fill_menu(self) -> None:
        menu = self.button.menu()
        menu.clear()
        for name in self._numeric or ():
            action = menu.addAction(plain_caption(name))
            action.setCheckable(True)
            action.setChecked(name in self.names)
            action.triggered.connect(partial(self.toggle, name))
        if not self._numeric:
            menu.addAction("Looking…" if self._numeric is None else "No column is numeric").setEnabled(False)
