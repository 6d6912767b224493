"""The board of themes that the window shows, kept up with the notes."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from grayzone.errors import GrayzoneError
from grayzone.gui.background.jobs import Job
from grayzone.gui.background.tasks import raise_error
from grayzone.gui.session import Session
from grayzone.gui.themes.worker_calls import group
from grayzone.project.file_state import FileState
from grayzone.project.notes import NoteCalls
from grayzone.project.themes import ThemeCalls
from grayzone.store.row_texts import ALL_NOTES, TextSource
from grayzone.themes.board import Board

_SOURCE = "themes of"
_MOST_UNDONE = 30


class Desk(QObject):
    """Holds the `board`, saves each edit, and has new notes grouped. It works only while it `is_wanted`."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.job = Job(self, stay_warm=True)
        self._task = session.new_task()
        self.of = FileState.of(session.project).setting(_SOURCE, ALL_NOTES)
        self.sources: list[TextSource] = []
        self.board = self._latest = Board(self.of, [])  # The latest notes may still wait for their themes.
        self._before: list[Board] = []
        self._is_edit = self._is_overtaken = self.is_wanted = False
        self.job.done.connect(self._take)
        self.job.failed.connect(raise_error)
        for ended in (self.job.failed, self.job.cancelled):
            ended.connect(lambda *_: self.changed.emit())
        for signal in (session.notes_changed, session.scores_changed, session.question_changed):
            signal.connect(self.refresh)

    @property
    def can_undo(self) -> bool:
        return bool(self._before)

    def choose(self, of: str) -> None:
        self.of, self._before = of, []
        self._session.remember(_SOURCE, of)
        self.job.cancel()
        self.refresh()

    def refresh(self) -> None:
        if not self.is_wanted:
            return
        notes, calls, of = NoteCalls.of(self._session.project), ThemeCalls.of(self._session.project), self.of

        def read() -> tuple[list[TextSource], Board]:
            # A grader may be another question's.
            sources = notes.text_sources()
            return sources, calls.ungrouped(of if any(x.of == of for x in sources) else ALL_NOTES)

        self._task.run(read, lambda found: self._take_notes(*found))

    def edit(self, change: Callable[[Board], Board]) -> None:
        before = self.board
        self._save(change(before))
        self._before = [*self._before, before][-_MOST_UNDONE:]
        self.changed.emit()

    def undo(self) -> None:
        self._save(self._before[-1])
        self._before.pop()
        self.changed.emit()

    def take_kept(self) -> None:
        """Follow the file, in which keeping tags has saved the board."""
        self.board = self.board.fixed()
        if self.job.running:
            self._group_new_notes()
        self.changed.emit()

    def regroup(self, count: int | None) -> None:
        """Group afresh. With no count, the edits are forgotten and the themes follow the notes again."""
        if count is None:
            self.edit(lambda _: self._latest)
        else:
            self._start(count=count)

    def split(self, name: str) -> None:
        self._start(split=(self.board.to_json(), name))

    def _save(self, board: Board) -> None:
        calls = ThemeCalls.of(self._session.project)
        self._session.work_out(lambda: calls.save(board))
        self.board = board
        if self.job.running or not self._is_current():
            self._group_new_notes()

    def _is_current(self) -> bool:
        board, latest = self.board, self._latest
        return (board.of, board.fingerprint) == (latest.of, latest.fingerprint) and bool(board.themes)

    def _take_notes(self, sources: list[TextSource], notes: Board) -> None:
        is_new = (notes.of, notes.fingerprint) != (self._latest.of, self._latest.fingerprint)
        self.sources, self._latest = sources, notes
        if notes.of != self.board.of:
            self._before = []
        if notes.of != self.board.of or not self.board.themes or not notes.notes:
            self.board = notes
        if notes.notes and not self._is_current() and (is_new or not self.job.running):
            self._group_new_notes()
        self.changed.emit()

    def _group_new_notes(self) -> None:
        if self.job.running:
            self._is_overtaken = True
        elif self._latest.notes:
            self._start()

    def _start(self, **edit: object) -> None:
        project = self._session.project
        self._is_edit, self._is_overtaken = bool(edit), False
        where = {"path": str(project.path), "question": project.question, "of": self._latest.of}
        self.job.start("Grouping the notes", group, **where, **edit)
        self.changed.emit()

    def _take(self, found: dict[str, Any] | None) -> None:
        board = None if self._is_overtaken or not found else self._latest.with_json(found)
        if board is None:
            was_edit = self._is_edit
            if self._is_overtaken:
                self._group_new_notes()
            self.changed.emit()
            if was_edit:
                raise GrayzoneError("The notes or themes changed meanwhile. Try that again.")
        elif self._is_edit:
            self.edit(lambda _: board)
        else:
            self.board = board
            self.changed.emit()
