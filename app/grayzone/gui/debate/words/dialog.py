"""The debate over the response being read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from grayzone.gui.debate.prompt_bar import Option, digit_key
from grayzone.gui.debate.words.debate_panel import DebatePanel
from grayzone.gui.debate.words.debaters import Consent
from grayzone.gui.labeling.choices import choices_for
from grayzone.gui.session import Session
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import column
from grayzone.gui.widgets.text import one_line
from grayzone.project.debates import Debates

_MOST_VERDICTS = 11


def _verdict(name: str, typed: str, decide: Callable[[], object]) -> Option:
    if len(typed) > 1:
        return Option(name, (), decide)
    return Option(f"{one_line(name, 30)}  ({typed})", (digit_key(int(typed)),), decide)


class DebateDialog(Dialog):
    """Shows a row's debate. A verdict is a hand label, stored with the debate as it then stood."""

    def __init__(
        self, parent: QWidget, session: Session, consent: Consent, label: Callable[[int], object]
    ) -> None:
        super().__init__(parent, "Debate")
        self.resize(1100, 640)
        self._session, self._label = session, label
        self._row = 0
        self.debate_panel = DebatePanel(consent)
        self.debate_panel.rested.connect(self._store)
        self.setLayout(column(self.debate_panel))
        self.finished.connect(self.debate_panel.job.cancel)
        self.finished.connect(session.debates_changed)

    def hold(self, row: int, *, anew: bool = False) -> None:
        """Show the row's last debate, or start one."""
        session, debate_panel = self._session, self.debate_panel
        debate_panel.job.cancel()
        held = None if anew else Debates.of(session.project).latest(row)
        self._row = row
        motion = Debates.of(session.project).motion(session.row_labels, row, held.sides if held else None)
        debate_panel.begin(motion, session.responses[row], held.speeches if held else [])
        # A debate names a pair's responses A and B, so their sides are not shuffled here.
        keys = replace(choices_for(session, row), is_swapped=False).keys
        verdicts = (
            _verdict(session.answers.names[at], typed, partial(self._decide, at))
            for typed, at in list(keys.items())[:_MOST_VERDICTS]
        )
        again = Option("Debate anew  (R)", (Qt.Key.Key_R,), partial(self.hold, row, anew=True))
        close = Option("Close  (Esc)", (), self.reject)
        detail = "Your verdict labels the response. Only a green mark shows that a quotation is really there."
        debate_panel.prompt.ask(session.project.question, detail, *verdicts, again, close)
        self.setWindowTitle(f"Debate over row {row}")
        self.open()
        debate_panel.setFocus()
        if not held:
            debate_panel.go_on()

    def _store(self) -> int | None:
        shown = self.debate_panel
        return Debates.of(self._session.project).keep(self._row, shown.motion.answers, shown.speeches)

    def _decide(self, index: int) -> None:
        self.debate_panel.job.cancel()
        debate = self._store()
        self._label(index)
        if debate is not None:
            Debates.of(self._session.project).link_verdict(debate)
        self.accept()
