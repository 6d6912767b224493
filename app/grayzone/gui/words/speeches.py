"""The speeches, with their quotations marked."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from grayzone.grading.argument import SPEAKER_NAMES, Motion
from grayzone.grading.quotes import Mark, check_quotes
from grayzone.gui import theme
from grayzone.gui.debate.sides import NEUTRAL, SIDE_COLORS
from grayzone.store.debates import JUDGE, Speech

MARK_COLORS = {Mark.VERIFIED: "#007A59", Mark.UNVERIFIED: "#B3261E"}


class Speeches(QTextEdit):
    """Speakers and marks are shown by colored badges, which no text can produce."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("The debate")
        self.setUndoRedoEnabled(False)
        self.document().setDocumentMargin(12)

    def show_speeches(self, motion: Motion, speeches: Sequence[Speech]) -> None:
        bar = self.verticalScrollBar()
        place, was_at_end = bar.value(), bar.value() == bar.maximum()
        self.clear()
        cursor, gap = QTextCursor(self.document()), QTextBlockFormat()
        gap.setTopMargin(12)
        for number, (speaker, text) in enumerate(speeches):
            if number:
                cursor.insertBlock(gap)
            stance = "" if speaker == JUDGE else f": {motion.answers[speaker].partition(' (')[0][:80]}"
            color = (*SIDE_COLORS, NEUTRAL)[speaker]
            cursor.insertText(f" {SPEAKER_NAMES[speaker]}{stance} ", self._style(QColor(color), "black"))
            cursor.insertBlock(QTextBlockFormat())
            for span in check_quotes(text, motion.sources):
                if span.mark:
                    cursor.insertText(
                        f"“{span.text}”", self._style(theme.data_color(MARK_COLORS[span.mark], 45))
                    )
                    cursor.insertText(
                        f"\u00a0{span.mark}\u00a0", self._style(QColor(MARK_COLORS[span.mark]), "white")
                    )
                else:
                    cursor.insertText(span.text, self._style(None))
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
