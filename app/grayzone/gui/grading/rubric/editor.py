"""Editing the rubric: the classes' definitions, the guidance, the examples and the reference."""

from dataclasses import replace
from itertools import count

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QApplication, QComboBox, QPlainTextEdit, QWidget

from grayzone.gui.grading.rubric.diff import offer_rubric
from grayzone.gui.labeling.examples import Examples
from grayzone.gui.session import Session
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.parts import Scroller, button, column, named, row
from grayzone.gui.widgets.text import ElidedLabel, plain_label
from grayzone.project.grader_views import GraderViews
from grayzone.project.project import handle_on
from grayzone.store.kinds import Tags
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.rubrics import Rubric


class RubricEditor(QWidget):
    """The rubric's fields. Edits are saved as one version when the keyboard leaves or a run needs them."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._project = handle_on(session.project, keep_rows=True)
        self._shown = Rubric("", {})
        self.title = plain_label(role="heading", wrap=True)
        self.definitions: dict[str, QPlainTextEdit] = {}
        self.guidance = _field("Guidance", "Rules for hard cases. People and LLMs both read them.")
        self.unpin = button("Unpin", self._unpin)
        self.examples = Examples(self.unpin)
        self._list = Scroller()
        self.reference = named(ColumnPicker(session.responses, "(none)"), "Reference")
        self.reference.removeItem(self.reference.findData(FILE_COLUMN))
        self.reference.setToolTip("A column to check responses against, such as a gold answer")
        self.reference.activated.connect(self._choose_reference)
        self.versions = named(QComboBox(), "Version")
        self.versions.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.versions.setToolTip(
            "Choose an earlier rubric to compare with it, or go back to it. "
            "A draft becomes a version once an LLM grades by it."
        )
        self.versions.activated.connect(self._choose_version)
        guidance = plain_label("Guidance", "strong"), (self.guidance, 2)
        settings = row(plain_label("Reference", "muted"), (self.reference, 1), self.versions)
        self.setLayout(column(self.title, (self._list, 3), *guidance, self.examples, settings))
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._save_on_leaving)
        session.saving.connect(self.save)
        session.rubric_changed.connect(self._follow)
        session.scores_changed.connect(self._list_versions)
        self._follow()

    def save(self) -> None:
        typed = {name: field.toPlainText().strip() for name, field in self.definitions.items()}
        changed = {name: text for name, text in typed.items() if text != self._shown.classes[name].strip()}
        guidance = self.guidance.toPlainText().strip()
        if changed or guidance != self._shown.guidance:
            # A class may have been renamed or removed meanwhile.
            changed = {name: text for name, text in changed.items() if name in self._project.rubric.classes}
            self._project.revise_rubric(definitions=changed, guidance=guidance)
            self._shown = replace(self._shown, classes=typed, guidance=guidance)
            self._session.catch_up()

    def offer(self, rubric: Rubric, title: str) -> None:
        """Show how a rubric differs from the present one, which it replaces if the user accepts."""
        self.save()
        present = self._project.rubric
        # Accepting leaves the examples be, so the diff must not promise otherwise.
        if offer_rubric(self, title, replace(rubric, examples=present.examples), present):
            definitions = {name: text for name, text in rubric.classes.items() if name in present.classes}
            with self._session.editing() as project:
                project.revise_rubric(definitions=definitions, guidance=rubric.guidance)

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()

    def _save_on_leaving(self, old: QWidget | None, new: QWidget | None) -> None:
        if old is not None and self.isAncestorOf(old) and (new is None or not self.isAncestorOf(new)):
            self.save()

    def _follow(self) -> None:
        self.save()
        self._project = handle_on(self._session.project, keep_rows=True)
        self._shown = rubric = self._project.rubric
        self.title.setText(rubric.title)
        if list(rubric.classes) != list(self.definitions) or self._list.widget() is None:
            self._list_classes(list(rubric.classes))
        for field, text in [
            *((self.definitions[n], d) for n, d in rubric.classes.items()),
            (self.guidance, rubric.guidance),
        ]:
            if field.toPlainText().strip() != text.strip():
                field.setPlainText(text)
        self.reference.setCurrentIndex(max(0, self.reference.findData(rubric.reference)))
        self.examples.show_examples(rubric.examples)
        self._list_versions()

    def _list_classes(self, names: list[str]) -> None:
        of_tags = isinstance(self._shown.kind, Tags)
        hint = "When does this tag apply?" if of_tags else "When is this the answer?"
        self.definitions = {name: _field(f"Definition of {name}", hint) for name in names}
        parts: list[QWidget] = [
            part for name, field in self.definitions.items() for part in (ElidedLabel(name, "strong"), field)
        ]
        none = plain_label(
            f"This question has no {'tags' if of_tags else 'classes'} yet. Add them under Edit › Classes.",
            "muted",
            wrap=True,
        )
        self._list.show_layout(column(*(parts or [none]), spacing=3))

    def _list_versions(self) -> None:
        kept = self._project.rubric_versions
        versions = kept if self._shown in kept else [*kept, self._shown]
        self.versions.clear()
        graded, drafts = GraderViews.of(self._project).graded_rubrics(), count(1)
        for rubric in versions:
            number = next((number for each, number in graded if each == rubric), None)
            self.versions.addItem(f"Version {number}" if number else f"Draft {next(drafts)}")
        self.versions.setCurrentIndex(versions.index(self._shown))

    def _choose_version(self, index: int) -> None:
        if (chosen := self._project.rubric_versions[index : index + 1]) and chosen[0] != self._project.rubric:
            self.offer(chosen[0], f"Go back to {self.versions.itemText(index).lower()}")
        self._follow()

    def _unpin(self) -> None:
        if (chosen := self.examples.chosen) and chosen.row is not None:
            self.save()
            with self._session.editing() as project:
                project.unpin_example(chosen.row)

    def _choose_reference(self) -> None:
        column = self.reference.column
        self.save()
        with self._session.editing() as project:
            project.set_reference(column)


def _field(name: str, hint: str) -> QPlainTextEdit:
    field = named(QPlainTextEdit(tabChangesFocus=True, placeholderText=hint), name)
    field.setMinimumHeight(3 * field.fontMetrics().lineSpacing() + 12)
    return field
