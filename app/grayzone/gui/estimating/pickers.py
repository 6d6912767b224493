"""The controls for the choices that rates take."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QToolButton, QWidget, QWidgetAction
from shiboken6 import isValid

from grayzone.estimating.basis import OVER
from grayzone.grading.auroc.truth import usual_positive
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.estimating.views import views_of
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import column_title, period_in
from grayzone.gui.widgets.name_box import NameBox
from grayzone.gui.widgets.parts import Choice, column, panel, row
from grayzone.gui.widgets.text import one_line, plain_caption, plain_label, plain_tooltip
from grayzone.project.rates import Rates
from grayzone.store.kinds import Tags
from grayzone.store.readings.periods import PERIODS

_OVER_TIPS = {
    "These {}s": "For a claim about this very data. Once every row is read, no doubt is left.",
    "Prompts like these": (
        "For a claim about the LLM. The intervals are wider, since they also allow for the luck of which "
        "prompts were asked."
    ),
}
_LETTERS_OF_A_COLUMN = 11


class GroupingPicker(QWidget):
    """A choice of up to two columns. The second is offered once there is a first.

    A column of times is offered only by its periods.
    """

    chosen = Signal(tuple)

    def __init__(self, session: Session, columns: tuple[str, ...]) -> None:
        super().__init__()
        self._names = session.responses.other_columns
        self.first, self.second = NameBox("Group by"), NameBox("And by")
        self.setLayout(row((self.first, 1), (self.second, 1)))
        for picker in (self.first, self.second):
            picker.setSizeAdjustPolicy(NameBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            picker.setMinimumContentsLength(_LETTERS_OF_A_COLUMN + 3)
            picker.setMaxVisibleItems(20)
            picker.currentIndexChanged.connect(self._choose)
        self._list(columns)
        session.new_task().run(Rates.of(session.project).time_columns, self._offer_periods)

    @property
    def columns(self) -> tuple[str, ...]:
        picked = [self.first.currentData(), self.second.currentData()] if self.first.currentIndex() else []
        return tuple(dict.fromkeys(name for name in picked if name is not None))

    def show_columns(self, columns: tuple[str, ...]) -> None:
        if columns != self.columns:
            self._list(columns)

    def _offer_periods(self, times: list[str]) -> None:
        if times and isValid(self):
            own = ([f"{name}:{x}" for x in PERIODS] if name in times else [name] for name in self._names)
            self._names = list(chain(*own))
            self._list(self.columns)

    def _list(self, columns: tuple[str, ...]) -> None:
        first, second, *_ = *columns, None, None
        # A chart has one axis of time.
        others = [name for name in self._names if not (period_in(first or "") and period_in(name))]
        self._fill(self.first, "(no column)", self._names, first)
        self._fill(self.second, "(and by…)", others, None if second in {*self._names} - {*others} else second)
        self.second.setVisible(first is not None)

    def _fill(self, picker: NameBox, none: str, names: Sequence[str], chosen: str | None) -> None:
        with QSignalBlocker(picker):
            picker.clear()
            picker.add_name(none)
            for name in dict.fromkeys([*names, *([] if chosen is None else [chosen])]):
                picker.add_name(column_title(name), name)
            picker.setCurrentIndex(max(0, picker.findData(chosen)))

    def _choose(self) -> None:
        self._list(self.columns)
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
    def __init__(self, session: Session, choices: RateChoices) -> None:
        titles = [each.format(session.responses.noun) for each in _OVER_TIPS]
        super().__init__(titles, list(map(plain_tooltip, _OVER_TIPS.values())))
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
