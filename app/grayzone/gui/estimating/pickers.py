"""The controls for the choices that rates take."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QToolButton, QWidget, QWidgetAction

from grayzone.estimating.basis import OVER
from grayzone.grading.auroc.truth import usual_positive
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.estimating.views import views_of
from grayzone.gui.session import Session
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.parts import Choice, column, named, panel, row
from grayzone.gui.widgets.text import one_line, plain_caption, plain_label, plain_tooltip
from grayzone.store.kinds import Tags
from grayzone.store.responses import Responses

_OVER_TIPS = {
    "These responses": "For a claim about this very data. Once every response is read, no doubt is left.",
    "Prompts like these": (
        "For a claim about the LLM. The intervals are wider, since they also allow for the luck of which "
        "prompts were asked."
    ),
}
_LETTERS_OF_A_COLUMN = 11


class GroupingPicker(QWidget):
    """A choice of up to two columns. The second is offered once there is a first."""

    chosen = Signal(tuple)

    def __init__(self, responses: Responses, columns: tuple[str, ...]) -> None:
        super().__init__()
        first, second, *_ = *columns, None, None
        self.first = named(ColumnPicker(responses, "(no column)", first), "Group by")
        self.second = named(ColumnPicker(responses, "(and by…)", second), "And by")
        self.setLayout(row((self.first, 1), (self.second, 1)))
        for picker in (self.first, self.second):
            picker.setSizeAdjustPolicy(ColumnPicker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            picker.setMinimumContentsLength(_LETTERS_OF_A_COLUMN)
            picker.view().setMinimumWidth(picker.view().sizeHintForColumn(0) + 24)
            picker.currentIndexChanged.connect(self._choose)
        self.second.setVisible(first is not None)

    @property
    def columns(self) -> tuple[str, ...]:
        picked = [self.first.column, self.second.column] if self.first.column is not None else []
        return tuple(dict.fromkeys(name for name in picked if name is not None))

    def show_columns(self, columns: tuple[str, ...]) -> None:
        if columns != self.columns:
            for picker, name in zip((self.first, self.second), (*columns, None, None), strict=False):
                with QSignalBlocker(picker):
                    picker.setCurrentIndex(max(0, picker.findData(name)))
            self.second.setVisible(bool(columns))

    def _choose(self) -> None:
        self.second.setVisible(self.first.column is not None)
        self.chosen.emit(self.columns)


class FigurePicker(QComboBox):
    """A choice of what to show: a kind's own `view`, a class's rate, or that of the classes together."""

    def __init__(self, session: Session, choices: RateChoices) -> None:
        super().__init__()
        self._session = session
        self._choices = choices
        self._offered: list[str | tuple[str, ...]] = []
        self.caption = plain_label(role="muted")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(_LETTERS_OF_A_COLUMN)
        self._name("Rate of")
        for signal in (choices.changed, session.labels_changed):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def chosen(self) -> str | tuple[str, ...]:
        """The name of a view, or else the classes whose rate is shown."""
        return self._offered[self.currentIndex()] if self._offered else ()

    def _name(self, caption: str) -> None:
        self.caption.setText(caption)
        self.setAccessibleName(caption)

    def _refresh(self) -> None:
        names, together = [each.name for each in self._session.answers.own_classes], self._choices.together
        views = views_of(self._session.answers.kind, self._session.responses)
        offered: list[str | tuple[str, ...]] = [*views, *((name,) for name in names)]
        offered += [together] if len(together) > 1 else []
        if offered == self._offered:
            return
        chosen: str | tuple[str, ...] = views[0] if views else (usual_positive(names),)
        if len(together) > 1 and together not in self._offered:
            chosen = together
        elif self.chosen in offered and set(views) <= set(self._offered):
            chosen = self.chosen
        self._offered = offered
        self._name("Show" if views else "Rate of")
        rate = "Rate of " * bool(views)
        with QSignalBlocker(self):
            self.clear()
            self.addItems([x if isinstance(x, str) else one_line(rate + " or ".join(x), 80) for x in offered])
            self.setCurrentIndex(offered.index(chosen) if chosen in offered else 0)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)


class OverPicker(Choice):
    def __init__(self, choices: RateChoices) -> None:
        super().__init__(list(_OVER_TIPS), list(map(plain_tooltip, _OVER_TIPS.values())))
        self._choices = choices
        self.chosen.connect(lambda index: choices.set_over(OVER[index]))
        choices.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.show_choice(OVER.index(self._choices.over))


class TogetherButton(QToolButton):
    """A menu of classes to count as one. It stays open, since that takes two ticks."""

    def __init__(self, session: Session, choices: RateChoices) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._session = session
        self._choices = choices
        self.boxes: list[QCheckBox] = []
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)
        self.setToolTip("Also count several classes as one, such as full or partial refusal")
        for signal in (choices.changed, session.labels_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        count = len(self._choices.together)
        nouns = "tags" if isinstance(self._session.answers.kind, Tags) else "classes"
        self.setText(f"{count} {nouns} together ▾" if count > 1 else "Count together ▾")

    def _fill(self) -> None:
        self.menu().clear()
        self.boxes = []
        for name in (each.name for each in self._session.answers.own_classes):
            box = QCheckBox(plain_caption(name))
            box.setChecked(name in self._choices.together)
            box.toggled.connect(partial(self._choices.set_together, name))
            self.boxes.append(box)
        hint = plain_label("Tick two or more to get one rate for them.", "muted")
        ticks, action = panel(column(hint, *self.boxes, margin=6)), QWidgetAction(self.menu())
        action.setDefaultWidget(ticks)
        self.menu().addAction(action)
        if self.boxes:
            self.boxes[0].setFocus()
