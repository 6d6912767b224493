"""An open project as the window sees it: the latest labels and predictions, kept fresh off the UI thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from PySide6.QtCore import QObject, QTimer, Signal

from grayzone.errors import GrayzoneError, ProjectReplaced
from grayzone.gui.background.tasks import LatestTask, Result, run_while_painting
from grayzone.labeling.row_labels import RowLabels
from grayzone.project import Project
from grayzone.project.file_state import FileState
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.project import handle_on
from grayzone.project.themes import ThemeCalls
from grayzone.store.answers import Answers

_MOST_ROWS_INLINE = 10_000
_POLL_MILLISECONDS = 1500


class Session(QObject):
    """The state that all panels share. They edit through `editing`, and redraw on its signals."""

    labels_changed = Signal()
    question_changed = Signal()
    blind_changed = Signal()
    labeler_changed = Signal()
    refitted = Signal()
    scores_changed = Signal()
    notes_changed = Signal()
    rubric_changed = Signal()
    debates_changed = Signal()
    outdated = Signal()  # The file has gained rows or was replaced, so it must be opened again.
    polled = Signal()  # The file has been checked for what other programs did.
    project_made = Signal(object)  # The path of another project, which is to be opened.
    announced = Signal(str)
    noted = Signal(str)  # Like `announced`, for what must stay in sight until it is dismissed.
    saving = Signal()  # What is being typed is about to be needed.

    def __init__(self, project: Project, parent: QObject, *, predicts: bool = True) -> None:
        super().__init__(parent)
        self._predicts = predicts
        # Every panel holds arrays over these very rows.
        self.project = handle_on(project, keep_rows=True)
        self.responses = self.project.responses
        self.is_outdated = self.was_replaced = False
        self._is_large = len(self.responses) > _MOST_ROWS_INLINE
        self._question_id = Labels.of(self.project).question_id
        self._full = self.row_labels = RowLabels(Labels.of(self.project).answers())
        self.blind = self._holding = False
        # Until the first refit, a prediction is the one that the project kept.
        self.is_model_ready = False
        self._waiting: Callable[[], list[int]] = list
        self._score_revision = GraderViews.of(self.project).revision
        self._note_revision = ThemeCalls.of(self.project).note_revision
        self._rubric = self.project.rubric
        self._undo_and_redo = self._next_steps()
        self._tasks: list[LatestTask] = []
        self._refit = self.new_task()
        if predicts:
            self._show_kept_prediction()
        # Another window or a script may be labeling the same file.
        self._watch = QTimer(self, interval=_POLL_MILLISECONDS)
        self._watch.timeout.connect(self._poll_if_free)
        self._watch.start()
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.catch_up)

    @property
    def busy(self) -> bool:
        return any(task.busy for task in self._tasks)

    @property
    def refitting(self) -> bool:
        return self._refit.busy

    @property
    def answers(self) -> Answers:
        """Return all labels, whatever `row_labels` hides."""
        return self._full.answers

    def predicted(self) -> RowLabels | None:
        """Return all labels over the latest fit, even while blind, or None if no fit has every class."""
        prediction = self._full.prediction if self.is_model_ready else None
        is_whole = prediction is not None and prediction.probabilities.shape[1] == len(self.answers.classes)
        return self._full if is_whole else None

    def set_blind(self, blind: bool, waiting: Callable[[], list[int]] = list) -> None:
        """Hide or show predictions.

        While blind, `row_labels` holds only hand labels, and none of the rows `waiting` to be read.
        """
        if blind or self.blind:
            self.blind, self._waiting = blind, waiting
            self._publish(self._full)
            self.blind_changed.emit()

    def set_labeler(self, name: str) -> None:
        """Change who is labeling. Notes, undo and what an audit shows are each person's own."""
        self.saving.emit()
        self.project.labeler = name
        self._publish(self._full)
        self.labeler_changed.emit()

    def new_task(self, *, linear: bool = False, pause: int = 0) -> LatestTask:
        """Start a line of background work that ends with the session.

        `linear` work takes a moment for each row, so only a large project needs a thread for it.
        """
        self._tasks.append(LatestTask(self, inline=linear and not self._is_large, pause=pause))
        return self._tasks[-1]

    @contextmanager
    def editing(self) -> Iterator[Project]:
        """Edit the project. What shows afterward is read from the file, so it is what was saved."""
        yield self.project
        self.catch_up()

    def edit_many(self, edit: Callable[[Project], Result]) -> Result:
        """Make an edit that may touch every row."""

        def work() -> Result:
            result = edit(self.project)
            Labels.of(self.project).answers()
            return result

        # A note that is still being typed is the step that an undo must take back.
        self.saving.emit()
        with self.editing():
            return self.work_out(work)

    def work_out(self, work: Callable[[], Result]) -> Result:
        """Do work that is linear in the rows. A large project's window paints meanwhile, and keys wait."""
        if not self._is_large:
            return work()
        # Whatever asked the file meanwhile could wait for the work, and the window with it.
        self._hold(True)
        try:
            return run_while_painting(work)
        finally:
            self._hold(False)

    def remember(self, key: str, value: str) -> None:
        """Keep a place for the next opening. In a read-only project that is not worth an error."""
        if self._holding:
            QTimer.singleShot(100, self, lambda: self.remember(key, value))
            return
        with suppress(GrayzoneError):
            FileState.of(self.project).store_setting(key, value)

    def refit(self) -> None:
        if not self._predicts:
            return
        question, answers, model = self._question_id, self.answers, Predictions.of(self.project)

        def take(fitted: RowLabels) -> None:
            if question == self._question_id:
                self.is_model_ready = True
                self._publish(fitted.with_answers(self.answers))
                self.refitted.emit()

        self._refit.run(lambda: model.row_labels(answers).prepared(), take)

    def close(self) -> None:
        self._watch.stop()
        self._soon.stop()
        for task in self._tasks:
            task.abandon()
        if self.is_model_ready:
            with suppress(GrayzoneError):
                Predictions.of(self.project).keep_prediction()
        self.project.close()

    def _show_kept_prediction(self) -> None:
        question, answers, model = self._question_id, self.answers, Predictions.of(self.project)

        def take(kept: RowLabels) -> None:
            if kept.prediction is not None and question == self._question_id:
                self._publish(kept.with_answers(self.answers))

        # In the refits' line, so that it never comes after one.
        self._refit.run(lambda: model.kept_row_labels(answers).prepared(), take)

    def _next_steps(self) -> tuple[str | None, str | None]:
        labels = Labels.of(self.project)
        return labels.next_undo(), labels.next_redo()

    def _hold(self, holding: bool) -> None:
        self._holding = holding
        for task in self._tasks:
            task.hold(holding)

    def _publish(self, full: RowLabels, *, refit: bool = False) -> None:
        self._full = full
        if refit:
            self.refit()
        self.row_labels = full.blind(self.project.labeler, self._waiting()) if self.blind else full
        self.labels_changed.emit()

    def _poll_if_free(self) -> None:
        # Waiting for an import on another thread would stall the window.
        if not FileState.of(self.project).is_in_use:
            self.poll()

    def poll(self) -> None:
        self.catch_up()
        self.polled.emit()

    def catch_up_soon(self) -> None:
        self._soon.start()

    def catch_up(self) -> None:
        """Show whatever has changed in the file."""
        if self._holding:
            return
        try:
            self.is_outdated = self.responses.outgrown
        except ProjectReplaced:
            self.is_outdated = True
            self.was_replaced = True
            self.outdated.emit()
            return
        if self.is_outdated:
            self.outdated.emit()
        revision, graded_before = GraderViews.of(self.project).revision, self._score_revision
        if revision != graded_before:
            self._score_revision = revision
            self.scores_changed.emit()
        labels = Labels.of(self.project)
        answers, steps_before = labels.answers(), self._undo_and_redo
        self._undo_and_redo = self._next_steps()
        if answers.version == self.answers.version and self._undo_and_redo != steps_before:
            self.labels_changed.emit()  # A note or a citation, which needs no refit.
        if answers.version != self.answers.version:
            switched, self._question_id = labels.question_id != self._question_id, labels.question_id
            self._publish(RowLabels(answers) if switched else self._full.with_answers(answers), refit=True)
            if switched:
                self.question_changed.emit()
        elif revision != graded_before:
            self.refit()
        if (noted := ThemeCalls.of(self.project).note_revision) != self._note_revision:
            self._note_revision = noted
            self.notes_changed.emit()
        if (rubric := self.project.rubric) != self._rubric:
            self._rubric = rubric
            self.rubric_changed.emit()
