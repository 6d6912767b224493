"""One button for each class, with its key and its definition."""

from functools import partial
from math import ceil

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy

from grayzone.gui.labeling.answer_widget import AnswerWidget
from grayzone.gui.session import Session
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.gui.widgets.text import ElidedLabel, excerpt, plain_label, plain_tooltip
from grayzone.gui.window.actions import CLASS_KEYS
from grayzone.store.answers import LabelClass

_MOST_OF_PANEL = 0.38
_NARROWEST_ABREAST = 200


class ClassButton(QPushButton):
    def __init__(self, number: int, label_class: LabelClass, *, brief: bool) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(f"Label as {label_class.name}")
        self.setToolTip(plain_tooltip(label_class.definition))
        key = plain_label(str(number) if number <= CLASS_KEYS else "")
        key.setFixedSize(24, 24)
        key.setAlignment(Qt.AlignmentFlag.AlignCenter)
        color = theme.data_color(label_class.color)
        ink = "black" if color.redF() * 0.3 + color.greenF() * 0.59 + color.blueF() * 0.11 > 0.5 else "white"
        key.setStyleSheet(f"background: {color.name()}; color: {ink}; border-radius: 5px; font-weight: 600")
        self.definition = plain_label(excerpt(label_class.definition, 240, lines=3), "muted", wrap=True)
        self.count = plain_label(role="muted")
        words = column(
            row((ElidedLabel(label_class.name, "strong"), 1), self.count), self.definition, spacing=0
        )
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
    """The answer to a question of classes. If `brief`, the buttons have no definitions and no counts."""

    def __init__(self, session: Session, *, brief: bool = False) -> None:
        super().__init__(widgetResizable=True)
        self._session, self._brief = session, brief
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.buttons: list[ClassButton] = []
        self._grid, self._abreast = QGridLayout(), 0
        self._drawn: tuple[tuple[LabelClass, ...], theme.Colors] | None = None

    def press(self, number: int) -> None:
        if number <= len(self._session.answers.classes):
            self.chosen.emit(number - 1)

    def show_row(self, row: int) -> None:
        answers = self._session.row_labels.answers
        classes = answers.classes
        # A running count could sway the next answer, and in an audit it would give the estimate away.
        counts = [0] * len(classes) if self._brief or self._session.blind else answers.counts
        if self._drawn != (classes, theme.colors()):
            self._drawn = classes, theme.colors()
            self.buttons = [
                ClassButton(at + 1, label_class, brief=self._brief) for at, label_class in enumerate(classes)
            ]
            for at, made in enumerate(self.buttons):
                made.clicked.connect(partial(self._choose, at))
            if (old := self.takeWidget()) is not None:
                old.deleteLater()
            self._grid, self._abreast = QGridLayout(), 0
            self._grid.setContentsMargins(0, 0, 0, 0)
            self._grid.setSpacing(4)
            self._arrange()
            self.setWidget(panel(self._grid))
            self.fit_height()
        for at, made in enumerate(self.buttons):
            made.setChecked(at == int(answers.labels[row]))
            made.count.setText(f"{counts[at]:,} labeled" if counts[at] else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_height()

    def fit_height(self) -> None:
        """Set the height.

        All classes show at once if they fit, but never at the cost of the text being read.
        """
        content, parent = self.widget(), self.parentWidget()
        if content is not None and parent is not None:
            self._arrange()
            wanted = (
                content.heightForWidth(self.width())
                if content.hasHeightForWidth()
                else content.sizeHint().height()
            )
            self.setFixedHeight(min(wanted, max(120, int(parent.height() * _MOST_OF_PANEL))))

    def _arrange(self) -> None:
        """Put the buttons in as few lines as the width allows, or in a narrow reader one under another."""
        fit = self.width() // _NARROWEST_ABREAST
        lines = ceil(len(self.buttons) / (fit if fit >= 3 else 1))
        if lines and (abreast := ceil(len(self.buttons) / lines)) != self._abreast:
            self._abreast = abreast
            for at, made in enumerate(self.buttons):
                self._grid.removeWidget(made)
                self._grid.addWidget(made, *divmod(at, abreast))
                self._grid.setColumnStretch(at, int(at < abreast))

    def _choose(self, index: int, _checked: bool = False) -> None:
        self.chosen.emit(index)
