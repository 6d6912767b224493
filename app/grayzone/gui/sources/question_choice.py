"""The part of the import preview that suggests a question, and says which classes it will have."""

from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.labeling.question_picker import QuestionPicker, ScaleEnds
from grayzone.gui.sources.grader_choices import GraderChoices
from grayzone.gui.widgets.parts import button, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_caption
from grayzone.project import Project
from grayzone.sources.preview import Preview
from grayzone.store.identities import DEFAULT_QUESTION
from grayzone.store.kinds import WHAT_WENT_WRONG, Tags, kind_and_title
from grayzone.store.questions import YES_NO, first_classes, presets


class QuestionChoice(QWidget):
    def __init__(self, project: Project | None) -> None:
        """Ask for a new project's question. The owner lays out `classes`, which serves a `project` too."""
        super().__init__()
        self._project = project
        self._labeled: list[str] = []
        self._tags: list[str] = []
        self._offer: tuple[str, str] | None = None
        self.picker, self.classes = QuestionPicker(), ElidedLabel(role="muted")
        self.ends = ScaleEnds(self.picker)
        self.scale_button = button("", self._take_scale)
        self.picker.currentTextChanged.connect(self._show_classes)
        self.setLayout(row((self.picker, 1), self.ends, self.scale_button))
        self.scale_button.hide()
        self.ends.hide()

    @property
    def asks_of_pairs(self) -> bool:
        return not self._project and self.picker.question.lower().startswith("pair:")

    @property
    def takes_winners(self) -> bool:
        """Whether a pair's winner could be an answer to the question."""
        try:
            kind = kind_and_title(question := self.picker.question)[0]
            return self.asks_of_pairs or not (isinstance(kind, Tags) or first_classes(question))
        except GrayzoneError:
            return self.asks_of_pairs

    def follow(self, files: Preview, choices: GraderChoices) -> None:
        """Suggest a question for the files, and no preset whose classes would stand beside the labels'."""
        self._labeled = files.label_classes() if choices.takes_labels else []
        self._tags = files.label_tags() if choices.takes_labels else []
        # Correctness is defined against a reference, and is what a reference is usually for.
        names = ["correctness", *presets()] if choices.reference.currentData() else list(presets())
        fitting = (name for name in names if not self._labeled_beyond(first_classes(name)))
        preset = next((name for name in fitting if name != YES_NO), DEFAULT_QUESTION)
        is_open = not (self._labeled or choices.reference.currentData())
        self.picker.suggest(files.question or (WHAT_WENT_WRONG if is_open else preset))
        self._offer = files.offered_scale()
        self._show_classes()

    def _take_scale(self) -> None:
        if self._offer:
            self.picker.setCurrentText(self._offer[1])
            self.picker.setFocus()

    def _labeled_beyond(self, classes: list[str], *, as_tags: bool = False) -> list[str]:
        known = set(map(str.casefold, classes))
        return [name for name in (self._tags if as_tags else self._labeled) if name.casefold() not in known]

    def _show_classes(self) -> None:
        project = self._project
        try:
            kind = project.rubric.kind if project else kind_and_title(self.picker.question)[0]
        except GrayzoneError as error:
            self.classes.setText(str(error))
            return
        own = [each.name for each in project.classes] if project else first_classes(self.picker.question)
        new = self._labeled_beyond(own, as_tags=isinstance(kind, Tags))
        self.ends.setVisible(kind.averages_raters)
        self.scale_button.setVisible(bool(self._offer) and not kind.classes)
        if self._offer:
            self.scale_button.setText(plain_caption(f"Rate on the scale of {one_line(self._offer[0], 30)}"))
        if kind.classes:
            self.classes.setText(f"Answers: {', '.join(own)}")
        elif isinstance(kind, Tags):
            self.classes.setText(
                f"{'New tags' if own else 'Tags'}, from the labels: {', '.join(new)}" if new else ""
            )
        elif own and new:
            self.classes.setText(f"Besides the question’s own classes, the labels bring: {', '.join(new)}")
        else:
            self.classes.setText(f"Classes, from the labels: {', '.join(new)}" if new else "")
