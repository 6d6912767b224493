"""The bar that names the worklist, says how far it is, and says why this row is in it."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton

from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import STRETCH, button, column, row
from grayzone.gui.widgets.text import plain_label

_WIDE = 760  # The pixels from which the buttons fit beside the message.


class WorklistBar(QFrame):
    def __init__(self, session: Session, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self.setProperty("role", "notice")
        self.message = plain_label(wrap=True)
        self.button = button("", lambda: navigator.follow(None))
        self.offers: dict[str, QPushButton] = {}
        self._offer_row = row(STRETCH, self.button)
        self._parts = column((self.message, 1), self._offer_row, spacing=3, margin=5)
        self.setLayout(self._parts)
        for signal in (
            navigator.moved,
            navigator.worklist_changed,
            session.labels_changed,
            session.debates_changed,
        ):
            signal.connect(self._refresh)
        self.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        directions = QBoxLayout.Direction
        self._parts.setDirection(directions.LeftToRight if self.width() >= _WIDE else directions.TopToBottom)

    def _take_offer(self, caption: str) -> None:
        if (worklist := self._navigator.worklist) and (command := worklist.offers().get(caption)):
            command()

    def _refresh(self) -> None:
        worklist, at = self._navigator.worklist, self._navigator.row
        self.setVisible(worklist is not None)
        if worklist is None:
            return
        done = len(worklist.rows) - len(worklist.waiting())
        heading = f"{worklist.title}: {done:,} of {len(worklist.rows):,} done."
        hint = worklist.hint(at) if at in worklist.rows else "This row is not in it. Next goes on."
        self.message.setText(f"{worklist.progress() if worklist.progress else heading}\n{hint}")
        self.button.setText("Pause" if worklist.ran_out else "Stop")
        offered = worklist.offers()
        for caption in offered:
            if caption not in self.offers:
                self.offers[caption] = button(caption, partial(self._take_offer, caption))
                self._offer_row.insertWidget(len(self.offers) - 1, self.offers[caption])
        for caption, made in self.offers.items():
            made.setVisible(caption in offered)
