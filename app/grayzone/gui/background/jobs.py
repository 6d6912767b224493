"""Long work in another process, since importing torch or running UMAP on a thread stalls the window."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QProcess, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.background.project_call import call_project
from grayzone.gui.widgets.parts import button, row
from grayzone.gui.widgets.text import plain_label

if TYPE_CHECKING:
    from grayzone.project import Project


class Job(QObject):
    """Runs one function at a time, and ends each run with `done`, `failed` or `cancelled`."""

    progressed = Signal(str, int, int)
    partial = Signal(object)
    done = Signal(object)
    failed = Signal(Exception)
    cancelled = Signal()

    def __init__(self, parent: QObject, *, stay_warm: bool = False) -> None:
        """Make an idle job. With `stay_warm`, its process stays, so the next run need not import again."""
        super().__init__(parent)
        self._stay_warm = stay_warm
        self._process: QProcess | None = None
        self.running = False

    def start(self, stage: str, function: Callable[..., object], **arguments: object) -> None:
        """Run `function` with `progress` and `arguments`, which like its result must fit in JSON."""
        if self.running:
            self.stop()
        process = self._process = self._process or self._spawn()
        self.running = True
        request = [f"{function.__module__}:{function.__qualname__}", arguments]
        process.write(f"{json.dumps(request)}\n".encode())
        self.progressed.emit(stage, 0, 0)

    def start_call(self, stage: str, project: "Project", call: str, **arguments: object) -> None:
        """Run a method of `Project`, such as "graders.run", on the current question."""
        where = {"path": str(project.path), "question": project.question, "labeler": project.labeler}
        self.start(stage, call_project, **where, call=call, arguments=arguments)

    def cancel(self) -> None:
        if self.running:
            self.stop()
            self.cancelled.emit()

    def stop(self) -> None:
        """End the process without a signal. What it had stored stays; a write under way rolls back."""
        process, self._process, self.running = self._process, None, False
        if process is not None:
            process.blockSignals(True)
            process.kill()
            process.waitForFinished(2000)
            process.deleteLater()

    def _spawn(self) -> QProcess:
        process = QProcess(self)
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._died)
        process.errorOccurred.connect(self._died)
        # -P keeps the working folder, which may hold other people's files, off the import path.
        command = ["-P", "-m", "grayzone.gui.background.worker"]
        # A warm process is one that a person is waiting on, so it does not give way to others.
        process.start(sys.executable, command if self._stay_warm else [*command, "--background"])
        return process

    def _read(self) -> None:
        while self._process is not None and self._process.canReadLine():
            kind, content = json.loads(bytes(self._process.readLine().data()))
            if kind == "alive":
                continue
            if kind == "progress":
                self.progressed.emit(*content)
                continue
            if kind == "partial":
                self.partial.emit(content)
                continue
            self.running = False
            if not self._stay_warm:
                self.stop()
            if kind == "done":
                self.done.emit(content)
            else:
                self.failed.emit(GrayzoneError(content) if kind == "error" else RuntimeError(content))

    def _died(self) -> None:
        process = self._process
        self._read()
        if process is not None and process is self._process:
            log = bytes(process.readAllStandardError().data()).decode(errors="replace").strip()
            was_running = self.running
            self.stop()
            cause = log.splitlines()[-1][:200] if log else "the machine may have run out of memory"
            if was_running:
                self.failed.emit(GrayzoneError(f"The background process ended unexpectedly ({cause})."))


class JobBar(QWidget):
    """A job's stage, progress and Cancel, visible while it runs."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.stage = plain_label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(120)
        self.cancel = button("Cancel", job.cancel)
        self.cancel.setStyleSheet("padding: 1px 8px")
        self.setLayout(row(self.stage, self._bar, self.cancel))
        self.hide()
        job.progressed.connect(self._show_progress)
        for ended in (job.done, job.failed, job.cancelled):
            ended.connect(lambda *_: self.setVisible(job.running))

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self.stage.setText(f"{stage}: {done:,} of {total:,}" if total else f"{stage}…")
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self.show()
