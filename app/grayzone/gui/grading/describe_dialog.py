"""The dialog that has LLMs take a note on each row."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QWidget

from grayzone.arrays import Ints
from grayzone.grading.llm_graders.settings import USUAL_ASK, NoteSettings
from grayzone.gui.grading.commands import remove_grader
from grayzone.gui.grading.prompt_view import PromptView
from grayzone.gui.llm.run_dialog import RunDialog
from grayzone.gui.session import Session
from grayzone.gui.widgets.name_box import narrow_box
from grayzone.gui.widgets.parts import button, menu_button, named
from grayzone.gui.widgets.text import plain_caption
from grayzone.project.grader_views import GraderViews
from grayzone.project.notes import NoteCalls
from grayzone.store.scores import Grader
from grayzone.subsets.subset import Subset

_PURPOSE = (
    "An LLM reads each transcript and writes a short note, whose quotations are checked. Its notes can be "
    "grouped into themes and mapped. They are never labels, and the predictions do not use them."
)


class DescribeDialog(RunDialog):
    def __init__(self, parent: QWidget, session: Session, selection: Ints, found: Subset | None) -> None:
        super().__init__(parent, "Have an LLM take notes", _PURPOSE)
        self._graders = GraderViews.of(session.project)
        self.asked = narrow_box("Ask")
        self.asked.setEditable(True)
        self.asked.addItems(list(dict.fromkeys([*NoteCalls.of(session.project).asked(), USUAL_ASK])))
        self.form.insertRow(0, "Ask", self.asked)
        self._subsets: dict[str, Subset | None] = {}
        if len(selection):
            self._subsets[f"The {len(selection):,} selected"] = Subset.of(session.responses, selection)
        if found is not None and found.query:
            self._subsets[f"The {len(found):,} found"] = found
        self._subsets["All rows"] = None
        self.rows = named(QComboBox(), "Rows")
        self.rows.addItems(list(self._subsets))
        self._rows_line.insertWidget(0, self.rows)
        self.buttons.insertWidget(0, button("Show the prompt…", self._show_prompt))
        if takers := NoteCalls.of(session.project).note_takers():
            self.remove = menu_button("Remove notes")
            for taker in takers:
                caption = plain_caption(NoteCalls.source_of(taker).label)
                self.remove.menu().addAction(caption, partial(self._remove, session, taker))
            self.buttons.insertWidget(1, self.remove)
        for changed in (self.asked.currentTextChanged, self.rows.currentIndexChanged):
            changed.connect(self._changed)

    def settings(self) -> NoteSettings:
        among = self._subsets[self.rows.currentText()]
        return NoteSettings(**asdict(super().settings()), among=among, ask=self.asked.currentText())

    def arguments(self) -> dict[str, Any]:
        """Return the keywords of `graders.describe`."""
        own = self.settings()
        rows = None if own.among is None else list(own.among)
        return {**asdict(super().settings()), "ask": own.ask, "rows": rows}

    def _remove(self, session: Session, taker: Grader) -> None:
        if remove_grader(self, session, taker):
            self.reject()

    def _show_prompt(self) -> None:
        settings = replace(self.settings(), models=self.form.models or ["any"])
        PromptView(self, partial(self._graders.prompt_of_run, settings))

    def _describer(self) -> Callable[[], str]:
        return partial(self._graders.describe_run, self.settings())
