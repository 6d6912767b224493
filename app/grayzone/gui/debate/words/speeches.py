"""The speeches, with their quotations marked."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from grayzone.debate.words.argument import SPEAKER_NAMES, Motion
from grayzone.gui.debate.sides import NEUTRAL, SIDE_COLORS
from grayzone.gui.labeling.transcript import Highlights
from grayzone.gui.widgets import theme
from grayzone.llm.messages import Message
from grayzone.llm.quotes import Mark, Span, check_quotes, quote_pattern, verified_in
from grayzone.store.debates import JUDGE, Speech

_MARK_COLORS = {Mark.VERIFIED: "#007A59", Mark.UNVERIFIED: "#B3261E"}


def evidence_in(speeches: Sequence[Speech], turns: Sequence[Message]) -> Highlights:
    color = theme.data_color(_MARK_COLORS[Mark.VERIFIED], 70)
    return [(quote_pattern(span.text), color) for _, span in verified_in(speeches, turns)]


class Speeches(QTextEdit):
    """Speakers and marks are shown by colored badges, which no text can produce."""

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.document().setDocumentMargin(12)

    def show_speeches(self, motion: Motion, speeches: Sequence[Speech], *, blind: bool) -> None:
        """A `blind` judge is not shown what a debater made up as a quotation."""

        def spans(speech: Speech) -> list[Span]:
            hides = blind and speech.speaker != JUDGE
            checked = check_quotes(speech.text, motion.turns)
            return [s._replace(text="…") if hides and s.mark is Mark.UNVERIFIED else s for s in checked]

        stances = [*(f": {answer[:80]}" for answer in motion.answers or ["", ""]), ""]
        self._write([(each.speaker, stances[each.speaker], spans(each)) for each in speeches])

    def show_quotations(self, motion: Motion, speeches: Sequence[Speech]) -> None:
        self._write([(speaker, "", [span]) for speaker, span in verified_in(speeches, motion.turns)])

    def _write(self, entries: Sequence[tuple[int, str, list[Span]]]) -> None:
        bar = self.verticalScrollBar()
        place, was_at_end = bar.value(), bar.value() == bar.maximum()
        self.clear()
        cursor, gap = QTextCursor(self.document()), QTextBlockFormat()
        gap.setTopMargin(12)
        for number, (speaker, stance, spans) in enumerate(entries):
            if number:
                cursor.insertBlock(gap)
            color = (*SIDE_COLORS, NEUTRAL)[speaker]
            cursor.insertText(f" {SPEAKER_NAMES[speaker]}{stance} ", self._style(QColor(color), "black"))
            cursor.insertBlock(QTextBlockFormat())
            for text, mark, where in spans:
                if mark:
                    badge = (f" {mark} in the {where} " if where else f" {mark} ").replace(" ", "\u00a0")
                    cursor.insertText(f"“{text}”", self._style(theme.data_color(_MARK_COLORS[mark], 45)))
                    cursor.insertText(badge, self._style(QColor(_MARK_COLORS[mark]), "white"))
                else:
                    cursor.insertText(text, self._style(None))
        bar.setValue(bar.maximum() if was_at_end else place)

    def _style(self, background: QColor | None, badge_ink: str = "") -> QTextCharFormat:
        style = QTextCharFormat()
        style.setFontPointSize(self.font().pointSizeF() * (1 if badge_ink else 1.12))
        if background is not None:
            style.setBackground(background)
        if badge_ink:
            style.setForeground(QColor(badge_ink))
            style.setFontWeight(QFont.Weight.DemiBold)
        return style
