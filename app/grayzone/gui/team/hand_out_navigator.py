"""The way through a hand-out: the file's order, then the rows that were skipped, then the last screen."""

import numpy as np
from PySide6.QtCore import Signal

from grayzone.gui.labeling.navigator import Navigator


class HandOutNavigator(Navigator):
    """Moves through a hand-out. It needs no bookmark, since the labels say where the colleague stopped."""

    finished = Signal()
    is_finished = False

    @property
    def can_go_back(self) -> bool:
        return self.is_finished or bool(self._trail) or self.row > 0

    def title(self, row: int) -> str:
        return f"{self._session.responses.noun} {row + 1:,}"

    def unlabeled(self) -> list[int]:
        return list(np.flatnonzero(~self._session.answers.read).tolist())

    def back(self) -> None:
        if self.is_finished:
            self._show(self.row)
            return
        if not self._trail and self.row:
            self._trail.append(self.row - 1)  # It was labeled in an earlier sitting.
        super().back()

    def advance(self) -> None:
        others = [row for row in self.unlabeled() if row != self.row]
        if self._ahead:
            self._visit(self._ahead.pop())
        elif not others:
            self.finish()
        elif others[-1] > self.row:
            self._visit(next(row for row in others if row > self.row))
        else:
            self._visit(others[0])
            self._session.announced.emit("These are the ones that you skipped. Finish leaves them unlabeled.")

    def step(self) -> None:
        """Go on even to a labeled row, so that one can read through one's answers."""
        if self._ahead or self.row + 1 == len(self._session.responses):
            self.advance()
        else:
            self._visit(self.row + 1)

    def skip(self) -> None:
        self.advance()

    def finish(self) -> None:
        self.is_finished = True
        self.finished.emit()

    def _resume(self) -> None:
        unlabeled = self.unlabeled()
        self.row = unlabeled[0] if unlabeled else len(self._session.responses) - 1
        self.is_finished = not unlabeled

    def _show(self, row: int) -> None:
        self.row, self.is_finished = row, False
        self.moved.emit()
