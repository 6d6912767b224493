"""The responses most like the current one, found off the UI thread."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from grayzone.arrays import Floats, Ints
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.session import Session

_COUNT = 6


class Neighbors(QObject):
    """`nearest` and `labeled` list (row, similarity), one row for each distinct text, nearest first."""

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
        atlas, point_of_row = self._session.bench.atlas, self._session.responses.point_of_row

        def find() -> list[list[tuple[int, float]]]:
            similarities = atlas.similarities(view, int(point_of_row[row]))
            others = np.flatnonzero(point_of_row != point_of_row[row])
            labeled = np.flatnonzero(given)
            return [_closest(rows, point_of_row, similarities) for rows in (others, labeled[labeled != row])]

        def take(found: list[list[tuple[int, float]]]) -> None:
            if row == self._navigator.row:
                self.nearest, self.labeled = found
                self.changed.emit()

        # Once the model is ready, so are the vectors, and a small project need not wait a frame.
        (self._task if self._session.row_labels.prediction is None else self._quick_task).run(find, take)


def _closest(rows: Ints, point_of_row: Ints, similarities: Floats) -> list[tuple[int, float]]:
    first_row = np.full(len(similarities), -1)
    first_row[point_of_row[rows[::-1]]] = rows[::-1]
    points = np.flatnonzero(first_row >= 0)
    if len(points) > _COUNT:
        points = points[np.argpartition(-similarities[points], _COUNT)[:_COUNT]]
    return [(int(first_row[at]), float(similarities[at])) for at in points[np.argsort(-similarities[points])]]
