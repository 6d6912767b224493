"""One open project: its tabs, its status line, and the commands that concern it as a whole."""

import re
from pathlib import Path

from PySide6.QtWidgets import QStatusBar, QTabWidget, QWidget

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.gui import dialogs, preferences
from grayzone.gui.actions import Actions
from grayzone.gui.jobs import JobBar
from grayzone.gui.map.maps import Maps
from grayzone.gui.map.model_dialog import ask_embedding_model
from grayzone.gui.map.tab import MapTab
from grayzone.gui.session import Session
from grayzone.gui.text import ElidedLabel, plain_label
from grayzone.gui.widgets import column
from grayzone.maps.views import TOPIC
from grayzone.project import Project
from grayzone.sources.table import counted


class Workspace(QWidget):
    def __init__(self, project: Project, commands: Actions, *, new: bool) -> None:
        super().__init__()
        self.session = Session(project, self)
        # Merely opening a project, which may be someone else's, contacts no server.
        self.maps = Maps(self.session, download=new)
        self.map_tab = MapTab(self.session, self.maps, commands)
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self.tabs.addTab(self.map_tab, "Map")
        self.message = ElidedLabel()
        self.job_bar = JobBar(self.maps.job)
        self.tally = plain_label(role="muted")
        status = QStatusBar(sizeGripEnabled=False)
        status.setContentsMargins(8, 0, 8, 0)
        status.setMinimumHeight(self.job_bar.sizeHint().height() + 6)
        status.addWidget(self.message, 1)
        status.addPermanentWidget(self.job_bar)
        status.addPermanentWidget(self.tally)
        self.setLayout(column((self.tabs, 1), status, spacing=0))
        self._export_task = self.session.new_task()
        commands.bind(
            self,
            export=self._export,
            save_picture=self._save_picture,
            embedding_model=self._choose_model,
            set_labeler=self._set_labeler,
        )
        self.session.announced.connect(self.message.setText)
        self.map_tab.scope.changed.connect(self._show_tally)
        self._show_tally()
        self.message.setText("Press a number to label this response. F1 lists all keys.")

    def take_focus(self) -> None:
        self.map_tab.setFocus()

    def shut(self) -> bool:
        """Finish what is being written and close the project, unless the user would rather stay."""
        try:
            self.map_tab.reader.note.save()
        except GrayzoneError as error:
            if not dialogs.confirm(self, f"A note is not saved yet. {error}", "Close without it"):
                return False
        self._export_task.wait()
        self.map_tab.shut()
        self.maps.job.stop()
        self.session.close()
        return True

    def _show_tally(self) -> None:
        scope, total = self.map_tab.scope, len(self.session.responses)
        shown = int(scope.shown.sum())
        parts = [counted(total, "response") if shown == total else f"{shown:,} of {total:,} shown"]
        if len(scope.selection):
            parts.append(f"{len(scope.selection):,} selected")
        self.tally.setText(" · ".join([*parts, f"{self.session.outcome.given.sum():,} labeled"]))

    def _ask_output(self, title: str, ending: str, kinds: dict[str, str]) -> Path | None:
        project = self.session.project.path
        folder = Path.home() if project.parent == preferences.home().resolve() else project.parent
        path = dialogs.ask_save_path(self, title, folder / f"{project.stem}{ending}", kinds)
        return path and self.session.bench.check_output(path)

    def _export(self) -> None:
        self.map_tab.reader.note.save()
        project = self.session.project
        # An export holds one question's labels, so its name says which where there is a choice.
        words = (
            re.findall(r"\w+", project.question.lower())[:5] if len(project.questions) > 1 else ["labeled"]
        )
        if path := self._ask_output("Export labels", f"-{'-'.join(words)}.csv", {".csv": "CSV"}):
            self.message.setText("Exporting…")

            def failed(error: Exception) -> None:
                self.message.setText("Nothing was exported.")
                raise error

            self._export_task.run(lambda: str(project.export(path)), self.message.setText, failed)

    def _save_picture(self) -> None:
        if path := self._ask_output("Save the map", f"-{self.maps.view}.png", {".png": "PNG picture"}):
            with atomic_path(path) as scratch:
                if not self.map_tab.pane.picture().save(str(scratch), "PNG"):  # type: ignore[call-overload]
                    raise GrayzoneError(f"Cannot write {path}. The disk may be full.")
            self.message.setText(f"Saved the map as {path}.")

    def _choose_model(self) -> None:
        if model := ask_embedding_model(self):
            preferences.put("embedding_model", model)
            self.maps.compute(TOPIC)

    def _set_labeler(self) -> None:
        project = self.session.project
        if name := dialogs.ask_text(self, "Your name", "Record new labels as given by:", project.labeler):
            preferences.put("labeler", name)
            project.labeler = name
