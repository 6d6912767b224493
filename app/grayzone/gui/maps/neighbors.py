"""The responses most like the current one, found off the UI thread."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.session import Session
from grayzone.project.mapping import MapCalls


class Neighbors(QObject):
    """Finds the current row's neighbors.

    `nearest` and `labeled` list (row, similarity), one row for each distinct text, nearest first.
    """

    changed = Signal()

    def __init__(self, session: Session, navigator: Navigator, maps: MapLoader) -> None:
        super().__init__(session)
        self._session = session
        self._navigator = navigator
        self._maps = maps
        self._task, self._quick_task = session.new_task(), session.new_task(linear=True)
        self.nearest: list[tuple[int, float]] = []
        self.labeled: list[tuple[int, float]] = []
        navigator.moved.connect(self._forget)
        for signal in (navigator.moved, maps.changed, session.refitted):
            signal.connect(self._find)

    def _forget(self) -> None:
        self.nearest, self.labeled = [], []
        self.changed.emit()

    def _find(self) -> None:
        if self._maps.current is None:
            return
        row, view, given = self._navigator.row, self._maps.view, self._session.row_labels.given
        find = partial(MapCalls.of(self._session.project).maps.nearest, view, row, given)
        if of_texts := self._maps.current_of_texts:
            find = partial(of_texts.nearest, row, given)

        def take(found: tuple[list[tuple[int, float]], ...]) -> None:
            if row == self._navigator.row:
                self.nearest, self.labeled = found
                self.changed.emit()

        # Once the model is ready, so are the vectors, and a small project need not wait a frame.
        (self._quick_task if self._session.is_model_ready else self._task).run(find, take)
