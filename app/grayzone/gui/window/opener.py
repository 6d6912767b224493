"""Reading a project, and importing what shows it, off the UI thread."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.background.tasks import LatestTask, is_user_waiting

if TYPE_CHECKING:
    from grayzone.gui.sources.import_dialog import ImportDialog
    from grayzone.project import Project

_import_workspace = partial(import_module, "grayzone.gui.window.workspace")
_import_hand_out_view = partial(import_module, "grayzone.gui.team.hand_out_view")


class Opener(QObject):
    """Opens projects on a thread, and delivers only the one last asked for."""

    failed = Signal()
    progressed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task = LatestTask(self)
        self._previews = LatestTask(self)
        self._wanted: object = None

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    def warm_up(self) -> None:
        """Import while the user is still choosing a file."""
        if not self.busy:
            self._task.run(_import_workspace, lambda _: None)

    def preview(self, parent: QWidget, paths: list[Path], created: Callable[[Path], object]) -> None:
        """Show files of responses, from which the user may make a project."""

        def load() -> "type[ImportDialog]":
            from grayzone.gui.sources.import_dialog import ImportDialog
            from grayzone.sources.download import download_folder

            download_folder()  # It imports too.
            return ImportDialog

        def show(make: "type[ImportDialog]") -> None:
            dialog = make(parent, paths)
            dialog.created.connect(created)
            dialog.open()

        self._previews.run(load, show)

    def open(self, path: Path, show: "Callable[[Project], None]", remove: Sequence[str] = ()) -> None:
        """Open a project, after taking the files in `remove` out of it."""
        request = self._wanted = object()
        labeler = preferences.get("labeler")

        def tell(stage: str, done: int, total: int) -> None:
            if request is self._wanted:
                with suppress(RuntimeError):  # The window was destroyed meanwhile.
                    self.progressed.emit(f"{stage}: {done / total:.0%}" if total else f"{stage}…")

        def read() -> "Project":
            from grayzone.project import Project

            project = Project.open(path, progress=tell)
            try:
                if remove:
                    project.remove_file(remove)
                from grayzone.project.team_views import TeamViews

                hand_out = TeamViews.of(project).handed_out
                if labeler and not (hand_out and hand_out.recipient):
                    project.labeler = labeler
                (_import_hand_out_view if hand_out else _import_workspace)()
            except BaseException:
                project.close()
                raise
            preferences.remember_project(project.path)
            return project

        def deliver(project: "Project") -> None:
            if request is not self._wanted:
                project.close()
            elif QApplication.activeModalWidget() is not None or is_user_waiting():
                # The dialog or the work may belong to the project that is about to close.
                QTimer.singleShot(50, self, lambda: deliver(project))
            else:
                self._wanted = None
                show(project)

        def give_up() -> None:
            if request is self._wanted:
                self._wanted = None
                self.failed.emit()

        def refuse(error: GrayzoneError) -> None:
            if not self.busy:  # Or else another project has been asked for since.
                raise error

        self._task.run(read, deliver, refuse, on_failure=give_up)

    def cancel(self) -> None:
        self._wanted = None
