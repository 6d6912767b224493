"""Some turns of a transcript written into a document, as plain text, with a record of what stands where."""

from bisect import bisect_right
from functools import cache

from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetrics,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from grayzone.gui.labeling.outline import Outline
from grayzone.gui.labeling.pieces import Piece, Place, Shown, opened
from grayzone.gui.widgets import theme
from grayzone.store.turns import ASSISTANT, USER
from grayzone.strings import counted

_INDENT = 14
_CAPTIONS = {"call": "Call", "result": "Result", "reasoning": "Reasoning", "system": ""}


class Page:
    def __init__(self, document: QTextDocument, outline: Outline, turns: range, width: int) -> None:
        """Start a page. `width` is the room for a folded line."""
        self.turns = turns
        self.shown: dict[int, list[Shown]] = {at: [] for at in turns}
        self.handles: dict[Piece, int] = {}  # The position of each fold's arrow.
        self._starts: list[int] = []
        self._outline, self._width, self._font = outline, width, document.defaultFont()
        self._styles = _styles(theme.colors(), self._font.pointSizeF())
        self._heading = self._styles["heading"]
        self._cursor = QTextCursor(document)
        self._cursor.beginEditBlock()
        if turns.start:
            self._write_gap(counted(turns.start, "earlier turn"))
        for at in turns:
            self._write_turn(at)
        self._end = self._cursor.position()
        if later := len(outline.turns) - turns.stop:
            self._write_gap(counted(later, "later turn"))
        self._cursor.endEditBlock()

    def turn_at(self, position: int) -> int:
        return self.turns[max(0, bisect_right(self._starts, position) - 1)]

    def extent(self, at: int) -> tuple[int, int]:
        """Return a turn's first and last position."""
        index = at - self.turns.start
        return self._starts[index], self._starts[index + 1] - 1 if at + 1 in self.turns else self._end

    def positions(self, place: Place) -> tuple[int, int] | None:
        touched = (each for each in self.shown.get(place.turn, []) if each.piece.touches(place))
        found = [span for each in touched if (span := each.positions(place))]
        return (found[0][0], found[-1][1]) if found else None

    def place(self, start: int, end: int) -> Place | None:
        """Return the words between two positions, as far as they lie in one turn."""
        for at in range(self.turn_at(start), self.turn_at(end) + 1):
            if found := [place for each in self.shown[at] if (place := each.place(start, end))]:
                return found[0]._replace(end=found[-1].end)
        return None

    def _write_gap(self, what: str) -> None:
        self._new_line(QTextBlockFormat(), gap=10)
        self._cursor.insertText(f"… {what}: scroll on", self._heading)

    def _write_turn(self, at: int) -> None:
        outline, colors = self._outline, theme.colors()
        role, pieces = outline.turns[at].role, outline.pieces(at)
        block, heading = QTextBlockFormat(), QTextCharFormat(self._heading)
        if not outline.is_plain:
            heading.setForeground(
                QColor({USER: colors.accent, ASSISTANT: colors.assistant}.get(role, colors.muted))
            )
            if role != ASSISTANT:
                block.setBackground(QColor(colors.tint if role == USER else colors.window))
        # A call and its result take a line each, so that a run of them reads as a list.
        shares_line = not outline.is_plain and pieces[0].folds and pieces[0].kind != "reasoning"
        self._new_line(block, gap=4 if shares_line else 10)
        self._starts.append(self._cursor.position())
        title = outline.title(at) + "  " * shares_line
        self._cursor.insertText(title, heading)
        for index, piece in enumerate(pieces):
            if index or not shares_line:
                self._new_line(block)
                title = ""
            self._write_piece(piece, block, title)

    def _write_piece(self, piece: Piece, block: QTextBlockFormat, title: str) -> None:
        cursor, outline = self._cursor, self._outline
        style, is_open = self._styles[piece.kind], outline.is_open(piece)
        if piece.folds:
            self.handles[piece] = cursor.position()
            lead = ("▼ " if is_open else "► ") + ("" if title else f"{_CAPTIONS[piece.kind]}  ")
            cursor.insertText(lead, self._heading)
            if not is_open:
                self._write_folded(piece, style if piece.is_tool else self._styles["reasoning"], title + lead)
                return
            # Only a folded result is grayed.
            style = self._styles["call"] if piece.is_tool else style
            block = QTextBlockFormat(block)
            block.setLeftMargin(_INDENT * (piece.kind == "reasoning"))
            self._new_line(block)
        if skip := outline.skips.get(piece, 0):
            cursor.insertText(f"… {skip:,} earlier characters\n", self._heading)
        self._write_text(piece, skip, opened(piece, skip, outline.limit), style)
        if (rest := len(piece.text) - skip - outline.limit) > 0:
            cursor.insertText(f"\n… and {rest:,} more characters", self._heading)

    def _write_folded(self, piece: Piece, style: QTextCharFormat, lead: str) -> None:
        heading, body = (QFontMetrics(each.font().resolve(self._font)) for each in (self._heading, style))
        room = self._width - heading.horizontalAdvance(lead) - 2 * body.horizontalAdvance("…")
        line = " ".join(piece.text[:400].split())
        fits = max(8, room // max(1, body.averageCharWidth()))
        while fits > 8 and body.horizontalAdvance(line[:fits]) > room:
            fits -= 1 + fits // 20
        self._write_text(piece, 0, line[:fits], style)
        if len(line) > fits or len(piece.text) > 400:
            self._cursor.insertText("…", style)

    def _write_text(self, piece: Piece, skip: int, text: str, style: QTextCharFormat) -> None:
        self.shown[piece.turn].append(Shown(piece, skip, text, self._cursor.position()))
        self._cursor.insertText(text, style)

    def _new_line(self, block: QTextBlockFormat, gap: int = 0) -> None:
        if not self._cursor.position():
            self._cursor.setBlockFormat(block)
            return
        spaced = QTextBlockFormat(block)
        spaced.setTopMargin(gap)
        self._cursor.insertBlock(spaced)


@cache
def _styles(colors: theme.Colors, size: float) -> dict[str, QTextCharFormat]:
    """Return the styles for headings, and for each kind of piece."""
    styles = {}
    for kind, scale, color in (
        ("heading", 0.85, colors.muted),
        ("text", 1.12, colors.text),
        ("system", 1.12, colors.text),
        ("reasoning", 1.05, colors.muted),
        ("call", 0.95, colors.text),
        ("result", 0.95, colors.muted),
    ):
        styles[kind] = QTextCharFormat()
        styles[kind].setFontPointSize(size * scale)
        styles[kind].setForeground(QColor(color))
    styles["heading"].setFontCapitalization(QFont.Capitalization.AllUppercase)
    styles["heading"].setFontWeight(QFont.Weight.DemiBold)
    styles["reasoning"].setFontItalic(True)
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    for kind in ("call", "result"):
        styles[kind].setFontFamilies([fixed, "monospace"])
    return styles
