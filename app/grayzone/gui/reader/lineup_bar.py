"""Says which lineup is being worked through, how far it is, and why this row is in it."""

from grayzone.gui.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.widgets import Notice


class LineupBar(Notice):
    def __init__(self, session: Session, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        for signal in (
            navigator.moved,
            navigator.lineup_changed,
            session.outcome_changed,
            session.debates_changed,
        ):
            signal.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        lineup, row = self._navigator.lineup, self._navigator.row
        self.setVisible(lineup is not None)
        if lineup is not None:
            done = len(lineup.rows) - len(lineup.waiting())
            hint = lineup.hint(row) if row in lineup.rows else "This response is not in it. Next goes on."
            heading = f"{lineup.title}: {done:,} of {len(lineup.rows):,} done."
            self.say(f"{heading}\n{hint}", "Stop", lambda: self._navigator.follow(None))
