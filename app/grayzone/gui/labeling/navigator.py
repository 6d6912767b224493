"""Which response is being read, which came before, and which comes next."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.labeling.waiting import Waiting
from grayzone.project.file_state import FileState
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions

# Enough to stay ahead of the fastest typist between two refits.
_QUEUE_LENGTH = 8


class RowCursor(QObject):
    """The row that a reader shows."""

    moved = Signal()
    row = 0


class Navigator(RowCursor):
    """Moves the reader from row to row. The next rows are chosen ahead, so no key waits for the model."""

    worklist_changed = Signal()
    worklist_finished = Signal()

    def __init__(self, session: Session, scope: Scope) -> None:
        super().__init__(session)
        self._session = session
        self._scope = scope
        self._task = session.new_task(pause=30)  # The recolored map is painted first.
        self._queue: list[int] = []
        self._trail: list[int] = []
        self._ahead: list[int] = []
        self._passed: list[int] = []
        self._bookmark_key = self._query_put_aside = ""
        self._bookmark = QTimer(self, singleShot=True, interval=800)
        self._bookmark.timeout.connect(self.save_place)
        self._place_saved = True
        self.is_held = False  # The row shown is done with, and the worklist has yet to name the next.
        self.worklist: Worklist | None = None
        # While the rows are listed on screen, this goes to the next of them, in place of the queue.
        self.step_in_list: Callable[[], object] | None = None
        self._resume()
        session.question_changed.connect(self._resume)
        session.refitted.connect(self._refill)
        scope.chosen.connect(self._refill)

    @property
    def can_go_back(self) -> bool:
        return bool(self._trail)

    def title(self, row: int) -> str:
        """Return what the screen calls a row. An audit hides its number, which may tell the LLM."""
        return f"the {self._session.responses.noun}" if self._session.blind else f"row {row}"

    def follow(self, worklist: Worklist | None) -> None:
        """Serve a worklist's rows until they are done. None goes back to the model's queue."""
        left, self.worklist, self.is_held = self.worklist, worklist, False
        if left is not None and worklist is None:
            # The next key must not replace the last label given, nor an audit row show its prediction.
            self.go_to(Predictions.of(self._session.project).row_to_open(self.row))
            waiting = set(left.waiting() if left.blind else ())
            self._trail = [row for row in self._trail if row not in waiting]
            self._refill()
        was_blind, blind = self._session.blind, worklist is not None and worklist.blind
        if blind and not was_blind:
            self._query_put_aside = self._scope.query
        if worklist is not None:
            self._scope.select([])
            self._scope.clear_query()
            self.go_to(next(iter(worklist.waiting()), self.row))
        self._session.set_blind(blind, worklist.waiting if worklist else list)
        if was_blind and worklist is None and self._query_put_aside:
            # It could name hidden columns, but the rates that the audit was for are those of its rows.
            self._scope.query = self._query_put_aside
        self.worklist_changed.emit()

    def finish_worklist(self, message: str) -> None:
        """Leave the worklist, and lead to what it was for."""
        self.follow(None)
        self._session.announced.emit(message)
        self.worklist_finished.emit()

    def upcoming(self) -> list[int]:
        """Return the unlabeled rows that are served next, as things stand, from the current one on."""
        rows = [self.row, *(self.worklist.waiting()[:_QUEUE_LENGTH] if self.worklist else self._queue)]
        return [row for row in dict.fromkeys(rows) if not self._session.row_labels.given[row]]

    def go_to(self, row: int) -> None:
        self._ahead.clear()
        self._visit(row)

    def go_to_added(self, since: int) -> None:
        """Go to an unlabeled row from `since` on, and to one with a new text if there is any."""
        session, points = self._session, self._session.responses.point_of_row
        added = np.arange(len(points)) >= since
        for rows in (added & ~np.isin(points, points[:since]), added):
            if (row := Waiting(rows & (session.answers.labels < 0), []).first([], seed=since)) is not None:
                self.go_to(row)
                return

    def back(self) -> None:
        if self._trail:
            self._ahead.append(self.row)
            self._show(self._trail.pop())

    def advance(self) -> None:
        """Retrace the way after going back; otherwise serve the most useful row in scope."""
        self._passed.append(self.row)
        if self._ahead:
            self._visit(self._ahead.pop())
        elif self.worklist is not None:
            self._advance_in(self.worklist)
        elif self.step_in_list is not None:
            self.step_in_list()
        elif (row := self._waiting().first(self._queue, seed=self.row)) is not None:
            self._queue = self._queue[self._queue.index(row) + 1 :] if row in self._queue else []
            self._visit(row)
        else:
            everything = len(self._scope.rows) == len(self._session.responses)
            where = "" if everything else " among those shown or selected"
            self._session.announced.emit(f"No other {self._session.responses.noun}{where} is left to label.")
        if len(self._queue) < _QUEUE_LENGTH // 2:
            self._refill()

    def skip(self) -> None:
        if self.worklist is None:
            self._session.project.skip(self.row)
        self.advance()

    def save_place(self) -> None:
        if not self._place_saved:
            self._place_saved = True
            self._session.remember(self._bookmark_key, str(self.row))

    def _advance_in(self, worklist: Worklist) -> None:
        is_skipped_again = False
        if self.row not in worklist.done():
            is_skipped_again = self.row in worklist.passed
            worklist.pass_over(self.row)
        waiting = worklist.waiting()
        # Rows that were skipped come back at the end of a round, but cannot keep the next one away.
        if worklist.ran_out and (not waiting or (is_skipped_again and waiting[0] in worklist.passed)):
            self.is_held = True
            worklist.ran_out()
        elif waiting:
            self._visit(waiting[0])
        else:
            self.finish_worklist(f"{worklist.title}: all done.")

    def _resume(self) -> None:
        self._query_put_aside = ""
        self.follow(None)
        self.save_place()
        self._bookmark_key = f"row of question {Labels.of(self._session.project).question_id}"
        self._queue, self._trail, self._ahead, self._passed = [], [], [], []
        project = self._session.project
        self.row = Predictions.of(project).row_to_open(
            int(FileState.of(project).setting(self._bookmark_key, str(self.row)))
        )
        self.moved.emit()

    def _visit(self, row: int) -> None:
        if row != self.row:
            self._trail.append(self.row)
        self._show(row)

    def _show(self, row: int) -> None:
        self.row, self._place_saved, self.is_held = row, False, False
        self._bookmark.start()
        self.moved.emit()

    def _waiting(self) -> Waiting:
        session = self._session
        return Predictions.of(session.project).waiting(
            session.answers, self._scope.in_use, self.row, self._passed
        )

    def _refill(self) -> None:
        if self.worklist is not None:  # The queue would only take time from the keys.
            return
        model, answers = Predictions.of(self._session.project), self._session.answers
        waiting = self._waiting()

        def take(rows: list[int]) -> None:
            self._queue = rows

        self._task.run(lambda: model.suggest(answers, waiting, _QUEUE_LENGTH), take)
