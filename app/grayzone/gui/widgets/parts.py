"""Small parts that every panel is built from, so that they look like one program."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QBrush, QColor, QConicalGradient, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from grayzone.gui.widgets.text import plain_caption, plain_label

STRETCH = None
# A widget or layout, the same with a stretch factor, or STRETCH for empty room.
LayoutItem: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str) -> Widget:
    """Give a widget the name that screen readers speak."""
    widget.setAccessibleName(name)
    return widget


def row(*parts: LayoutItem, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: LayoutItem, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def panel(layout: QLayout, role: str = "", parent: QWidget | None = None) -> QFrame:
    frame = QFrame(parent)
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def button(caption: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(plain_caption(caption))
    made.setProperty("role", role)
    made.setAutoDefault(False)
    # A click leaves the keyboard where it was, so that the labeling keys keep working.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: on_click())
    return made


def action_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    return made


def menu_button(caption: str) -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setText(f"{caption} ▾")
    made.setMenu(QMenu(made))
    return made


def slices(colors: Sequence[QColor], center: float = 0) -> QBrush:
    """Return a brush that gives each color an equal slice of a circle."""
    if len(colors) == 1:
        return QBrush(colors[0])
    gradient = QConicalGradient(center, center, 90)
    for at, color in enumerate(colors):
        for edge in (at + 0.01, at + 0.99):
            gradient.setColorAt(edge / len(colors), color)
    return QBrush(gradient)


def swatch(*colors: QColor, filled: bool = True) -> QIcon:
    return _swatch(tuple(color.rgba() for color in colors), filled)


@lru_cache(maxsize=256)
def _swatch(rgbas: tuple[int, ...], filled: bool) -> QIcon:
    brush, pixmap = slices(list(map(QColor.fromRgba, rgbas)), 16), QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(brush, 1 if len(rgbas) == 1 else 3))
        painter.setBrush(brush if filled else QColor(Qt.GlobalColor.transparent))
        painter.drawEllipse(5, 5, 22, 22)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def set_role(widget: QWidget, role: str) -> None:
    """Change the look of a widget that is on screen already."""
    widget.setProperty("role", role)
    widget.style().unpolish(widget)
    widget.style().polish(widget)
    widget.update()


class Scroller(QScrollArea):
    """An area that scrolls up and down, and leaves the keyboard to what is in it."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_layout(self, layout: QLayout) -> None:
        """Replace the content. The old is deleted later, since one of its buttons may be the caller."""
        if (old := self.takeWidget()) is not None:
            old.deleteLater()
        self.setWidget(panel(layout))


class Choice(QWidget):
    """A row of buttons of which one is down."""

    chosen = Signal(int)

    def __init__(self, captions: Sequence[str], tips: Sequence[str] = ()) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self.buttons = [QToolButton() for _ in captions]
        for index, (made, caption) in enumerate(zip(self.buttons, captions, strict=True)):
            made.setText(caption)
            made.setToolTip(tips[index] if tips else "")
            made.setCheckable(True)
            self._group.addButton(made, index)
        self.setLayout(row(*self.buttons, spacing=2))
        self.show_choice(0)
        self._group.idClicked.connect(self.chosen)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def show_choice(self, index: int) -> None:
        self.buttons[index].setChecked(True)


class Notice(QFrame):
    """A message with, if there is one, the button for what to do next."""

    def __init__(self, *, centered: bool = False) -> None:
        super().__init__()
        self.message = plain_label(wrap=True)
        self._on_click: Callable[[], object] = lambda: None
        self.button = button("", lambda: self._on_click(), "primary" if centered else "")
        if centered:
            self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
            buttons = row(STRETCH, self.button, STRETCH)
            self.setLayout(column(STRETCH, self.message, buttons, STRETCH, spacing=12, margin=16))
        else:
            self.setProperty("role", "notice")
            self.setLayout(row((self.message, 1), self.button, margin=5))

    def say(self, message: str, caption: str = "", on_click: Callable[[], object] | None = None) -> None:
        self.message.setText(message)
        self.button.setText(plain_caption(caption))
        self.button.setVisible(on_click is not None)
        if on_click is not None:
            self._on_click = on_click


def _filled(layout: QBoxLayout, parts: Sequence[LayoutItem], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
