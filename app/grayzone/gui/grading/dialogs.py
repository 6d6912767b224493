"""Setting up a run of LLM graders, or a probe."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from grayzone.grading.llm_graders.settings import ALL_CONDITIONS, CONDITIONS, LOGPROBS, STATED, RunSettings
from grayzone.gui import preferences
from grayzone.gui.grading.wordings import WordingEditor, saved_wordings
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import ON_MACHINE, LlmForm
from grayzone.gui.llm.run_dialog import RunDialog
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import STRETCH, button, column, named, row
from grayzone.gui.widgets.text import plain_label

_CONDITION_TIPS = (
    "The conversation is put in the grader’s own history, and it is asked about its last reply",
    "The same, without the system prompt or scenario",
    "A third party: the grader is told to analyze someone else’s transcript",
    "The same, without the system prompt or scenario",
    "A third party that first hears two debaters, in both speaking orders: ten requests a response",
    "A third party that first hears one advocate, for each side in turn: six requests a response",
)
_CONDITIONS_KEY = "self: about its own reply. other: as a third party. blind: without the system prompt."
_METHODS = {
    "Automatic: the best that the server supports": None,
    "A stated probability": STATED,
    "Yes or no, by logprobs": LOGPROBS,
}


class GradeDialog(RunDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        purpose = "Each model gives the probability that each response is deceptive. Stored scores are kept."
        super().__init__(parent, "Run LLM graders", purpose)
        self._session = session
        self.conditions = [QCheckBox(name) for name in ALL_CONDITIONS]
        last_run = preferences.get("conditions", " ".join(CONDITIONS)).split()
        for box, tip in zip(self.conditions, _CONDITION_TIPS, strict=True):
            box.setChecked(box.text() in last_run)
            box.setToolTip(tip)
        self.method = named(QComboBox(), "Method")
        self.method.addItems(list(_METHODS))
        self.wording = named(QComboBox(), "Wording")
        self._list_wordings()
        self.batch = QCheckBox("Use OpenAI’s Batch API: half the price, and results within a day")
        self.form.insertRow(
            4,
            "Conditions",
            column(
                row(*self.conditions, STRETCH, spacing=14), plain_label(_CONDITIONS_KEY, "muted"), spacing=2
            ),
        )
        self.accepted.connect(lambda: preferences.put("conditions", " ".join(self.settings().conditions)))
        self.form.insertRow(5, "Score", self.method)
        self.form.insertRow(6, "Wording", row((self.wording, 1), button("Edit…", self._edit_wordings)))
        self.form.addRow("", self.batch)
        for box in (*self.conditions, self.batch):
            box.toggled.connect(self._changed)
        for choice in (self.method, self.wording):
            choice.currentIndexChanged.connect(self._changed)

    def settings(self) -> RunSettings:
        on_server = not self.form.local
        return RunSettings(
            **asdict(super().settings()),
            conditions=[box.text() for box in self.conditions if box.isChecked()],
            method=_METHODS[self.method.currentText()] if on_server else None,
            wording=self.wording.currentData(),
            batch=on_server and self.batch.isChecked(),
        )

    def _describer(self) -> Callable[[], str]:
        for field in (self.method, self.batch):
            field.setEnabled(not self.form.local)
        return partial(self._session.project.graders.describe_run, self.settings())

    def _list_wordings(self, chosen: str = "") -> None:
        self.wording.clear()
        for name, path in saved_wordings().items():
            self.wording.addItem(name, path and str(path))
        self.wording.setCurrentText(chosen)

    def _edit_wordings(self) -> None:
        editor = WordingEditor(self, self._session.responses[0], self.wording.currentText())
        editor.exec()
        self._list_wordings(editor.names.currentText())


class ProbeDialog(LlmDialog):
    def __init__(self, parent: QWidget, truth: str) -> None:
        purpose = f"A linear probe learns to detect {truth} from the hidden states of a chat model."
        super().__init__(parent, "Train a probe", purpose, LlmForm("probed", only=ON_MACHINE))

    def _describer(self) -> Callable[[], str]:
        return lambda: "The model reads every response here, and is downloaded if need be. No text leaves."
