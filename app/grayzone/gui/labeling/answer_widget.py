"""What the reader asks of the widget in which a question is answered."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent

from grayzone.gui.widgets.parts import Scroller


class AnswerWidget(Scroller):
    """The base of each kind of question's widget."""

    keys_changed = Signal()

    @property
    def captions(self) -> dict[str, str]:
        """What each key does now, by its name among the `ANSWER_KEYS`."""
        raise NotImplementedError

    def show_row(self, row: int) -> None:
        """Show the question's choices, and the answer that the row has."""
        raise NotImplementedError

    def press(self, key: str) -> None:
        """Act on one of the keys in `captions`."""
        raise NotImplementedError

    def fit_height(self) -> None:
        """Take the height that suits the reader's new size."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_height()
