"""Taking in a colleague's labels, and settling the disagreements."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.text import excerpt
from grayzone.gui.window.actions import Actions
from grayzone.project import Project
from grayzone.sources.read import SUFFIXES


class TeamCommands(QObject):
    """`colleague` is the one whose agreement is shown, or None for the latest."""

    def __init__(self, parent: QWidget, session: Session, navigator: Navigator, commands: Actions) -> None:
        super().__init__(parent)
        self._parent, self._session, self._navigator = parent, session, navigator
        self.colleague: str | None = None
        commands.bind(self, import_colleague=self._import_colleague, settle=self._settle)

    def _import_colleague(self) -> None:
        for path in dialogs.ask_open_paths(self._parent, "Open a colleague’s export", list(SUFFIXES)):
            imported = self._session.edit_many(partial(Project.import_colleague, path=path))
            self.colleague = None
            self._session.announced.emit(f"{imported} {self._session.project.agreement()}")

    def _settle(self) -> None:
        project = self._session.project
        agreement = project.agreement(self.colleague)
        if not agreement.disagreements:
            raise GrayzoneError(f"You and {agreement.colleague} have no disagreement left to settle.")

        def hint(row: int) -> str:
            _, name, note, _ = next(x for x in project.team.said_on(row) if x.labeler == agreement.colleague)
            rest = f": {excerpt(note, 200, lines=2)}" if note else ". Give the final label."
            return f"{agreement.colleague} says {name}{rest}"

        done = partial(project.labels.labeled_since, self._session.answers.step)
        self._navigator.follow(Worklist("Disagreements", agreement.disagreements, done, hint))
