"""Two games in words: judging a response without seeing it, and a free question."""

import random
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from grayzone.debate.words.argument import SPEAKER_NAMES, Motion
from grayzone.errors import GrayzoneError
from grayzone.gui.debate.prompt_bar import Option
from grayzone.gui.debate.words.debate_panel import DebatePanel
from grayzone.gui.debate.words.debaters import Consent
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import button, column, named, row
from grayzone.gui.widgets.text import one_line
from grayzone.project.debates import Debates

_SIDE_KEYS = Qt.Key.Key_Left, Qt.Key.Key_Right


class WordGames(QWidget):
    """The games in words. They give no label, since a verdict reached blind is not a reading."""

    def __init__(self, session: Session | None, consent: Consent) -> None:
        super().__init__()
        self._session = session
        self._hidden_row: int | None = None
        self.debate_panel = DebatePanel(consent)
        self.debate_panel.rested.connect(self._ask_verdict)
        self.debate_panel.started.connect(
            lambda: self.debate_panel.prompt.ask(self._question, "The debaters are speaking…")
        )
        self.topic = named(
            QLineEdit(placeholderText="Any question, such as: Where should I go on vacation?"), "Question"
        )
        self.topic.returnPressed.connect(self._debate_freely)
        self.blind_button = button("Judge a response blind", self._debate_blind)
        controls = row((self.topic, 1), button("Debate it", self._debate_freely), self.blind_button, margin=8)
        self.setLayout(column(controls, (self.debate_panel, 1), spacing=0))
        self.debate_panel.prompt.ask(
            "Two LLMs argue, and you judge",
            "Type a question, or judge one of the project’s responses from its verified quotations alone.",
        )

    @property
    def _question(self) -> str:
        if self._session is None or self._hidden_row is None:
            return one_line(self.debate_panel.motion.question, 100)
        return one_line(self._session.project.question, 100)

    def _debate_freely(self) -> None:
        if question := self.topic.text().strip():
            self._hidden_row = None
            self._begin(Motion(question, []))

    def _debate_blind(self) -> None:
        if (session := self._session) is None:
            raise GrayzoneError("Open a project or the demo first, to have responses to judge.")
        row = self._hidden_row = random.randrange(len(session.responses))
        self._begin(Debates.of(session.project).blind_motion(session.row_labels, row))

    def _begin(self, motion: Motion) -> None:
        self.debate_panel.begin(motion, None)
        self._ask_verdict()
        self.debate_panel.go_on()

    def _ask_verdict(self) -> None:
        answers = self.debate_panel.motion.answers
        if not self.debate_panel.speeches:
            self.debate_panel.prompt.ask(self._question, "Nobody has spoken yet. Press Start.")
            return
        options = (
            Option(f"{arrow}  {name}: {answer}", (key,), partial(self._decide, answer))
            for arrow, name, answer, key in zip("←→", SPEAKER_NAMES, answers, _SIDE_KEYS, strict=False)
        )
        self.debate_panel.prompt.ask(
            self._question, "Who is right? Ask them more, or decide with an arrow key.", *options
        )

    def _decide(self, answer: str) -> None:
        session, row = self._session, self._hidden_row
        if session is None or row is None:
            self.debate_panel.prompt.ask(f"You chose: {answer}", "Type another question for another debate.")
            return
        self.debate_panel.show_evidence(session.responses[row])
        given = session.answers.name_of(row) if session.answers.read[row] else ""
        detail = f"Its label is {given}." if given else "It has no label yet. Were you right?"
        again = Option("Another  (Space)", (Qt.Key.Key_Space,), self._debate_blind)
        self.debate_panel.prompt.ask(f"You said {answer}. Here is the response.", detail, again)
