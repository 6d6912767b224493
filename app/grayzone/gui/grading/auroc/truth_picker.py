"""Choosing the truth and its positive class."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.grading.auroc.truth import LABEL_COLUMN, usual_positive
from grayzone.gui.session import Session
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.name_box import fill_box
from grayzone.gui.widgets.parts import named, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.project.file_state import FileState
from grayzone.project.grader_views import GraderViews
from grayzone.store.kinds import Tags

_MOST_VALUES = 100


class TruthPicker(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._values: list[str] = []
        self._tags: list[str] | None = None
        setting = FileState.of(session.project).setting
        self.source = ColumnPicker(session.responses, "Your hand labels", setting("truth column", "truth"))
        self.positive = named(QComboBox(), "Positive class")
        self.positive.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for box in (named(self.source, "Truth"), self.positive):
            box.setMaximumWidth(170)
            box.activated.connect(lambda _: self._remember())
        labels = plain_label("Truth", "muted"), plain_label("Positive", "muted")
        self.setLayout(row(labels[0], self.source, labels[1], self.positive))
        self._list_values(setting("truth positive"))
        self.source.currentIndexChanged.connect(lambda _: self._list_values(self.positive.currentData()))
        self.positive.currentIndexChanged.connect(lambda _: self.changed.emit())
        session.labels_changed.connect(self._follow_classes)
        # A column is read as lists, in today's names, only under a question of tags.
        session.rubric_changed.connect(self._follow_tags)

    @property
    def choice(self) -> tuple[str, str]:
        """The truth column and the positive value."""
        return self.source.column or LABEL_COLUMN, self.positive.currentData() or ""

    @property
    def _classes(self) -> list[str]:
        return [each.name for each in self._session.answers.own_classes]

    @property
    def _tags_now(self) -> list[str] | None:
        return self._classes if isinstance(self._session.answers.kind, Tags) else None

    def checked_choice(self) -> tuple[str, str]:
        if not self._values:
            where = "There are no labels yet" if self.source.column is None else "That column is empty"
            raise GrayzoneError(
                f"{where}. Label some responses, or choose a truth column on the Graders tab."
            )
        return self.choice

    def _remember(self) -> None:
        self._session.remember("truth column", self.source.column or "")
        self._session.remember("truth positive", self.choice[1])

    def _follow_classes(self) -> None:
        if self.source.column is None and self._values != self._classes:
            self._list_values(self.positive.currentData())

    def _follow_tags(self) -> None:
        if self._tags != self._tags_now and self.source.column is not None:
            self._list_values(self.positive.currentData())

    def _list_values(self, kept: str | None) -> None:
        if (column := self.source.column) is None:
            values = self._classes
        else:
            find = partial(GraderViews.of(self._session.project).truth_values, column)
            values = sorted(self._session.work_out(find)[:_MOST_VALUES])
        self._values, self._tags = values, self._tags_now
        chosen = kept if kept in values else usual_positive(values)
        fill_box(self.positive, {value: one_line(value, 40) for value in values}, chosen)
        self.changed.emit()
