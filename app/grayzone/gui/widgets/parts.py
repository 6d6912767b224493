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
    QHeaderView,
    QLayout,
    QMenu,
    QPushButton,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from grayzone.gui.widgets.text import plain_caption, plain_label, plain_tooltip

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


def style_table(table: QTableView, name: str) -> None:
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 6)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setStretchLastSection(True)


def style_figures_table(table: QTableWidget, name: str, tips_by_title: dict[str, str]) -> None:
    """Style a table whose first column, a name, takes the room that the figures leave."""
    style_table(table, name)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    for at, (title, tip) in enumerate(tips_by_title.items()):
        item = QTableWidgetItem(title)
        item.setToolTip(plain_tooltip(tip))
        table.setHorizontalHeaderItem(at, item)
    header = table.horizontalHeader()
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    table.setStyleSheet("QTableView::item { padding-right: 8px; }")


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
