"""The two maps as they become available: provisional, then finished in another process."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.background.jobs import Job
from grayzone.gui.session import Session
from grayzone.maps.views import BEHAVIOR, TOPIC, VIEWS
from grayzone.project.file_state import FileState
from grayzone.project.mapping import MapCalls

if TYPE_CHECKING:
    from grayzone.maps.maps import Map


def chosen_model() -> str:
    """Return the user's embedding model, or "" to go by each project's language."""
    return preferences.get("embedding_model", "")


class MapLoader(QObject):
    """Loads the maps, and has the missing ones computed. `problems` says why one is not being computed."""

    changed = Signal()

    def __init__(self, session: Session, *, download: bool) -> None:
        super().__init__(session)
        self._session = session
        self._download = download
        self._loader = session.new_task()
        self._loaded: dict[str, Map | None] = {}
        self._working_on = BEHAVIOR
        self.view = TOPIC if FileState.of(session.project).setting("view") == TOPIC else BEHAVIOR
        self.problems: dict[str, str] = {}
        self.job = Job(self)
        self.job.done.connect(self._finished)
        self.job.failed.connect(self._failed)
        self.job.cancelled.connect(self._cancelled)
        self._load()

    @property
    def current(self) -> "Map | None":
        return self._loaded.get(self.view)

    def show(self, view: str) -> None:
        self.view = view
        self._session.remember("view", view)
        self.changed.emit()

    def compute(self, view: str, source: dict[str, str] | None = None) -> None:
        """Compute a map at the user's request, which also allows its model to be downloaded."""
        self._download = self._download or view == TOPIC
        self.problems.pop(view, None)
        self._start(view, source)

    def _load(self) -> None:
        maps = MapCalls.of(self._session.project).maps

        def take(loaded: "dict[str, Map | None]") -> None:
            self._loaded = loaded
            self._session.refit()
            self._continue()

        self._loader.run(lambda: {BEHAVIOR: maps.behavior_map(), TOPIC: maps.finished_map(TOPIC)}, take)

    def _unfinished(self) -> list[str]:
        return [view for view in VIEWS if (found := self._loaded.get(view)) is None or found.provisional]

    def _continue(self) -> None:
        waiting = [view for view in self._unfinished() if view not in self.problems]
        if waiting and not self.job.running:
            self._start(waiting[0])
        self.changed.emit()

    def _start(self, view: str, source: dict[str, str] | None = None) -> None:
        self._working_on = view
        stage = f"Computing the {view} map"
        source = source or {"model": chosen_model()}
        self.job.start_call(
            stage, self._session.project, "compute_map", view=view, download=self._download, **source
        )
        self.changed.emit()

    def _finished(self) -> None:
        also = " The predictions use it too, so they may shift a little." if self._working_on == TOPIC else ""
        self._session.announced.emit(f"The {self._working_on} map is ready.{also}")
        self._load()

    def _failed(self, error: Exception) -> None:
        expected = isinstance(error, GrayzoneError)
        self.problems[self._working_on] = str(error) if expected else "An unexpected error stopped it."
        self._session.announced.emit(
            f"The {self._working_on} map was not computed. {error if expected else ''}"
        )
        self._continue()
        if not expected:
            raise error

    def _cancelled(self) -> None:
        for view in self._unfinished():
            self.problems.setdefault(view, "You canceled it.")
        self.changed.emit()
