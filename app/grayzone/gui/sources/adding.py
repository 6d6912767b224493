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

_ADDED = "Added the responses. Your labels are kept. File → Remove the file added last takes them out again."
_DOUBTFUL = "What is shown was not added: it is unlike the project’s earlier files, or was removed before."


class AddCommands(QObject):
    added = Signal(str)  # With what to say.
    joined = Signal(str)  # With what to say of the columns.
    new_project_asked = Signal(list)  # With the files that were dropped.

    def __init__(self, parent: QWidget, session: Session, commands: Actions) -> None:
        super().__init__(parent)
        self._parent, self._session, self._task = parent, session, session.new_task()
        self.left_out = ""  # What the last addition said of files that it did not take.
        self.added.connect(lambda _: setattr(self, "left_out", ""))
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

    def preview(self, paths: list[Path], *, dropped: bool = False, why: str = "") -> None:
        """Show files before they are added, and `why`. Dropped ones may be meant for a new project."""
        from grayzone.gui.sources.import_dialog import ImportDialog

        def start_anew() -> None:
            dialog.reject()
            self.new_project_asked.emit(paths)

        if paths:
            instead = [button("New project instead", start_anew)] if dropped else []
            dialog = ImportDialog(self._parent, paths, self._session.project, instead, why)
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

        def show(added: int) -> None:
            if added:
                self.added.emit(_ADDED)
            else:
                say(f"Nothing is new in {', '.join(map(str, folders))}.")

        def ask(error: GrayzoneError) -> None:
            if isinstance(error, LogsLeftOut):
                self.preview(error.doubtful, why=_DOUBTFUL)
                if error.added:
                    self.added.emit(_ADDED)
                self.left_out = str(error)
                self._session.noted.emit(self.left_out)
            elif all(map(Path.is_dir, folders)):
                self.preview(folders)
            else:
                raise error

        if not self._task.busy:
            say("Taking what is new…")
            self._task.run(imports.add_files, show, ask, on_failure=lambda: say(""))
