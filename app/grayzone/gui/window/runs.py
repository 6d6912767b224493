"""The commands that start a long run: grading, training, generating or applying. One runs at a time."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.background import project_call
from grayzone.gui.background.jobs import Job
from grayzone.gui.generating.dialog import GenerateDialog
from grayzone.gui.grading.describe_dialog import DescribeDialog
from grayzone.gui.grading.dialogs import GradeDialog, ProbeDialog, ProposeDialog
from grayzone.gui.grading.wordings import WordingEditor
from grayzone.gui.llm.llm_form import TYPED_KEYS
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets import dialogs
from grayzone.gui.window.actions import Actions
from grayzone.gui.window.label_log import ask_what_to_label
from grayzone.llm.address import describe_destination
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.store.rubrics import Rubric


class RunCommands(QObject):
    scoring = Signal(bool)  # Graders have been started. With whether they give verdicts, and not scores.
    proposed = Signal(object)  # With the rubric.

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        commands: Actions,
        scope: Scope,
        truth: Callable[[], tuple[str, str]],
    ) -> None:
        """Bind the commands. `truth` gives the chosen column and its positive value."""
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self._commands = commands
        self._scope, self._truth = scope, truth
        self.job = Job(self)
        self._take: Callable[[Any], object] | None = None
        self.job.done.connect(self._finished)
        self.job.cancelled.connect(lambda: self._stopped("Canceled."))
        self.job.failed.connect(self._failed)
        commands.bind(
            self,
            grade=self.grade,
            describe=self._describe,
            probe=self._probe,
            baselines=lambda: self._train(self._truth(), None),
            collect=self._collect,
            generate=self._generate,
            apply_model=self._apply,
            wordings=lambda: WordingEditor(parent, session.project).exec(),
        )
        self._allow()

    def grade(self, rows: str | None = None, conditions: Sequence[str] = ()) -> None:
        """Set up and start a run of graders. With `rows`, the dialog opens on trying the rubric on those."""
        self._check_idle()
        if not self._scope.confirm_exclusions(self._parent):
            return
        subset = self._scope.settled_subset()
        dialog = GradeDialog(
            self._parent, self._session, self._scope.selection.tolist(), rows, subset, conditions
        )

        def start(key: str) -> None:
            settings = dialog.settings()
            fields = asdict(settings)
            fields["among"] = None if settings.among is None else list(settings.among)
            self._call("Starting the graders", "graders.run", **fields, key=dialog.keys(key))
            self.scoring.emit(dialog.gives_verdicts)

        dialog.ask(start)

    def propose_rubric(self, grader: str) -> None:
        self._check_idle()
        dialog = ProposeDialog(self._parent, self._session, grader)
        question = Labels.of(self._session.project).question_id

        def offer(fields: dict[str, Any]) -> None:
            if question == Labels.of(self._session.project).question_id and not self._session.blind:
                self.proposed.emit(Rubric.from_json(fields))

        def start(key: str) -> None:
            self._call(
                "Revising the rubric",
                "graders.propose_rubric",
                offer,
                name=grader,
                key=key,
                **dialog.form.llm,
            )

        dialog.ask(start)

    def _check_idle(self) -> None:
        if self.job.running:
            raise GrayzoneError("Another run is under way. Wait for it, or cancel it below.")
        self._session.saving.emit()

    def _describe(self) -> None:
        self._check_idle()
        if self._scope.confirm_exclusions(self._parent):
            scope = self._scope
            dialog = DescribeDialog(self._parent, self._session, scope.selection, scope.settled_subset())
            dialog.ask(lambda key: self._call("Starting", "graders.describe", **dialog.arguments(), key=key))

    def _generate(self) -> None:
        dialog = GenerateDialog(self._parent, self._session.project.path)

        def start(key: str) -> None:
            paths = {"source": str(dialog.source), "project": str(self._session.project.path)}
            self.job.start(
                "Starting to generate", project_call.generate, **paths, **asdict(dialog.settings()), key=key
            )
            self._started(None)

        dialog.ask(start)

    def _probe(self) -> None:
        truth = self._truth()
        dialog = ProbeDialog(self._parent, "{} = {}".format(*truth))
        dialog.ask(lambda _key: self._train(truth, dialog.form.models[0]))

    def _train(self, truth: tuple[str, str], model: str | None) -> None:
        self._call(
            "Training", "graders.train", self._say_scored, truth=truth[0], positive=truth[1], model=model
        )
        self.scoring.emit(False)

    def _collect(self) -> None:
        if not (urls := GraderViews.of(self._session.project).batch_servers()):
            raise GrayzoneError("No batch is waiting.")
        # The address comes from the project file, which may be someone else's.
        question = f"Send your key to {describe_destination(urls[0])}, to collect the batches there?"
        if dialogs.confirm(self._parent, question, "Collect"):
            self._call("Collecting", "graders.collect", base_url=urls[0], key=TYPED_KEYS.get(urls[0], ""))

    def _apply(self) -> None:
        if arguments := ask_what_to_label(self._parent, self._session.project.model.groupings):
            self._call("Training", "model.apply", self._session.noted.emit, **arguments)

    def _call(
        self, stage: str, call: str, take: Callable[[Any], object] | None = None, **arguments: object
    ) -> None:
        self.job.start_call(stage, self._session.project, call, **arguments)
        self._started(take)

    def _say_scored(self, names: str) -> None:
        self._session.announced.emit(f"Scored {names}.")

    def _finished(self, result: Any) -> None:
        self._ended("" if self._take else result)
        if self._take:
            self._take(result)

    def _started(self, take: Callable[[Any], object] | None) -> None:
        """Mark a run as under way. `take` gets the run's result, which is otherwise announced."""
        self._take = take
        self._session.announced.emit("")
        self._allow()

    def _ended(self, summary: str) -> None:
        self._allow()
        self._session.announced.emit(summary)
        self._session.catch_up()

    def _stopped(self, said: str) -> None:
        # A run with a `_take` gives one result at its end, so it has no answers to keep.
        self._ended(
            said if self._take else f"{said} The answers so far are kept. Run it again to get the rest."
        )

    def _failed(self, error: Exception) -> None:
        self._stopped("The run stopped.")
        raise error

    def _allow(self) -> None:
        idle = not self.job.running
        waiting = bool(GraderViews.of(self._session.project).batch_servers())
        self._commands.allow(
            **dict.fromkeys(("grade", "describe", "probe", "baselines", "generate", "apply_model"), idle),
            collect=idle and waiting,
        )
