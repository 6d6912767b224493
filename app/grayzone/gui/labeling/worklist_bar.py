"""Says which worklist is being worked through, how far it is, and why this row is in it."""

from typing import cast

from PySide6.QtWidgets import QBoxLayout

from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import Notice, button


class WorklistBar(Notice):
    def __init__(self, session: Session, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self.hand_out = button("Hand out…", self._hand_out)
        self.hand_out.setToolTip("Have colleagues read the rest")
        cast("QBoxLayout", self.layout()).insertWidget(1, self.hand_out)
        for signal in (
            navigator.moved,
            navigator.worklist_changed,
            session.labels_changed,
            session.debates_changed,
        ):
            signal.connect(self._refresh)
        self.hide()

    def _hand_out(self) -> None:
        if (worklist := self._navigator.worklist) and worklist.hand_out:
            worklist.hand_out()

    def _refresh(self) -> None:
        worklist, row = self._navigator.worklist, self._navigator.row
        self.setVisible(worklist is not None)
        if worklist is not None:
            self.hand_out.setVisible(worklist.hand_out is not None)
            done = len(worklist.rows) - len(worklist.waiting())
            hint = worklist.hint(row) if row in worklist.rows else "This response is not in it. Next goes on."
            heading = f"{worklist.title}: {done:,} of {len(worklist.rows):,} done."
            self.say(f"{heading}\n{hint}", "Stop", lambda: self._navigator.follow(None))
