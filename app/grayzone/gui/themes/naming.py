"""Having an LLM propose names and definitions of themes, for the analyst to accept or not."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.background.jobs import Job
from grayzone.gui.background.tasks import raise_error
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import LlmForm
from grayzone.gui.llm.price_fields import PriceFields
from grayzone.gui.session import Session
from grayzone.gui.themes.desk import Desk
from grayzone.gui.themes.worker_calls import propose
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import named
from grayzone.project.themes import ThemeCalls


class NamingDialog(LlmDialog):
    def __init__(self, parent: QWidget, notes: dict[str, list[str]]) -> None:
        purpose = "An LLM reads some notes of each theme, and proposes a name and a definition for it."
        super().__init__(parent, "Propose names", purpose, LlmForm("naming"))
        self._notes = notes
        self.form.addRow("Price", PriceFields(self.form))

    def _describer(self) -> Callable[[], str]:
        form = self.form
        return partial(ThemeCalls.describe_naming, self._notes, form.models[0], form.base_url, form.local)


class Naming(QObject):
    def __init__(self, panel: QWidget, session: Session, desk: Desk) -> None:
        super().__init__(panel)
        self._panel, self._session, self._desk = panel, session, desk
        self.job = Job(self)
        self.job.done.connect(self._offer)
        self.job.failed.connect(raise_error)

    def ask(self) -> None:
        notes = ThemeCalls.notes_to_name(self._desk.board)
        dialog = NamingDialog(self._panel, notes)

        dialog.ask(
            lambda key: self.job.start("Naming the themes", propose, themes=notes, key=key, **dialog.form.llm)
        )

    def _offer(self, proposed: dict[str, list[str]]) -> None:
        if self._session.blind:  # An audit has begun meanwhile, and it hides the notes.
            return
        if not (names := [theme.name for theme in self._desk.board.named if theme.name in proposed]):
            raise GrayzoneError("The themes changed while the LLM was naming them. Ask it again.")
        listed = named(QListWidget(), "Proposed names")
        listed.setWordWrap(True)
        listed.setSpacing(3)
        listed.setMinimumSize(640, 400)
        for name in names:
            line = QListWidgetItem(f"{name}  →  {proposed[name][0]}\n{proposed[name][1]}", listed)
            line.setCheckState(Qt.CheckState.Checked)
        if dialogs.ask_form(self._panel, "The LLM’s proposal", "Use the ticked names", listed):
            ticked = [
                x for at, x in enumerate(names) if listed.item(at).checkState() == Qt.CheckState.Checked
            ]
            self._desk.edit(lambda board: board.with_names({name: proposed[name] for name in ticked}))
