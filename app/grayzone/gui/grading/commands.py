"""The commands that start a run. One runs at a time, in a process of its own."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.background.jobs import Job
from grayzone.gui.grading import work
from grayzone.gui.grading.run_dialog import GenerateDialog, GradeDialog, ProbeDialog, RunDialog
from grayzone.gui.grading.wordings import WordingEditor
from grayzone.gui.llm.llm_form import TYPED_KEYS
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.window.actions import Actions
from grayzone.llm.address import describe_destination

if TYPE_CHECKING:
    from grayzone.grading.auroc.truth import Truth


class RunCommands(QObject):
    def __init__(
        self, parent: QWidget, session: Session, commands: Actions, truth: "Callable[[], Truth]"
    ) -> None:
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self._commands = commands
        self._truth = truth
        self.job = Job(self)
        self.job.done.connect(self._ended)
        self.job.cancelled.connect(
            lambda: self._ended("Canceled. What had arrived is kept, and a rerun goes on.")
        )
        self.job.failed.connect(self._failed)
        commands.bind(
            self,
            grade=self._grade,
            probe=self._probe,
            baselines=lambda: self._train(self._truth(), None),
            collect=self._collect,
            generate=self._generate,
            wordings=lambda: WordingEditor(parent, session.responses[0]).exec(),
        )
        self._allow()

    def _grade(self) -> None:
        dialog = GradeDialog(self._parent, self._session)
        self._confirm(dialog, "Starting the graders", work.grade, dict)

    def _generate(self) -> None:
        dialog = GenerateDialog(self._parent, self._session.project.path)
        self._confirm(dialog, "Starting to generate", work.generate, lambda: {"source": str(dialog.source)})

    def _confirm(
        self, dialog: RunDialog, stage: str, function: Callable[..., str], more: Callable[[], dict[str, str]]
    ) -> None:
        dialog.ask(lambda key: self._start(stage, function, order=asdict(dialog.order()), key=key, **more()))

    def _probe(self) -> None:
        truth = self._truth()
        dialog = ProbeDialog(self._parent, truth.description)
        dialog.ask(lambda _key: self._train(truth, dialog.form.models[0]))

    def _train(self, truth: "Truth", model: str | None) -> None:
        plain = {
            "values": truth.values.tolist(),
            "clusters": truth.clusters.tolist(),
            "description": truth.description,
        }
        self._start("Training", work.train, truth=plain, model=model, question=self._session.project.question)

    def _collect(self) -> None:
        urls = [batch.base_url for batch in self._session.bench.scores.batches()]
        if not urls:
            raise GrayzoneError("No batch is waiting.")
        # The address comes from the project file, which may be someone else's.
        question = f"Send your key to {describe_destination(urls[0])}, to collect the batches there?"
        if dialogs.confirm(self._parent, question, "Collect"):
            self._start("Collecting", work.collect, url=urls[0], key=TYPED_KEYS.get(urls[0], ""))

    def _start(self, stage: str, function: Callable[..., str], **arguments: object) -> None:
        self._session.announced.emit("")
        self.job.start(stage, function, path=str(self._session.project.path), **arguments)
        self._allow()

    def _ended(self, summary: str) -> None:
        self._allow()
        self._session.announced.emit(summary)
        self._session.catch_up()

    def _failed(self, error: Exception) -> None:
        self._ended("The run stopped. What had arrived is kept, and a rerun goes on.")
        raise error

    def _allow(self) -> None:
        idle = not self.job.running
        waiting = bool(self._session.bench.scores.batches())
        self._commands.allow(grade=idle, probe=idle, baselines=idle, generate=idle, collect=idle and waiting)
