"""One debate as it goes on: the evidence, the speeches, and the judge's questions."""

from dataclasses import asdict, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from grayzone.debate.words.argument import Motion, next_speakers
from grayzone.debate.words.holding import speak
from grayzone.gui.background.jobs import Job, JobBar
from grayzone.gui.debate.prompt_bar import PromptBar
from grayzone.gui.debate.words.debaters import Consent, Debaters
from grayzone.gui.debate.words.speeches import Speeches, evidence_in
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.widgets.parts import button, column, named, panel, row
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.llm.quotes import without_open_quote
from grayzone.store.debates import JUDGE, Speech, who_argued
from grayzone.store.response import Response


class DebatePanel(QWidget):
    """Shows one debate. Its owner offers the verdicts in `prompt`, and `speeches` are the finished ones."""

    started = Signal()
    rested = Signal()  # However the speaking ended.

    def __init__(self, consent: Consent) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._consent = consent
        self._arriving: list[Speech] = []
        self.transcript, self.view, self.prompt = Transcript(), Speeches("The debate"), PromptBar()
        self.quotations = Speeches("Verified quotations")
        self.quotations.setPlaceholderText("The response is hidden. Verified quotations from it show here.")
        self.question = named(QLineEdit(placeholderText="Ask the debaters a question  (Q)"), "Your question")
        self.question.returnPressed.connect(self._ask)
        self.more = button("Another round  (M)", self.go_on)
        self.job = Job(self, stay_warm=True)
        self.job.partial.connect(self._hear)
        self.job.done.connect(lambda _: self._rest())
        self.job.cancelled.connect(self._rest)
        self.job.failed.connect(self._failed)
        self._credit = ElidedLabel(role="muted")
        self._evidence = QStackedWidget()
        self._evidence.addWidget(panel(column(self.transcript, self.transcript.more)))
        self._evidence.addWidget(self.quotations)
        status = row((self._credit, 1), JobBar(self.job))
        floor = column((self.view, 1), status, row((self.question, 1), self.more))
        self.setLayout(column((row((self._evidence, 1), (floor, 1), spacing=8), 1), self.prompt, margin=8))
        self.begin(Motion("", []), None)

    def begin(self, motion: Motion, response: Response | None, speeches: list[Speech] | None = None) -> None:
        """Open a debate. Without a `response`, the judge sees only what is quoted."""
        self.job.cancel()
        self.motion, self.speeches = motion, speeches or []
        self._credit.setText(f"Argued by {who_argued(motion.answers, speeches)}" if speeches else "")
        self.show_evidence(response)

    def show_evidence(self, response: Response | None) -> None:
        self._blind = response is None
        self._evidence.setVisible(bool(self.motion.turns))
        self._evidence.setCurrentIndex(int(self._blind))
        if response is not None:
            self.transcript.show_response(response)
        self._draw()

    def go_on(self) -> None:
        """Hold all rounds at first. Later, finish the round that broke off, or else hold another."""
        if self.more.isEnabled():
            self._speak(next_speakers(self.speeches))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        own = {Qt.Key.Key_Q: self.question.setFocus, Qt.Key.Key_M: self.go_on}
        if self.question.hasFocus() and event.key() == Qt.Key.Key_Escape:
            self.setFocus()
        elif self.question.hasFocus() or event.isAutoRepeat():
            super().keyPressEvent(event)
        elif event.key() in own:
            own[Qt.Key(event.key())]()
        elif not self.prompt.press(event.key()):
            super().keyPressEvent(event)

    def _speak(self, speakers: list[int], question: str = "") -> None:
        def start(debaters: Debaters) -> None:
            if question:
                self.speeches = [*self.speeches, Speech(JUDGE, question)]
                self.question.clear()
            tossed = "A coin toss chose the sides. " if len(debaters.keys) > 1 else ""
            self._credit.setText(f"{tossed}Argued by {debaters}")
            asked = {"motion": asdict(self.motion), "speakers": speakers or debaters.speakers}
            self.job.start("Debating", speak, debaters=debaters.writers, before=self.speeches, **asked)
            self._draw()
            self.setFocus()
            self.started.emit()

        self._consent.obtain(self, self.motion, start)

    def _ask(self) -> None:
        if question := self.question.text().strip():
            if self.job.running:
                self._credit.setText("Press Enter again once the debaters have finished.")
            else:
                self._speak([0, 1], question)

    def _hear(self, state: dict[str, Any]) -> None:
        self.motion = replace(self.motion, answers=state["answers"])
        self.speeches = [Speech(*each) for each in state["speeches"]]
        arriving = state["arriving"]
        self._arriving = (
            [Speech(arriving[0], without_open_quote(arriving[1]), arriving[2])] if arriving else []
        )
        self._draw()

    def _draw(self) -> None:
        shown = [*self.speeches, *self._arriving]
        self.view.show_speeches(self.motion, shown, blind=self._blind)
        self.quotations.show_quotations(self.motion, shown)
        self.transcript.highlight([], evidence_in(shown, self.motion.turns))
        self.question.setEnabled(bool(self.motion.question))
        self.more.setEnabled(bool(self.motion.question) and not self.job.running)
        self.more.setText("Another round  (M)" if self.speeches else "Start  (M)")

    def _rest(self) -> None:
        self._arriving = []
        self._draw()
        self.rested.emit()

    def _failed(self, error: Exception) -> None:
        self._consent.withdraw()
        self._rest()
        raise error
