"""Labeling a log, with a project's predictor or a saved one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QSpinBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.background import project_call
from grayzone.gui.background.jobs import Job, JobBar
from grayzone.gui.background.tasks import run_while_painting
from grayzone.gui.subsets.scope import column_title
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.name_box import fill_box, narrow_box
from grayzone.gui.widgets.parts import STRETCH, button, column, named, row
from grayzone.gui.widgets.text import excerpt, one_line, plain_label
from grayzone.sources.opening import SUFFIXES

_LABELED_LOGS = {".csv": "CSV", ".jsonl": "JSON Lines", ".parquet": "Parquet"}


def ask_what_to_label(parent: QWidget, groupings: Callable[[Path], list[str]]) -> dict[str, Any] | None:
    """Return the arguments of `apply`, or None after Cancel. Only a log's own `groupings` are offered."""
    if not (logs := dialogs.ask_open_paths(parent, "Open a log to label", list(SUFFIXES))):
        return None
    if logs[1:]:
        raise GrayzoneError("Label one log at a time.")
    log, by, sample = logs[0], narrow_box("Count by"), named(QSpinBox(), "Sample")
    names = run_while_painting(partial(groupings, log))
    fill_box(by, {None: "(no column)"} | {name: one_line(column_title(name), 40) for name in names})
    sample.setRange(0, 1_000_000)
    sample.setSpecialValueText("No sample")
    sample.setSingleStep(500)
    counting = plain_label("Also count the labels by:")
    sampling = plain_label("Keep this many random rows, to add to the project and audit:")
    if not dialogs.ask_form(parent, "Label a log", "Save…", counting, by, sampling, sample):
        return None
    choices = {"by": by.currentData(), "sample": sample.value() or None, "bom": True}
    suggestion = log.with_name(f"{log.name.partition('.')[0]}-labeled.csv")
    output = dialogs.ask_save_path(parent, "Save the labeled log", suggestion, _LABELED_LOGS)
    return {"input": str(log), "output": str(output), **choices} if output else None


class SavedModelDialog(dialogs.Dialog):
    """Says what a saved predictor answers, and labels logs with it. It needs no open project."""

    def __init__(self, parent: QWidget, path: Path) -> None:
        from grayzone import load_model

        self._path, self._model = path, run_while_painting(partial(load_model, path))
        super().__init__(parent, path.name)
        self._job = Job(self)
        self.outcome = plain_label(role="strong", wrap=True)
        self.start = button("Label a log…", self._label, "primary")
        self.start.setDefault(True)
        about = plain_label(excerpt(str(self._model), 1000, 10), wrap=True)
        buttons = row(JobBar(self._job), STRETCH, button("Close", self.reject), self.start)
        self.setLayout(column(about, self.outcome, STRETCH, buttons, spacing=10, margin=16))
        self.setMinimumWidth(640)
        for ended in (self._job.done, self._job.failed):
            ended.connect(self._say)
        self._job.cancelled.connect(lambda: self._say("Canceled."))
        self.finished.connect(self._job.stop)
        self.finished.connect(self.deleteLater)

    def _label(self) -> None:
        if arguments := ask_what_to_label(self, self._model.groupings):
            self.outcome.clear()
            self.start.setEnabled(False)
            self._job.start("Labeling", project_call.apply_saved, model=str(self._path), **arguments)

    def _say(self, outcome: object) -> None:
        self.outcome.setText(excerpt(str(outcome), 2000, 20))
        self.start.setEnabled(True)
        self.adjustSize()
