"""The stretches of a page that highlights, a search and citations color."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from re import Pattern
from typing import TypeAlias

from PySide6.QtGui import QColor

from grayzone.gui.labeling.page import Page
from grayzone.gui.labeling.pieces import Place
from grayzone.gui.widgets import theme
from grayzone.subsets.patterns import Sought

_MOST_HIGHLIGHTS = 200

Highlights: TypeAlias = Sequence[tuple[Pattern[str], QColor]]


@dataclass
class Marks:
    in_response: Highlights = ()
    anywhere: Highlights = ()
    sought: Sought | None = None
    cited: tuple[Place, ...] = ()

    def on(self, page: Page, current: int) -> Iterator[tuple[tuple[int, int], QColor]]:
        """Return each mark's positions and color. A later one covers an earlier one."""
        sought = [(self.sought, theme.data_color("#F0E442", 130))] if self.sought else []
        response = [at for at in page.outline.responses_at if at in page.turns]
        # Nearest first, so that what is being read is marked however many matches there are.
        nearest = sorted(page.turns, key=lambda at: abs(at - current))
        for turns, highlights in ((response, self.in_response), (nearest, self.anywhere), (nearest, sought)):
            for pattern, color in highlights:
                yield from ((span, color) for span in islice(_spans(page, pattern, turns), _MOST_HIGHLIGHTS))
        for cited in self.cited:
            if cited.turn in page.turns:
                yield page.positions(cited) or page.titles[cited.turn], theme.data_color("#CC79A7", 110)


def _spans(page: Page, pattern: Pattern[str] | Sought, turns: list[int]) -> Iterator[tuple[int, int]]:
    """Return where a pattern's matches stand, or else the arrows of the folds that hide them."""
    for at in turns:
        shown = page.shown[at]
        start = shown[0].skip and shown[0].piece.start + shown[0].skip
        stop = shown[-1].piece.start + shown[-1].skip + 2 * page.outline.limit
        hiding = set()
        found = (each.span() for each in pattern.finditer(page.outline.turns[at].content, start, stop))
        for first, last in islice(found, _MOST_HIGHLIGHTS):
            place = Place(at, first, last)
            if span := page.positions(place):
                yield span
            else:
                hiding |= {each.piece for each in shown if each.piece.folds and each.piece.touches(place)}
        yield from ((page.handles[piece], page.handles[piece] + 2) for piece in hiding)
