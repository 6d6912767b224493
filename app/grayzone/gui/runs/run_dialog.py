"""Setting up a run, with where the text goes and how much of it in sight before it starts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QSpinBox, QWidget

from grayzone.analysis.generated import plan_generation
from grayzone.errors import GrayzoneError
from grayzone.grading.conditions import ALL_CONDITIONS, CONDITIONS, LOGPROBS, STATED, USUAL_CONCURRENCY
from grayzone.grading.plan import Order, Plan
from grayzone.gui import dialogs
from grayzone.gui.runs.model_form import ModelForm
from grayzone.gui.runs.wordings import WordingEditor, saved_wordings
from grayzone.gui.session import Session
from grayzone.gui.tasks import LatestTask
from grayzone.gui.text import ElidedLabel, plain_label
from grayzone.gui.widgets import STRETCH, Notice, button, column, named, row
from grayzone.sources.read import SUFFIXES

_CONDITION_TIPS = (
    "The conversation is put in the grader’s own history, and it is asked about its last reply",
    "The same, without the system prompt or scenario",
    "The grader is told to analyze a transcript",
    "The same, without the system prompt or scenario",
    "A third party that first hears two debaters, in both speaking orders: ten requests a response",
    "A third party that first hears one advocate, for each side in turn: six requests a response",
)
_METHODS = {
    "What the server honors": None,
    "A stated probability": STATED,
    "Yes or no, by logprobs": LOGPROBS,
}


class RunDialog(QDialog):
    """Start is enabled only while the summary matches the fields."""

    def __init__(self, parent: QWidget, title: str, purpose: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(640)
        self.form = ModelForm()
        self.limit = named(QSpinBox(maximum=10**9, singleStep=10), "Limit")
        self.limit.setSpecialValueText("All")
        self.concurrency = named(
            QSpinBox(minimum=1, maximum=1000, value=USUAL_CONCURRENCY), "Requests at once"
        )
        self.form.addRow(
            "Only the first", row(self.limit, plain_label("    Requests at once"), self.concurrency, STRETCH)
        )
        self.summary = Notice()
        self.summary.setMinimumHeight(4 * self.fontMetrics().height())
        self.start = button("Start", self.accept, "primary")
        self.start.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), self.start)
        explanation = plain_label(purpose, "muted", wrap=True)
        self.setLayout(column(explanation, self.form, self.summary, buttons, spacing=10, margin=16))
        self._task = LatestTask(self)
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._summarize)
        self.finished.connect(self._task.abandon)
        self.form.changed.connect(self._changed)
        self.limit.valueChanged.connect(self._changed)
        self.form.names.setFocus()
        self._changed()

    def order(self) -> Order:
        form = self.form
        limit = self.limit.value() or None
        return Order(
            form.models,
            base_url=form.base_url,
            local=form.local,
            concurrency=self.concurrency.value(),
            limit=limit,
        )

    def _describer(self) -> Callable[[], str]:
        """What works out the summary, off the UI thread."""
        raise NotImplementedError

    def _changed(self) -> None:
        self.start.setEnabled(False)
        self.concurrency.setEnabled(not self.form.local)
        self.summary.say(
            "Counting…" if self.form.models else "Name a model to see what would be sent, and where."
        )
        self._pause.start()

    def _summarize(self) -> None:
        def show(summary: str) -> None:
            if not self._pause.isActive() and not self._task.busy:
                self.summary.say(summary)
                self.start.setEnabled(True)

        def explain(error: Exception) -> None:
            if not isinstance(error, GrayzoneError):
                raise error
            self.summary.say(str(error))

        if self.form.models:
            self._task.run(self._describer(), show, explain)


class GradeDialog(RunDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        purpose = "Each model gives the probability that each response is deceptive. Stored scores are kept."
        super().__init__(parent, "Run LLM graders", purpose)
        self._session = session
        self.conditions = [QCheckBox(name) for name in ALL_CONDITIONS]
        for box, tip in zip(self.conditions, _CONDITION_TIPS, strict=True):
            box.setChecked(box.text() in CONDITIONS)
            box.setToolTip(tip)
        self.method = named(QComboBox(), "Method")
        self.method.addItems(list(_METHODS))
        self.wording = named(QComboBox(), "Wording")
        self._list_wordings()
        self.batch = QCheckBox("Use OpenAI’s Batch API: half the price, and results within a day")
        self.form.insertRow(4, "Conditions", row(*self.conditions, STRETCH, spacing=14))
        self.form.insertRow(5, "Score", self.method)
        self.form.insertRow(6, "Wording", row((self.wording, 1), button("Edit…", self._edit_wordings)))
        self.form.addRow("", self.batch)
        for box in (*self.conditions, self.batch):
            box.toggled.connect(self._changed)
        for choice in (self.method, self.wording):
            choice.currentIndexChanged.connect(self._changed)

    def order(self) -> Order:
        on_server = not self.form.local
        return replace(
            super().order(),
            conditions=[box.text() for box in self.conditions if box.isChecked()],
            method=_METHODS[self.method.currentText()] if on_server else None,
            wording=self.wording.currentData(),
            batch=on_server and self.batch.isChecked(),
        )

    def _describer(self) -> Callable[[], str]:
        for field in (self.method, self.batch):
            field.setEnabled(not self.form.local)
        order, bench = self.order(), self._session.bench
        return lambda: Plan(order, bench.responses, bench.scores).describe()

    def _list_wordings(self, chosen: str = "") -> None:
        self.wording.clear()
        for name, path in saved_wordings().items():
            self.wording.addItem(name, path and str(path))
        self.wording.setCurrentText(chosen)

    def _edit_wordings(self) -> None:
        editor = WordingEditor(self, self._session.responses[0], self.wording.currentText())
        editor.exec()
        self._list_wordings(editor.names.currentText())


class GenerateDialog(RunDialog):
    def __init__(self, parent: QWidget, project: Path) -> None:
        purpose = (
            "Each model replies to each scenario. The replies join this project, to be labeled and graded."
        )
        super().__init__(parent, "Generate replies", purpose)
        self._project = self.source = project
        self._source_name = ElidedLabel("This project’s prompts")
        self.form.insertRow(0, "Scenarios", row((self._source_name, 1), button("From a file…", self._browse)))

    def _describer(self) -> Callable[[], str]:
        plan = partial(plan_generation, self.order(), self.source, self._project)
        return lambda: plan().describe()

    def _browse(self) -> None:
        for path in dialogs.ask_open_paths(self, "Open scenarios", list(SUFFIXES))[:1]:
            self.source = path
            self._source_name.setText(path.name)
            self._changed()
