"""Copying and editing the graders' prompts, with the messages that they make in sight."""

import re
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors
from grayzone.grading.llm_graders.prompts import STANDARD, Wording, standard_source
from grayzone.grading.llm_graders.settings import RunSettings
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import STRETCH, Choice, button, column, named, row
from grayzone.gui.widgets.text import excerpt, plain_label
from grayzone.home import home
from grayzone.llm.conditions import CONDITIONS
from grayzone.project import Project
from grayzone.project.grader_views import GraderViews


def _folder() -> Path:
    return home() / "wordings"


def saved_wordings() -> dict[str, Path | None]:
    """Return the wordings' files by name. The standard one comes first, and has no file of the user's."""
    return {STANDARD: None, **{path.stem: path for path in sorted(_folder().glob("*.toml"))}}


class WordingEditor(Dialog):
    """The dialog that edits wordings. A copy is saved as it is typed, valid or not, so no edit is lost."""

    def __init__(self, parent: QWidget, project: Project, chosen: str = STANDARD) -> None:
        super().__init__(parent, "Grader prompts")
        self._project = project
        self.names = named(QComboBox(), "Wording")
        self.names.setMinimumWidth(160)
        self.source = named(QPlainTextEdit(tabChangesFocus=True), "Templates")
        self.source.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.preview = named(QPlainTextEdit(readOnly=True), "What is sent")
        self._briefs = GraderViews.of(project).briefs()
        self._conditions = [each for each in CONDITIONS if each in self._briefs[True].possible_conditions]
        self._condition = Choice(self._conditions)
        self._asks = Choice([each.label for each in self._briefs.values()])
        self._asks.show_choice([len(x.rubric.classes) > 1 for x in self._briefs.values()].index(True))
        self._asks.chosen.connect(lambda _: self._show_preview())
        self.status = plain_label(role="muted", wrap=True)
        left = column(row(self.names, button("Make a copy…", self._copy), STRETCH), self.source)
        right = column(row(self._asks, STRETCH), row(self._condition, STRETCH), self.preview)
        bottom = row((self.status, 1), button("Done", self.accept, "primary"))
        self.setLayout(column((row((left, 1), (right, 1), spacing=12), 1), bottom, spacing=10, margin=16))
        self.resize(1080, 580)
        self.names.activated.connect(lambda _: self._load(self.names.currentText()))
        self.source.textChanged.connect(self._save)
        self._condition.chosen.connect(lambda _: self._show_preview())
        self._load(chosen)

    def _load(self, name: str) -> None:
        wordings = saved_wordings()
        self.names.clear()
        self.names.addItems(list(wordings))
        self.names.setCurrentText(name)
        self._path = path = wordings.get(name)
        with file_errors(f"read {path}"):
            text = path.read_text("utf-8-sig", errors="replace") if path else standard_source()
        self.source.setReadOnly(path is None)
        self.source.setPlainText(text)

    def _copy(self) -> None:
        name = dialogs.ask_text(self, "Make a copy", "A short name, which goes into the graders’ names:")
        if name is None:
            return
        if not re.fullmatch(r"[\w -]{1,40}", name) or name.lower() in map(str.lower, saved_wordings()):
            raise GrayzoneError("Choose a name that is not taken, of up to 40 letters, digits and hyphens.")
        with file_errors(f"make the folder {_folder()}"):
            _folder().mkdir(parents=True, exist_ok=True)
        self._path = _folder() / f"{name}.toml"
        self._save()
        self._load(name)
        self.source.setFocus()

    def _save(self) -> None:
        if self._path is not None:
            with atomic_path(self._path) as scratch:
                scratch.write_text(self.source.toPlainText(), encoding="utf-8")
        self._show_preview()

    def _show_preview(self) -> None:
        condition = self._conditions[self._condition.index]
        try:
            wording = Wording.parse(self.names.currentText(), self.source.toPlainText())
            settings = RunSettings(
                "example",
                "http://localhost",
                conditions=[condition],
                rubric=list(self._briefs)[self._asks.index],
            )
            _, messages = GraderViews.of(self._project).first_request(settings, wording) or (0, [])
        except GrayzoneError as error:
            self.status.setText(str(error))
            self.preview.clear()
            return
        turns = (f"{each['role'].upper()}\n{excerpt(each['content'], 5000, 200)}" for each in messages)
        self.preview.setPlainText("\n\n".join(turns))
        self.status.setText(
            "Saved as you type. Each wording gets graders of its own, so that you can compare them."
            if self._path
            else "The standard wording cannot be changed. Make a copy to edit it."
        )
