"""Some turns of a transcript written into a document, with a record of what stands where."""

import re
from bisect import bisect_right

from PySide6.QtGui import QColor, QTextCharFormat, QTextDocument

from grayzone.gui.labeling.blocks import Block, Run, as_typed, respaced
from grayzone.gui.labeling.invisibles import invisible_spans
from grayzone.gui.labeling.markdown import styled
from grayzone.gui.labeling.outline import Outline
from grayzone.gui.labeling.pieces import Piece, Place, Shown, Span, opened
from grayzone.gui.labeling.typesetter import Backdrop, Typesetter
from grayzone.gui.widgets import theme
from grayzone.store.turns import ASSISTANT, USER
from grayzone.strings import counted

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_INDENT = 14
_CAPTIONS = {"call": "Call", "result": "Result", "reasoning": "Reasoning", "system": ""}


class Page:
    def __init__(
        self, document: QTextDocument, outline: Outline, turns: range, room: tuple[int, int], *, raw: bool
    ) -> None:
        """Write a page. `room` is the width of prose, and how much more code and tables may take."""
        self.outline, self.turns = outline, turns
        self.shown: dict[int, list[Shown]] = {at: [] for at in turns}
        self.handles: dict[Piece, int] = {}  # The position of each fold's arrow.
        self.titles: dict[int, tuple[int, int]] = {}
        self._starts: list[int] = []
        self._width, self._raw = room[0], raw
        self._setter = Typesetter(document, *room)
        self._cursor, self._heading = self._setter.cursor, self._setter.format("title")
        self.backdrops = self._setter.backdrops
        self._cursor.beginEditBlock()
        if earlier := turns.start - outline.shown.start:
            self._write_gap(counted(earlier, "earlier turn"))
        for at in turns:
            self._write_turn(at)
        self._end = self._cursor.position()
        if later := outline.shown.stop - turns.stop:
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
        self._write_remark(f"… {what}: scroll on", gap=10)

    def _write_remark(self, remark: str, gap: int = 0) -> None:
        self._setter.new_line(gap)
        self._cursor.insertText(remark, self._heading)

    def _write_turn(self, at: int) -> None:
        outline, colors = self.outline, theme.colors()
        role, pieces = outline.turns[at].role, outline.pieces(at)
        # A call and its result take a line each, so that a run of them reads as a list.
        shares_line = not outline.is_plain and pieces[0].folds and pieces[0].kind != "reasoning"
        self._setter.new_line(gap=6 if shares_line else 12)
        start, behind = self._cursor.position(), len(self.backdrops)
        self._starts.append(start)
        title = outline.title(at) + "  " * shares_line
        if any(invisible_spans(title)):
            self._setter.write_on(title, [Run(0, title)], "title")
        else:
            heading = QTextCharFormat(self._heading)
            if not outline.is_plain and role in (USER, ASSISTANT):
                heading.setForeground(QColor(colors.accent if role == USER else colors.assistant))
            self._cursor.insertText(title, heading)
        self.titles[at] = start, self._cursor.position() - 2 * shares_line
        for index, piece in enumerate(pieces):
            self._write_piece(piece, title if shares_line and not index else "")
        if not outline.is_plain and role != ASSISTANT:
            color = colors.tint if role == USER else colors.window
            self.backdrops.insert(behind, Backdrop(start, self._setter.end, -3, self._width + 6, color, 2))

    def _write_piece(self, piece: Piece, title: str) -> None:
        """Write a piece. With a `title`, its arrow goes on that title's line."""
        outline, is_open = self.outline, self.outline.is_open(piece)
        if piece.folds:
            if not title:
                self._setter.new_line(gap=2)
            self.handles[piece] = self._cursor.position()
            lead = ("▼ " if is_open else "► ") + ("" if title else f"{_CAPTIONS[piece.kind]}  ")
            self._cursor.insertText(lead, self._heading)
            if not is_open:
                self._write_folded(piece, piece.kind if piece.is_tool else "reasoning", title + lead)
                return
        if skip := outline.skips.get(piece, 0):
            self._write_remark(f"… {skip:,} earlier characters")
        text = piece.text[skip : skip + outline.limit]
        # Only a folded result is grayed.
        kind, indent = "call" if piece.is_tool else piece.kind, _INDENT * (piece.kind == "reasoning")
        self._record(piece, skip, self._setter.write(text, self._blocks(piece, skip, text), kind, indent))
        if (rest := len(piece.text) - skip - outline.limit) > 0:
            self._write_remark(f"… and {rest:,} more characters")

    def _blocks(self, piece: Piece, skip: int, text: str) -> list[Block]:
        if piece.is_tool:
            return respaced(text, opened(piece, skip, len(text)))
        # Read from inside a fence, code would be taken for prose and prose for code.
        starts_in_code = len(_FENCE.findall(piece.text, 0, skip)) % 2
        return as_typed(text) if self._raw or starts_in_code else styled(text)

    def _write_folded(self, piece: Piece, kind: str, lead: str) -> None:
        heading, body = self._setter.metrics("title"), self._setter.metrics(kind)
        room = self._width - heading.horizontalAdvance(lead) - 2 * body.horizontalAdvance("…")
        text = piece.text[:400]
        line = re.sub(r"[ \t\r\n]+", " ", text).strip(" ")
        fits = max(8, room // max(1, body.averageCharWidth()))
        while fits > 8 and body.horizontalAdvance(line[:fits]) > room:
            fits -= 1 + fits // 20
        runs = respaced(text, line[:fits])[0].runs
        if len(line) > fits or len(piece.text) > 400:
            runs.append(Run(None, "…"))
        self._record(piece, 0, self._setter.write_on(text, runs, kind))

    def _record(self, piece: Piece, skip: int, spans: list[Span]) -> None:
        self.shown[piece.turn].append(Shown(piece, skip, sorted(spans)))
