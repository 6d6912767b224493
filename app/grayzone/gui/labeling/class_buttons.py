"""One button for each class, with its key and its definition."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QScrollArea, QSizePolicy

from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.gui.widgets.text import ElidedLabel, excerpt, plain_label, plain_tooltip
from grayzone.gui.window.actions import CLASS_KEYS
from grayzone.store.answers import LabelClass

_MOST_OF_PANEL = 0.38
_NARROWEST_ABREAST = 250


class ClassButton(QPushButton):
    def __init__(self, number: int, label_class: LabelClass) -> None:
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
        self.definition.setVisible(bool(label_class.definition))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()

    def nextCheckState(self) -> None:
        """Do nothing. Only a saved label may show the button as down."""


class ClassButtons(QScrollArea):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.buttons: list[ClassButton] = []
        self._stack = column()
        self._drawn: tuple[tuple[LabelClass, ...], theme.Colors] | None = None

    def show_classes(self, classes: tuple[LabelClass, ...], counts: list[int], given: int) -> None:
        """Show the classes. `given` is the index of the current row's label, or -1."""
        if self._drawn != (classes, theme.colors()):
            self._drawn = classes, theme.colors()
            self.buttons = [ClassButton(at + 1, label_class) for at, label_class in enumerate(classes)]
            for at, made in enumerate(self.buttons):
                made.clicked.connect(partial(self._choose, at))
            if (old := self.takeWidget()) is not None:
                old.deleteLater()
            self._stack = column(*self.buttons, spacing=4)
            self.setWidget(panel(self._stack))
            self.fit_height()
        for at, made in enumerate(self.buttons):
            made.setChecked(at == given)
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
            abreast = self.width() >= _NARROWEST_ABREAST * max(3, len(self.buttons))
            directions = QBoxLayout.Direction
            self._stack.setDirection(directions.LeftToRight if abreast else directions.TopToBottom)
            wanted = (
                content.heightForWidth(self.width())
                if content.hasHeightForWidth()
                else content.sizeHint().height()
            )
            self.setFixedHeight(min(wanted, max(120, int(parent.height() * _MOST_OF_PANEL))))

    def _choose(self, index: int, _checked: bool = False) -> None:
        self.chosen.emit(index)
