"""The commands that add rows or columns to the open project."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError, LogsLeftOut
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import button
from grayzone.gui.window.actions import Actions
from grayzone.project.imports import Imports
from grayzone.sources.opening import SUFFIXES

_ADDED = "Added the responses. Your labels are kept."


class AddCommands(QObject):
    added = Signal(str)  # With what to say.
    joined = Signal(str)  # With what to say of the columns.
    new_project_asked = Signal(list)  # With the files that were dropped.

    def __init__(self, parent: QWidget, session: Session, commands: Actions) -> None:
        super().__init__(parent)
        self._parent, self._session, self._task = parent, session, session.new_task()
        commands.bind(
            parent,
            add_files=lambda: self.preview(dialogs.ask_open_paths(parent, "Add responses", list(SUFFIXES))),
            add_folder=self._add_folder,
            add_columns=self._add_columns,
            take_new=self._take_new,
        )

    @property
    def busy(self) -> bool:
        return self._task.busy

    def preview(self, paths: list[Path], *, dropped: bool = False) -> None:
        """Show files before they are added. Dropped ones may be meant for a project of their own."""
        from grayzone.gui.sources.import_dialog import ImportDialog

        def start_anew() -> None:
            dialog.reject()
            self.new_project_asked.emit(paths)

        if paths:
            instead = [button("New project instead", start_anew)] if dropped else []
            dialog = ImportDialog(self._parent, paths, self._session.project, instead)
            dialog.created.connect(lambda: self.added.emit(_ADDED))
            dialog.open()

    def _add_folder(self) -> None:
        self.preview(dialogs.ask_open_folder(self._parent, "Add a folder of responses"))

    def _add_columns(self) -> None:
        from grayzone.gui.sources.columns_dialog import ColumnsDialog

        paths = dialogs.ask_open_paths(self._parent, "Add columns", list(SUFFIXES))
        if paths[1:]:
            raise GrayzoneError("Add the columns of one file at a time.")
        for path in paths:
            dialog = ColumnsDialog(self._parent, self._session, path)
            dialog.joined.connect(self.joined)
            dialog.open()

    def _take_new(self) -> None:
        """Add what is new in the project's folder. Only files that need a choice are previewed."""
        imports, say = Imports.of(self._session.project), self._session.announced.emit
        if not (folders := imports.folders()):
            return self._add_folder()

        def take() -> tuple[int, str]:
            try:
                added = imports.add_files()
            except LogsLeftOut as error:
                return error.added, str(error)
            return added, _ADDED if added else f"Nothing is new in {', '.join(map(str, folders))}."

        def show(added: int, message: str) -> None:
            (self.added.emit if added else say)(message)

        def ask(error: GrayzoneError) -> None:
            if not all(map(Path.is_dir, folders)):
                raise error
            self.preview(folders)

        if not self._task.busy:
            say("Taking what is new…")
            self._task.run(take, lambda taken: show(*taken), ask, on_failure=lambda: say(""))
