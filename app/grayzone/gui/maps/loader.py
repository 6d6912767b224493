"""The two maps as they become available: provisional, then finished in another process."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.background.jobs import Job
from grayzone.gui.session import Session
from grayzone.maps.text_maps import TextMap
from grayzone.maps.views import BEHAVIOR, TOPIC, TOPIC_OF, VIEWS
from grayzone.project.file_state import FileState
from grayzone.project.mapping import MapCalls

if TYPE_CHECKING:
    from grayzone.maps.maps import Map

# The topic map of texts other than the responses, as messages name it.
_OF_TEXTS = "texts’ topic"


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
        self._working_on, self._are_texts_mapped = BEHAVIOR, True
        state = FileState.of(session.project)
        self.view = TOPIC if state.setting("view") == TOPIC else BEHAVIOR
        self._of = state.setting(TOPIC_OF)
        self.problems: dict[str, str] = {}
        self.job = Job(self)
        self.job.done.connect(self._finished)
        self.job.failed.connect(self._failed)
        self.job.cancelled.connect(self._cancelled)
        # A run stores answers every moment, so the map of its texts waits until they have stopped coming.
        self._lull = QTimer(self, singleShot=True, interval=5000)
        self._lull.timeout.connect(self._follow_texts)
        session.scores_changed.connect(self._lull.start)
        session.blind_changed.connect(self._follow_audit)
        self._load()

    @property
    def of(self) -> str:
        """The texts that the topic map shows, or "" for the responses. An audit hides all others."""
        return "" if self._session.blind else self._of

    @property
    def current(self) -> "Map | None":
        return self._loaded.get(self._key(self.view))

    @property
    def current_of_texts(self) -> TextMap | None:
        return self.current if isinstance(self.current, TextMap) else None

    @property
    def problem(self) -> str | None:
        return self.problems.get(self._key(self.view))

    def show(self, view: str) -> None:
        self.view = view
        self._session.remember("view", view)
        self._follow_texts()
        self.changed.emit()

    def show_texts(self, of: str) -> None:
        """Show the topic map of notes, a grader or a column, or with "" of the responses."""
        if of != self._of:
            self._loaded.pop(_OF_TEXTS, None)
        self._session.saving.emit()
        self._of = of
        self.problems.pop(_OF_TEXTS, None)
        self._session.remember(TOPIC_OF, of)
        self.show(TOPIC)

    def compute(self, view: str, source: dict[str, str] | None = None) -> None:
        """Compute a map at the user's request, which also allows its model to be downloaded."""
        self._download = self._download or view == TOPIC
        self.problems.pop(self._key(view), None)
        self._start(self._key(view), source)

    def stop(self) -> None:
        self._lull.stop()
        self.job.stop()

    def _key(self, view: str) -> str:
        return _OF_TEXTS if view == TOPIC and self.of else view

    def _follow_texts(self) -> None:
        if self._key(self.view) == _OF_TEXTS:
            self._load(texts_only=bool(self._loaded))

    def _follow_audit(self) -> None:
        if self._of:
            self.changed.emit()

    def _load(self, *, texts_only: bool = False) -> None:
        calls, of = MapCalls.of(self._session.project), self._of
        maps, kept = calls.maps, {view: self._loaded.get(view) for view in VIEWS}
        # This load replaces any that is under way, so it must do that one's work too.
        texts_only = texts_only and not self._loader.busy

        def work() -> "tuple[dict[str, Map | None], TextMap | None, str]":
            loaded = kept if texts_only else {BEHAVIOR: maps.behavior_map(), TOPIC: maps.finished_map(TOPIC)}
            try:
                return loaded, calls.text_map(of) if of else None, ""
            except GrayzoneError as error:
                return loaded, None, str(error)

        def take(found: "tuple[dict[str, Map | None], TextMap | None, str]") -> None:
            loaded, of_texts, problem = found
            if of != self._of:
                of_texts, problem = None, ""
            # The map of the earlier texts stays until that of the present ones is ready.
            self._loaded = {
                **loaded,
                _OF_TEXTS: of_texts or (None if problem else self._loaded.get(_OF_TEXTS)),
            }
            self._are_texts_mapped = of_texts is not None
            if problem:
                self.problems[_OF_TEXTS] = problem
            if not texts_only:
                self._session.refit()
            self._continue()

        self._loader.run(work, take)

    def _unfinished(self) -> list[str]:
        views = [view for view in VIEWS if (found := self._loaded.get(view)) is None or found.provisional]
        return (
            [_OF_TEXTS, *views] if self._key(self.view) == _OF_TEXTS and not self._are_texts_mapped else views
        )

    def _continue(self) -> None:
        waiting = [key for key in self._unfinished() if key not in self.problems]
        # The map on screen goes first. Another resumes where it stopped.
        goes_first = waiting[:1] == [_OF_TEXTS] and self._working_on != _OF_TEXTS
        if waiting and (goes_first or not self.job.running):
            self._start(waiting[0])
        self.changed.emit()

    def _start(self, key: str, source: dict[str, str] | None = None) -> None:
        self._working_on = key
        asked = {"view": TOPIC, "of": self._of} if key == _OF_TEXTS else {"view": key}
        asked |= source or {"model": chosen_model()}
        stage = f"Computing the {asked['view']} map"
        self.job.start_call(stage, self._session.project, "compute_map", download=self._download, **asked)
        self.changed.emit()

    def _finished(self) -> None:
        also = " The predictions use it too, so they may shift a little." if self._working_on == TOPIC else ""
        self._session.announced.emit(f"The {self._working_on} map is ready.{also}")
        if self._working_on == _OF_TEXTS:
            # The worker stored its own choice, and another may have been made since.
            self._session.remember(TOPIC_OF, self._of)
        self._load(texts_only=self._working_on == _OF_TEXTS)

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
