"""One button for each class, with its key and its definition."""

from dataclasses import replace
from functools import partial
from math import ceil

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy

from grayzone.gui.labeling.answer_widget import AnswerWidget
from grayzone.gui.labeling.choices import Choices, choices_for
from grayzone.gui.session import Session
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import column, row
from grayzone.gui.widgets.text import ElidedLabel, excerpt, plain_caption, plain_label, plain_tooltip
from grayzone.gui.window.actions import ENTER, ERASE
from grayzone.store.answers import LabelClass

_MOST_OF_PANEL, _LEAST_HEIGHT = 0.38, 120
_NARROWEST_WITH_COUNT = 130


class ClassButton(QPushButton):
    def __init__(self, typed: str, label_class: LabelClass, *, brief: bool) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(f"Label as {label_class.name}")
        self.setToolTip(plain_tooltip(label_class.definition))
        key = plain_label(typed)
        key.setFixedSize(max(24, 8 + key.fontMetrics().horizontalAdvance(typed)), 24)
        key.setAlignment(Qt.AlignmentFlag.AlignCenter)
        color = theme.data_color(label_class.color)
        ink = theme.ink_on(color)
        key.setStyleSheet(f"background: {color.name()}; color: {ink}; border-radius: 5px; font-weight: 600")
        self.definition = plain_label(excerpt(label_class.definition, 240, lines=3), "muted", wrap=True)
        self.count = plain_label(role="muted")
        name = ElidedLabel("" if label_class.name == typed else label_class.name, "strong")
        words = column(row((name, 1), self.count), self.definition, spacing=0)
        self._content = row(key, (words, 1), spacing=8)
        self._content.setContentsMargins(8, 4, 8, 4)
        self.setLayout(self._content)
        self.definition.setVisible(bool(label_class.definition) and not brief)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()

    def nextCheckState(self) -> None:
        """Do nothing. Only a saved label may show the button as down."""


class ClassButtons(AnswerWidget):
    """The answer to a question of classes, a scale or a pair. `buttons` are in the screen's order.

    If `brief`, they have no definitions and no counts.
    """

    chosen = Signal(int)  # With the index of the class.

    def __init__(self, session: Session, *, brief: bool = False) -> None:
        super().__init__()
        self._session, self._brief = session, brief
        self.buttons: list[ClassButton] = []
        self._grid, self._abreast = QGridLayout(), 0
        self._choices, self._row, self._typed = Choices(()), -1, ""
        self._drawn: object = None

    @property
    def captions(self) -> dict[str, str]:
        keys, classes = self._choices.keys, self._choices.classes
        captions = {key: f"Type {key}" for typed in keys for key in typed}
        captions |= {
            key: plain_caption(f"Label as {classes[keys[key]].name}") for key in captions if key in keys
        }
        return captions | ({ENTER: "Take what is typed", ERASE: "Erase it"} if self._typed else {})

    def press(self, key: str) -> None:
        """Take the answer as soon as no other begins with what is typed. Enter takes the 1 of 1 to 10."""
        keys, say = self._choices.keys, self._session.announced.emit
        typed = {ENTER: self._typed, ERASE: ""}.get(key, self._typed + key)
        goes_on = key not in (ENTER, ERASE) and any(each.startswith(typed) for each in keys.keys() - {typed})
        self._type(typed if goes_on else "")
        if goes_on:
            say(f"Typed {typed}. Type the next digit{f', or press Enter for {typed}' * (typed in keys)}.")
        elif typed in keys:
            self.chosen.emit(keys[typed])
        elif typed:
            first, *_, last = keys
            say(f"{typed} is not from {first} to {last}, so nothing was labeled. Del clears a label.")
        else:
            say("")

    def show_row(self, row: int) -> None:
        answers, choices = self._session.row_labels.answers, choices_for(self._session, row)
        if (row, choices) != (self._row, self._choices):
            self._row, self._choices = row, choices
            self._type("")
        typed = {index: key for key, index in choices.keys.items()}
        # Without the ids, a pair's buttons are the same whichever side is which.
        shown = [(typed.get(at, ""), replace(choices.classes[at], id=0)) for at in choices.order]
        if self._drawn != (shown, theme.colors()):
            self._drawn = shown, theme.colors()
            self.buttons = [ClassButton(*each, brief=self._brief) for each in shown]
            for at, made in enumerate(self.buttons):
                made.clicked.connect(partial(self._choose, at))
            self._grid, self._abreast = QGridLayout(), 0
            self._grid.setContentsMargins(0, 0, 0, 0)
            self._grid.setSpacing(4)
            self._arrange()
            self.show_layout(self._grid)
            self.fit_height()
        # A running count could sway the next answer, and in an audit it would give the estimate away.
        is_countable = all(map(choices.is_alike_for_all_rows, choices.order))
        has_counts = is_countable and not (self._brief or self._session.blind)
        for at, made in zip(choices.order, self.buttons, strict=True):
            made.setChecked(at == int(answers.labels[row]))
            count = answers.counts[at] if has_counts else 0
            made.count.setText(f"{count:,} labeled" if count else "")

    def fit_height(self) -> None:
        """Show all classes at once if they fit, but never at the cost of the text being read."""
        content, parent = self.widget(), self.parentWidget()
        if content is not None and parent is not None:
            self._arrange()
            wanted = (
                content.heightForWidth(self.width())
                if content.hasHeightForWidth()
                else content.sizeHint().height()
            )
            self.setMaximumHeight(min(wanted, max(_LEAST_HEIGHT, int(parent.height() * _MOST_OF_PANEL))))
            # Many buttons scroll rather than push the window past the screen's edge.
            self.setMinimumHeight(min(wanted, _LEAST_HEIGHT))

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.maximumHeight() if self.buttons else 0)

    def _arrange(self) -> None:
        """Put the buttons in as few lines as the width allows, or in a narrow reader one under another."""
        fit = self.width() // self._choices.narrowest_button(brief=self._brief)
        lines = ceil(len(self.buttons) / (fit if fit >= 3 else 1))
        if lines and (abreast := ceil(len(self.buttons) / lines)) != self._abreast:
            self._abreast = abreast
            for at, made in enumerate(self.buttons):
                self._grid.removeWidget(made)
                self._grid.addWidget(made, *divmod(at, abreast))
                self._grid.setColumnStretch(at, int(at < abreast))
        for made in self.buttons:
            made.count.setVisible(self.width() >= _NARROWEST_WITH_COUNT * self._abreast)

    def _type(self, typed: str) -> None:
        self._typed = typed
        self.keys_changed.emit()

    def _choose(self, place: int, _checked: bool = False) -> None:
        self._type("")
        self.chosen.emit(self._choices.order[place])
