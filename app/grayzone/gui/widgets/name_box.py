"""Drop-down lists of names, which may be long."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

from grayzone.gui.widgets.parts import named
from grayzone.gui.widgets.text import one_line, plain_tooltip

_WIDEST = 40  # In characters.


def narrow_box(name: str, letters: int = 0) -> QComboBox:
    """Make a list that is at least `letters` wide, and that a long entry cannot widen."""
    box = named(QComboBox(maxVisibleItems=20, minimumContentsLength=letters), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def fill_box(box: QComboBox, captions: Mapping[Any, str], chosen: object = None) -> None:
    """List each value under its caption, and show `chosen` or else the first. No signal is sent."""
    with QSignalBlocker(box):
        box.clear()
        for value, caption in captions.items():
            box.addItem(caption, value)
        box.setCurrentIndex(max(0, box.findData(chosen)))


class NameBox(QComboBox):
    """Shortens a name in the middle, since names often differ at their ends, and lists them in full."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.currentIndexChanged.connect(lambda _: self.setToolTip(plain_tooltip(self.currentText())))

    def add_name(self, name: str, value: object = None) -> None:
        self.addItem(one_line(name, 2000), value)
        self.setItemData(self.count() - 1, plain_tooltip(name), Qt.ItemDataRole.ToolTipRole)

    def sizeHint(self) -> QSize:
        hint = super().sizeHint()
        return QSize(min(hint.width(), _WIDEST * self.fontMetrics().averageCharWidth()), hint.height())

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(self.sizeHint())

    def showPopup(self) -> None:
        view = self.view()
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setMinimumWidth(min(view.sizeHintForColumn(0) + 32, self.window().width() * 3 // 4))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, room - 4
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
