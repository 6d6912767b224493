"""Text whose quotations are marked as verified or not."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from grayzone.gui.widgets import theme
from grayzone.llm.quotes import Mark, Span
from grayzone.strings import is_right_to_left

MARK_COLORS = {Mark.VERIFIED: "#007A59", Mark.UNVERIFIED: "#B3261E"}
GRAY_BADGE = "#CDD3DC"


class Passage(NamedTuple):
    """What somebody said, under a badge in their `color`."""

    badge: str
    color: str
    spans: Sequence[Span]


class QuotedText(QTextEdit):
    """Shows passages. Who speaks and what is verified are colored badges, which no text can produce."""

    def __init__(self, name: str, *, compact: bool = False) -> None:
        super().__init__(readOnly=True)
        self._compact = compact
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.document().setDocumentMargin(4 if compact else 12)

    def show_passages(self, passages: Sequence[Passage]) -> None:
        self.clear()
        cursor, gap = QTextCursor(self.document()), QTextBlockFormat()
        gap.setTopMargin(5 if self._compact else 12)
        for number, (badge, color, spans) in enumerate(passages):
            if number:
                cursor.insertBlock(gap)
            start = cursor.position()
            cursor.insertText(f" {badge} ", self._style(QColor(color), "black"))
            if self._compact:
                cursor.insertText(" ", self._style(None))
            else:
                cursor.insertBlock(QTextBlockFormat())
            for text, mark, where in spans:
                if mark:
                    badge = (f" {mark} in the {where} " if where else f" {mark} ").replace(" ", "\u00a0")
                    cursor.insertText(f"“{text}”", self._style(theme.data_color(MARK_COLORS[mark], 45)))
                    cursor.insertText(badge, self._style(QColor(MARK_COLORS[mark]), "white"))
                else:
                    cursor.insertText(text, self._style(None))
            self._direct(start, is_right_to_left("".join(text for text, *_ in spans)))

    def _direct(self, start: int, right_to_left: bool) -> None:
        """Set the direction of the last passage. Left alone, Qt would go by its badge or its first letter."""
        cursor, style = QTextCursor(self.document()), QTextBlockFormat()
        cursor.setPosition(start)
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        directions = Qt.LayoutDirection
        style.setLayoutDirection(directions.RightToLeft if right_to_left else directions.LeftToRight)
        cursor.mergeBlockFormat(style)

    def _style(self, background: QColor | None, badge_ink: str = "") -> QTextCharFormat:
        style = QTextCharFormat()
        style.setFontPointSize(self.font().pointSizeF() * (1 if badge_ink or self._compact else 1.12))
        if background is not None:
            style.setBackground(background)
        if badge_ink:
            style.setForeground(QColor(badge_ink))
            style.setFontWeight(QFont.Weight.DemiBold)
        return style
