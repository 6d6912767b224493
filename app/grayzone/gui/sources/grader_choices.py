"""The part of the import preview that asks about graders, the reference, and who gave the labels."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.widgets.name_box import fill_box
from grayzone.gui.widgets.parts import button, column, menu_button, named, panel, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_caption, plain_label
from grayzone.sources.preview import Preview

_UNANSWERED, PEOPLE, MODEL = range(3)


class GraderChoices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.reference = named(QComboBox(), "Reference column")
        self.reference.setToolTip("What responses are checked against, such as a gold answer")
        self.graders = menu_button("Choose")
        self.graders.setToolTip("Columns of scores or verdicts, which can improve the predictions")
        self._chosen = ElidedLabel(role="muted")
        self.use_likely = button("Use them", self._use_likely)
        self.given_by = named(QComboBox(), "Who gave the labels")
        self.given_by.addItems(
            ["(please say)", "People: take them on trust", "An LLM or a script: make it a grader"]
        )
        self._question = panel(
            column(plain_label("Who gave those labels?", "strong"), self.given_by, spacing=2)
        )
        self._question.hide()
        self._likely: list[str] = []
        reference = column(plain_label("Reference", "muted"), self.reference, spacing=2)
        graders = column(
            plain_label("Graders", "muted"), row(self.graders, (self._chosen, 1), self.use_likely), spacing=2
        )
        self.columns = panel(row((reference, 1), (graders, 3), spacing=10))
        self.columns.hide()
        both = row((self.columns, 1), self._question, spacing=10)
        self.setLayout(both)
        both.setAlignment(self._question, Qt.AlignmentFlag.AlignRight)

    def show_files(self, files: Preview, *, suggest: bool) -> None:
        """List the files' columns, and keep what was chosen. `suggest` offers a likely reference."""
        is_first, kept, ticked = not self.reference.count(), self.reference.currentData(), self._ticked()
        captions: dict[str | None, str] = {None: "(none)"}
        captions |= {name: one_line(name, 40) for name in files.other_columns}
        fill_box(self.reference, captions, files.likely_reference if is_first and suggest else kept)
        possible, menu = files.grader_columns(), self.graders.menu()
        self._likely = [name for name, is_likely in possible.items() if is_likely]
        menu.clear()
        for name in sorted(possible, key=lambda each: not possible[each]):
            action = menu.addAction(plain_caption(name))
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name in ticked)
            action.toggled.connect(self._show_ticked)
        self.graders.setEnabled(bool(possible))
        self._question.setVisible(any(given.roles.labels for given in files.inputs))
        if is_first and any(given.question and given.roles.labels for given in files.inputs):
            # The user said so of this column when it was first imported.
            self.given_by.setCurrentIndex(PEOPLE)
        self._show_ticked()
        if self._likely or self.reference.currentData():
            self.columns.show()

    @property
    def takes_labels(self) -> bool:
        return self.given_by.currentIndex() != MODEL

    def settled(self, files: Preview) -> tuple[Preview, list[str], str | None]:
        """Return the files, the graders and the reference to import with."""
        without_labels, label_columns = files.labels_as_graders()
        if label_columns and self.given_by.currentIndex() == _UNANSWERED:
            self.given_by.setFocus()
            raise GrayzoneError(
                "Say who gave the labels. Those of an LLM or a script need checking against yours."
            )
        if label_columns and self.given_by.currentIndex() == MODEL:
            return without_labels, [*label_columns, *self._ticked()], self.reference.currentData()
        if label_columns:
            files.inputs = [each.choosing(by_people=label_columns) for each in files.inputs]
        return files, self._ticked(), self.reference.currentData()

    def _ticked(self) -> list[str]:
        return [action.data() for action in self.graders.menu().actions() if action.isChecked()]

    def _use_likely(self) -> None:
        for action in self.graders.menu().actions():
            action.setChecked(action.data() in self._likely)

    def _show_ticked(self) -> None:
        ticked = self._ticked()
        offer = f"These look like graders: {', '.join(self._likely)}" if self._likely else "None"
        self._chosen.setText(", ".join(ticked) or offer)
        self.use_likely.setVisible(bool(self._likely) and not ticked)
