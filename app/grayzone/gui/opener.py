"""Reading a project, and importing what shows it, off the UI thread."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from grayzone.gui import preferences
from grayzone.gui.tasks import LatestTask

if TYPE_CHECKING:
    from grayzone.project import Project

_import_workspace = partial(import_module, "grayzone.gui.workspace")


class Opener(QObject):
    """Only the project last asked for is delivered."""

    failed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task = LatestTask(self)
        self._wanted: object = None

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    def warm_up(self) -> None:
        """Import while the user is still choosing a file."""
        if not self.busy:
            self._task.run(_import_workspace, lambda _: None)

    def open(self, path: Path, show: "Callable[[Project], None]") -> None:
        request = self._wanted = object()
        labeler = preferences.get("labeler")

        def read() -> "Project":
            from grayzone.project import Project

            _import_workspace()
            return Project.open(path, labeler=labeler)

        def deliver(project: "Project") -> None:
            if request is not self._wanted:
                project.close()
            elif QApplication.activeModalWidget() is not None:
                # The dialog may belong to the project that is about to close.
                QTimer.singleShot(50, self, lambda: deliver(project))
            else:
                self._wanted = None
                show(project)

        def fail(error: Exception) -> None:
            if request is self._wanted:
                self._wanted = None
                self.failed.emit()
                raise error

        self._task.run(read, deliver, fail)

    def cancel(self) -> None:
        self._wanted = None
