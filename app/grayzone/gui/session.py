"""An open project as the window sees it: the latest outcome, kept fresh off the UI thread."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from PySide6.QtCore import QObject, QTimer, Signal

from grayzone.analysis.outcome import Outcome
from grayzone.errors import GrayzoneError
from grayzone.gui.tasks import LatestTask
from grayzone.project import Project


class Session(QObject):
    """Panels edit through `editing` and redraw on the signals; none knows that the others exist."""

    outcome_changed = Signal()
    question_changed = Signal()
    refitted = Signal()
    announced = Signal(str)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.bench = project._bench
        self.responses = self.bench.responses
        self._question_id = self.bench.question.id
        self.outcome = Outcome(self.bench.question.history.answers())
        self._tasks: list[LatestTask] = []
        self._refit = self.new_task()
        # Another window or a script may be labeling the same file.
        self._watch = QTimer(self, interval=1500)
        self._watch.timeout.connect(self._catch_up)
        self._watch.start()

    @property
    def busy(self) -> bool:
        return any(task.busy for task in self._tasks)

    def new_task(self) -> LatestTask:
        """A line of background work that ends with the session."""
        self._tasks.append(LatestTask(self))
        return self._tasks[-1]

    @contextmanager
    def editing(self) -> Iterator[Project]:
        """Edit the project. What shows afterward is read from the file, so it is what was saved."""
        yield self.project
        self._catch_up()

    def remember(self, key: str, value: str) -> None:
        """Keep a place for the next opening. In a read-only project that is not worth an error."""
        with suppress(GrayzoneError):
            self.bench.database.store_setting(key, value)

    def refit(self) -> None:
        question, answers = self._question_id, self.outcome.answers

        def take(fitted: Outcome) -> None:
            if question == self._question_id:
                self.outcome = fitted.with_answers(self.outcome.answers)
                self.outcome_changed.emit()
                self.refitted.emit()

        self._refit.run(lambda: self.bench.predictor.outcome(answers), take)

    def close(self) -> None:
        self._watch.stop()
        for task in self._tasks:
            task.abandon()
        self.project.close()

    def _catch_up(self) -> None:
        question = self.bench.question
        answers = question.history.answers()
        if answers.step == self.outcome.answers.step:
            return
        switched, self._question_id = question.id != self._question_id, question.id
        self.outcome = Outcome(answers) if switched else self.outcome.with_answers(answers)
        self.refit()
        self.outcome_changed.emit()
        if switched:
            self.question_changed.emit()
