"""One debate as it goes on: the evidence, the speeches, and the judge's questions."""

from dataclasses import asdict, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from grayzone.grading.argument import Motion
from grayzone.grading.quotes import Mark, check_quotes, quote_pattern
from grayzone.gui import theme
from grayzone.gui.debate.prompt_bar import PromptBar
from grayzone.gui.jobs import Job, JobBar
from grayzone.gui.reader.transcript import Highlights, Transcript
from grayzone.gui.widgets import column, named, panel, row
from grayzone.gui.words import work
from grayzone.gui.words.motions import Arena
from grayzone.gui.words.speeches import MARK_COLORS, Speeches
from grayzone.store.debates import JUDGE, Speech
from grayzone.store.responses import Response


def evidence_in(speeches: list[Speech], sources: list[str]) -> Highlights:
    spans = (span for speech in speeches for span in check_quotes(speech.text, sources))
    color = theme.data_color(MARK_COLORS[Mark.VERIFIED], 70)
    return [(quote_pattern(span.text), color) for span in spans if span.mark is Mark.VERIFIED]


class Chamber(QWidget):
    """Its owner puts the verdicts in `prompt`."""

    rested = Signal()

    def __init__(self, arena: Arena) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._arena = arena
        self.motion = Motion("", [])
        self.speeches: list[Speech] = []
        self.transcript, self.view, self.prompt = Transcript(), Speeches(), PromptBar()
        self.question = named(QLineEdit(placeholderText="Ask the debaters a question  (Q)"), "Your question")
        self.question.returnPressed.connect(self._ask)
        self.job = Job(self, stay_warm=True)
        self.job.partial.connect(self._hear)
        self.job.done.connect(lambda _: self.rested.emit())
        self.job.failed.connect(self._failed)
        self.evidence = panel(column(self.transcript, self.transcript.more))
        floor = column((self.view, 1), row((self.question, 1), JobBar(self.job)))
        self.setLayout(column((row((self.evidence, 1), (floor, 1), spacing=8), 1), self.prompt, margin=8))
        self.begin(self.motion, None, [])

    def begin(self, motion: Motion, response: Response | None, speeches: list[Speech]) -> None:
        """Without a `response`, the judge sees only what is quoted."""
        self.job.cancel()
        self.motion, self.speeches = motion, speeches
        self.question.setEnabled(bool(motion.question))
        self.show_evidence(response)

    def show_evidence(self, response: Response | None) -> None:
        self.evidence.setVisible(response is not None)
        if response is not None:
            self.transcript.show_response(response)
        self._draw()

    def speak(self, speakers: list[int] | None = None) -> bool:
        """Have these speak, or else go through all rounds. Say whether the user let them."""
        debaters = self._arena.debaters(self, self.motion)
        if debaters is not None:
            asked = {
                "motion": asdict(self.motion),
                "speakers": speakers or debaters.speakers,
                "before": self.speeches,
            }
            self.job.start("Debating", work.speak, debaters=debaters.model, **asked)
        return debaters is not None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Q:
            self.question.setFocus()
        elif self.question.hasFocus() or event.isAutoRepeat() or not self.prompt.press(event.key()):
            super().keyPressEvent(event)

    def _ask(self) -> None:
        if self.question.text().strip() and not self.job.running:
            self.speeches = [*self.speeches, Speech(JUDGE, self.question.text().strip())]
            if self.speak([0, 1]):
                self.question.clear()
            else:
                self.speeches.pop()
            self._draw()
            self.setFocus()

    def _hear(self, state: dict[str, Any]) -> None:
        self.motion = replace(self.motion, answers=state["answers"])
        self.speeches = [Speech(*each) for each in state["speeches"]]
        self._draw()

    def _draw(self) -> None:
        self.view.show_speeches(self.motion, self.speeches)
        self.transcript.highlight([], evidence_in(self.speeches, self.motion.sources))

    def _failed(self, error: Exception) -> None:
        self._arena.forget_debaters()
        raise error
