"""The prompt and the response, as plain text."""

from collections.abc import Sequence
from itertools import islice
from re import Pattern
from typing import TypeAlias

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QShowEvent, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QScrollBar, QTextEdit

from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import button
from grayzone.store.responses import Response

# Laying out a megabyte takes seconds, so the rest of a huge text is shown on request.
_CHARACTERS_AT_ONCE = 20_000
_MOST_HIGHLIGHTS = 200

Highlights: TypeAlias = Sequence[tuple[Pattern[str], QColor]]


class Transcript(QTextEdit):
    def __init__(self) -> None:
        self._response: Response | None = None
        super().__init__(readOnly=True)
        self.setAccessibleName("Prompt and response")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setUndoRedoEnabled(False)
        self.setMinimumHeight(110)
        self.document().setDocumentMargin(10)
        self._limit = _CHARACTERS_AT_ONCE
        self._response_start = 0
        self._highlights: tuple[Highlights, Highlights] = [], []
        self.more = button("Show more of this long text", self._show_more)

    def show_response(self, response: Response) -> None:
        self._response, self._limit = response, _CHARACTERS_AT_ONCE
        self._highlights = [], []
        self.setExtraSelections([])
        self._write()
        self._scroll_to_response()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            # The layout has not settled on a size yet.
            QTimer.singleShot(0, self, self._scroll_to_response)

    def _scroll_to_response(self) -> None:
        """A long prompt must not push the response, which is what gets labeled, out of sight."""
        start = QTextCursor(self.document())
        start.setPosition(self._response_start)
        self.verticalScrollBar().setValue(0)
        hidden = self.cursorRect(start).top() - self.viewport().height() // 2
        self.verticalScrollBar().setValue(max(0, hidden))

    def highlight(self, in_response: Highlights, anywhere: Highlights) -> None:
        self._highlights, text = (in_response, anywhere), self.toPlainText()
        response_start = len(text.encode("utf-16-le")[: 2 * self._response_start].decode("utf-16-le"))
        searches = [*((*each, response_start) for each in in_response), *((*each, 0) for each in anywhere)]
        selections = []
        for pattern, color, start in searches:
            for match in islice(pattern.finditer(text, start), _MOST_HIGHLIGHTS):
                cursor = QTextCursor(self.document())
                cursor.setPosition(_qt_length(text[: match.start()]))
                cursor.setPosition(_qt_length(text[: match.end()]), QTextCursor.MoveMode.KeepAnchor)
                selection = QTextEdit.ExtraSelection()
                selection.cursor = cursor
                selection.format.setBackground(color)
                selections.append(selection)
        self.setExtraSelections(selections)

    def turn_page(self, *, forward: bool) -> None:
        actions = QScrollBar.SliderAction
        self.verticalScrollBar().triggerAction(
            actions.SliderPageStepAdd if forward else actions.SliderPageStepSub
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._response is not None:
            self._rewrite()

    def _show_more(self) -> None:
        place = self.verticalScrollBar().value()
        self._limit *= 4
        self._rewrite()
        self.verticalScrollBar().setValue(place)

    def _rewrite(self) -> None:
        self._write()
        self.highlight(*self._highlights)

    def _write(self) -> None:
        response = self._response
        assert response is not None
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for at, turn in enumerate(response.turns):
            if at == response.response_at:
                self._response_start = cursor.position()
            self._write_turn(
                cursor, "Response" if at == response.response_at else turn.role[:40], turn.content
            )
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.more.setVisible(max(len(turn.content) for turn in response.turns) > self._limit)

    def _write_turn(self, cursor: QTextCursor, speaker: str, text: str) -> None:
        size = self.font().pointSizeF()
        heading, body = QTextCharFormat(), QTextCharFormat()
        heading.setForeground(QColor(theme.colors().muted))
        heading.setFontCapitalization(QFont.Capitalization.AllUppercase)
        heading.setFontWeight(QFont.Weight.DemiBold)
        heading.setFontPointSize(size * 0.85)
        body.setFontPointSize(size * 1.12)
        if cursor.position():
            gap = QTextBlockFormat()
            gap.setTopMargin(10)
            cursor.insertBlock(gap)
        cursor.insertText(speaker, heading)
        cursor.insertBlock(QTextBlockFormat())
        cursor.insertText(text[: self._limit], body)
        if len(text) > self._limit:
            cursor.insertText(f"\n… and {len(text) - self._limit:,} more characters", heading)


def _qt_length(text: str) -> int:
    """Qt counts UTF-16 units, so an emoji is two."""
    return len(text.encode("utf-16-le")) // 2
