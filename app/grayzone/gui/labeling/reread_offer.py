"""Offers to read again the rows that are unread for some tags."""

import numpy as np

from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import Notice
from grayzone.project.labels import Labels
from grayzone.strings import counted

_HINT = "Its earlier tags are kept. Look for those marked ?, and press Enter."


class RereadOffer(Notice):
    def __init__(self, session: Session, navigator: Navigator) -> None:
        super().__init__()
        self._session, self._navigator = session, navigator
        navigator.worklist_changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        count = 0 if self._navigator.worklist else int(self._session.answers.partly_read.sum())
        if count:
            said = f"{counted(count, 'row')} {'is' if count == 1 else 'are'} unread for some tags."
            self.say(said, "Read again", self._read_again)
        self.setVisible(bool(count))

    def _read_again(self) -> None:
        session = self._session
        rows = np.flatnonzero(session.answers.partly_read).tolist()
        # An audit's rows count for the new tags too, so they are read without predictions once more.
        is_audited = any(not set(rows).isdisjoint(each) for each in Labels.of(session.project).audits())
        self._navigator.follow(Worklist.to_read(session, "Reading again", rows, _HINT, blind=is_audited))
