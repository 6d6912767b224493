"""The text shown for the point under the mouse. A tooltip would come late and read it as HTML."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from grayzone.gui.widgets.direction import directed
from grayzone.gui.widgets.parts import column
from grayzone.gui.widgets.text import excerpt, one_line, plain_label

_WIDTH = 340
_GAP = 16


class HoverCard(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._area = parent
        self.setProperty("role", "card")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.heading = plain_label(role="strong", wrap=True)
        self.prompt = plain_label(role="muted", wrap=True)
        self.response = plain_label(wrap=True)
        self.setLayout(column(self.heading, self.prompt, self.response, spacing=4, margin=9))
        self.setFixedWidth(_WIDTH)
        self.hide()

    def show_near(self, position: QPoint, heading: str, prompt: str, response: str) -> None:
        self.heading.setText(heading)
        self.prompt.setText(directed(one_line(prompt, 110)))
        self.prompt.setVisible(bool(prompt))
        self.response.setText(directed(excerpt(response.strip(), 300, lines=7)) or "(empty response)")
        self.setFixedHeight(self.heightForWidth(_WIDTH))
        fits_right = position.x() + _GAP + _WIDTH <= self._area.width()
        x = position.x() + _GAP if fits_right else position.x() - _GAP - _WIDTH
        self.move(max(0, x), max(0, min(position.y() + _GAP, self._area.height() - self.height() - 2)))
        self.show()
