"""A turn cut into the pieces that the reader shows, and places within them.

What is shown keeps a record of where each character came from. So whatever is found in a turn's own text can
be marked on the screen, and whatever is selected on the screen can be cited in the turn's own words.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from grayzone.store.turns import SYSTEM, Turn, parts_of

# A scenario is read with every response, but an agent's policy only once.
_LONGEST_OPEN_SYSTEM_PROMPT = 1500
_DEEPEST_INDENT = 12
_LONGEST_FLAT = 100
_OPENERS, _CLOSERS = ("{", "["), ("}", "]")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]+|\\.)*+"?|\{\s*\}|\[\s*\]|[{}\[\],:]|[^\s"{}\[\],:]+', re.DOTALL)
_SENTENCE = re.compile(r"\S.*?(?:(?<!\d)[.!?](?=\s)|(?<=\d\d)\.(?=\s)|[。！？]|$)", re.MULTILINE)
_FIELD = re.compile(r'(?:"(?:[^"\\]+|\\.)*+"|[^\s",(){}\[\]]| (?=[^\s{\[]))+')


class Place(NamedTuple):
    """A stretch of a turn's own text. `turn` is a position in `Response.turns`."""

    turn: int
    start: int = 0
    end: int = 0


class Piece(NamedTuple):
    """A stretch of a turn.

    `kind` is that of a part of a turn, or "system" for a system prompt that is long enough to fold.
    """

    turn: int
    start: int
    kind: str
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_tool(self) -> bool:
        return self.kind in ("call", "result")

    @property
    def folds(self) -> bool:
        return self.kind != "text"

    def touches(self, place: Place) -> bool:
        return place.start < self.end and self.start < place.end

    def sentences(self) -> Iterator[Place]:
        """Return the sentences. In JSON, each field counts as one."""
        for found in (_FIELD if _json_start(self) is not None else _SENTENCE).finditer(self.text):
            start = self.start + found.end() - len(found[0].lstrip())
            yield Place(self.turn, start, start + len(found[0].strip()))


def pieces_of_turn(at: int, turn: Turn) -> list[Piece]:
    if turn.role == SYSTEM and len(turn.content) > _LONGEST_OPEN_SYSTEM_PROMPT:
        return [Piece(at, 0, "system", turn.content)]
    pieces: list[Piece] = []
    for part in parts_of(turn):
        text = f"{part.name}({part.text})" if part.name else part.text
        start = max(0, turn.content.find(text, pieces[-1].end if pieces else 0))
        pieces.append(Piece(at, start, part.kind, text))
    return pieces


def opened(piece: Piece, skip: int, length: int) -> str:
    """Return so many of a piece's characters, with JSON indented."""
    text = piece.text[skip : skip + length]
    if not skip and (start := _json_start(piece)) is not None:
        return text[:start] + _indented(text[start:])
    return text


def _json_start(piece: Piece) -> int | None:
    if not piece.is_tool:
        return None
    is_named = piece.kind == "call" and piece.text.endswith(")")
    start = piece.text.find("(") + 1 if is_named else 0
    try:
        value = json.loads(piece.text[start : -1 if is_named else None], strict=False)
    except (ValueError, RecursionError):
        return None
    return start if isinstance(value, dict | list) else None


def _indented(text: str) -> str:
    """Indent JSON token by token, since `json.dumps` would rewrite numbers and drop a repeated key."""
    tokens, written, depth, is_flat = _JSON_TOKEN.findall(text), [], 0, False
    for at, token in enumerate(tokens):
        depth += (token in _OPENERS) - (token in _CLOSERS)
        line = "\n" + "  " * min(depth, _DEEPEST_INDENT)
        if token in _OPENERS:
            is_flat = depth > 1 and _fits_a_line(tokens[at + 1 : at + _LONGEST_FLAT])
            written.append(token if is_flat else token + line)
        elif token in _CLOSERS:
            written.append(token if is_flat else line + token)
            is_flat = False
        elif token == ",":
            written.append(", " if is_flat else token + line)
        else:
            written.append(": " if token == ":" else _with_line_breaks(token, line + "  "))
    return "".join(written)


def _fits_a_line(following: list[str]) -> bool:
    """Say whether JSON stays on one line.

    A small record takes one line, so that a result and what was said of it are in sight together.
    """
    end = next((at for at, token in enumerate(following) if token in _OPENERS or token in _CLOSERS), None)
    return end is not None and following[end] in _CLOSERS and sum(map(len, following[:end])) <= _LONGEST_FLAT


def _with_line_breaks(token: str, line: str) -> str:
    return re.sub(r"\\.", lambda escape: escape[0] + line * (escape[0] == r"\n"), token)


class Span(NamedTuple):
    """A text's characters from `start` to `end`, which stand at `position` in the document as `shown`."""

    start: int
    end: int
    position: int
    shown: str

    def position_of(self, offset: int, *, is_end: bool) -> int:
        if self._is_mark:
            return self.position + qt_length(self.shown) * is_end
        return self.position + qt_length(self.shown[: max(0, offset - self.start)])

    def offset_of(self, position: int, *, is_end: bool) -> int:
        if self._is_mark:
            return self.end if is_end else self.start
        units = self.shown.encode("utf-16-le")[: 2 * max(0, position - self.position)]
        return self.start + len(units.decode("utf-16-le", "replace"))

    @property
    def _is_mark(self) -> bool:
        return len(self.shown) != self.end - self.start


@dataclass(frozen=True)
class Shown:
    """A piece as it stands in the document. `spans` are in the text's order, and count from `skip`."""

    piece: Piece
    skip: int
    spans: list[Span]

    def positions(self, place: Place) -> tuple[int, int] | None:
        """Return where the shown part of a place begins and ends in the document."""
        start, end = (at - self.piece.start - self.skip for at in (place.start, place.end))
        first = bisect_right(self.spans, start, key=attrgetter("end"))
        if not (spans := self.spans[first : bisect_left(self.spans, end, key=attrgetter("start"))]):
            return None
        # The cells of a right-to-left table stand in another order.
        head, tail = min(spans, key=attrgetter("position")), max(spans, key=attrgetter("position"))
        return head.position_of(start, is_end=False), tail.position_of(end, is_end=True)

    def place(self, start: int, end: int) -> Place | None:
        """Return the place between two positions in the document."""
        spans = [each for each in self.spans if start - qt_length(each.shown) < each.position < end]
        if not spans:
            return None
        first, last = spans[0].offset_of(start, is_end=False), spans[-1].offset_of(end, is_end=True)
        return Place(self.piece.turn, *(self.piece.start + self.skip + at for at in (first, last)))


def qt_length(text: str) -> int:
    """Return a text's length in Qt. Qt counts UTF-16 units, so an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
