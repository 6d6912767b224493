"""A transcript as plain text, and the ways of moving through it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from re import Pattern
from typing import TypeAlias

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from grayzone.gui.labeling.outline import Outline
from grayzone.gui.labeling.page import Page
from grayzone.gui.labeling.pieces import Piece, Place
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import button
from grayzone.store.responses import Response
from grayzone.subsets.patterns import Sought

_MOST_HIGHLIGHTS = 200
_MARGIN = 10
_LONGEST_LINE = 135  # In characters. In a full window, the eye would lose its way back.

Highlights: TypeAlias = Sequence[tuple[Pattern[str], QColor]]


class Transcript(QTextEdit):
    """A view of a row's turns.

    `current` is the turn that the keys act on, by its position in `Response.turns`.
    """

    def __init__(self) -> None:
        self._page: Page | None = None
        super().__init__(readOnly=True)
        self.setAccessibleName("Prompt and response")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setUndoRedoEnabled(False)
        self.setMinimumHeight(110)
        self.document().setDocumentMargin(_MARGIN)
        self.outline = Outline(Response(0, "", "", "", "", {}))
        self.current = 0
        self.starts_at_top = False
        self._goal: Place | None = None
        self._cited: list[Place] = []
        self._sought: Sought | None = None
        self._highlights: tuple[Highlights, Highlights] = [], []
        self._written_width, self._scrolled_away = 0, False
        self.more = button("Show more of this long text", self._show_more)
        # Queued, since the bar moves only after it has told of the action.
        for signal in (self.verticalScrollBar().actionTriggered, self.verticalScrollBar().sliderReleased):
            signal.connect(self._follow_scrolling, Qt.ConnectionType.QueuedConnection)

    def show_response(self, response: Response) -> None:
        self.outline = Outline(response)
        self._highlights, self._goal, self._cited, self._sought = ([], []), None, [], None
        self.current = 0 if self.starts_at_top and not self.outline.is_plain else response.response_at
        self._write(self.current)
        self._scroll_to_goal()

    def highlight(self, in_response: Highlights, anywhere: Highlights) -> None:
        """Highlight the patterns.

        A fold opens for a pattern of `anywhere` that is new, and may then be closed again.
        """
        known = {pattern for pattern, _ in self._highlights[1]}
        self._highlights = in_response, anywhere
        firsts = (next(self.outline.matches(each), None) for each, _ in anywhere if each not in known)
        if sum(self.outline.unfold(place) for place in firsts if place):
            self._rewrite()
        else:
            self._mark()

    def seek(self, pattern: Sought | None) -> None:
        """Mark a search's matches, which `step_match` then visits. One inside a fold marks its arrow."""
        if pattern != self._sought:
            self._sought = pattern
            self._mark()

    def show_cited(self, places: Sequence[Place]) -> None:
        if list(places) != self._cited:
            self._cited = list(places)
            self._mark()

    def jump_to(self, pattern: Pattern[str], *company: Pattern[str]) -> bool:
        """Unfold and scroll to the pattern's best match in any turn, and say whether there is one."""
        if place := self.outline.best_match(pattern, company):
            self.go_to(place)
        return place is not None

    def go_to(self, place: Place, *, select: bool = False) -> None:
        """Show some words, or without any, a turn."""
        if self._page is None:
            return
        self.current, self._goal = place.turn, place
        if self.outline.reveal(place) or place.turn not in self._page.turns:
            self._rewrite(place.turn)
        self._select(place if select else None)
        self._scroll_to_goal()

    def step_turn(self, step: int) -> None:
        self.go_to(Place(max(0, min(self.current + step, len(self.outline.turns) - 1))))

    def step_match(self, *, forward: bool) -> tuple[int, int]:
        """Select the search's next or previous match, going round. Returns its number, and how many."""
        found = list(self.outline.matches(self._sought)) if self._sought else []
        if not found:
            return 0, 0
        here = self.selected or (Place(self._goal.turn) if self._goal else Place(self.outline.start))
        before = sum(each <= here if forward else each < here for each in found)
        index = (before if forward else before - 1) % len(found)
        self.go_to(found[index], select=True)
        return index + 1, len(found)

    def step_sentence(self, *, forward: bool) -> None:
        if place := self.outline.sentence_beside(self.selected or Place(self.current), forward=forward):
            self.go_to(place, select=True)

    def step_word(self, *, longer: bool) -> None:
        """Move the end of the selection."""
        start = self.outline.pieces(self.current)[0].start
        place = self.selected or Place(self.current, start, start)
        self.go_to(self.outline.by_a_word(place, longer=longer), select=True)

    @property
    def selected(self) -> Place | None:
        cursor = self.textCursor()
        if self._page is None or not cursor.hasSelection():
            return None
        return self._page.place(cursor.selectionStart(), cursor.selectionEnd())

    def toggle_turn(self) -> None:
        self._toggle(self.outline.pieces(self.current))

    def toggle_tools(self) -> None:
        turns = range(len(self.outline.turns))
        self._toggle([piece for at in turns for piece in self.outline.pieces(at) if piece.is_tool])

    def turn_page(self, *, forward: bool) -> None:
        """Scroll by a page.

        Pages overlap, since a line that the edge cuts in half would be read on neither.
        """
        step = max(1, self.viewport().height() - 2 * self.fontMetrics().lineSpacing())
        self._scroll(self.verticalScrollBar().value() + (step if forward else -step))
        self._follow_scrolling()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            # The layout has not settled on a size yet.
            QTimer.singleShot(0, self, self._scroll_to_goal)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._page is not None and self.width() != self._written_width:
            QTimer.singleShot(0, self, self._fit_width)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._page is not None:
            self._rewrite()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._page is None or event.button() != Qt.MouseButton.LeftButton:
            return
        clicked, selected = self.cursorForPosition(event.position().toPoint()), self.selected
        self.current = selected.turn if selected else self._page.turn_at(clicked.position())
        self._goal = selected or Place(self.current)
        self.viewport().update()
        on_line = [piece for piece, at in self._page.handles.items() if clicked.block().contains(at)]
        if on_line and not self.textCursor().hasSelection():
            self._toggle(on_line)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        # A single exchange has no use for the mark until a key moves it.
        if self._page is not None and (self._goal or not self.outline.is_plain):
            top, bottom = self._heights(*self._page.extent(self.current))
            left = int(self.document().rootFrame().frameFormat().leftMargin()) - 7
            with QPainter(self.viewport()) as painter:
                painter.fillRect(left, top, 3, bottom - top, QColor(theme.colors().accent))

    def _toggle(self, pieces: list[Piece]) -> None:
        self.outline.toggle(pieces)
        self._rewrite()
        self.go_to(Place(self.current))

    def _show_more(self) -> None:
        self.outline.show_more()
        self._rewrite()

    def _fit_width(self) -> None:
        if self.width() != self._written_width:
            self._rewrite()
            if not self._scrolled_away:
                self._scroll_to_goal()

    def _follow_scrolling(self) -> None:
        """Write on where the written turns end, and keep the current turn among those in sight."""
        page, bar = self._page, self.verticalScrollBar()
        if page is None or bar.isSliderDown():
            return
        self._scrolled_away = True
        first, last = self._turns_in_sight(page)
        if not first <= self.current <= last:
            self.current = first if self.current < first else last
            self._goal = Place(self.current)
            self._select(None)
            self.viewport().update()
        if bar.value() == 0 and page.turns.start:
            self._rewrite(first)
        elif bar.value() == bar.maximum() and page.turns.stop < len(self.outline.turns):
            self.current = max(self.current, self.outline.around(last).start)
            self._rewrite(last)

    def _turns_in_sight(self, page: Page) -> tuple[int, int]:
        corners = QPoint(_MARGIN, _MARGIN), QPoint(_MARGIN, self.viewport().height() - _MARGIN)
        first, last = (page.turn_at(self.cursorForPosition(each).position()) for each in corners)
        return first, last

    def _scroll_to_goal(self) -> None:
        if self._page is None:
            return
        self._scrolled_away = False
        now, room = self.verticalScrollBar().value(), self.viewport().height()
        words = self._page.positions(self._goal) if self._goal else None
        start, end = words or self._page.extent(self.current)
        top, bottom = self._heights(start, end if self._goal else start)
        if self._goal is None:
            # A long prompt must not push the response, which is what gets labeled, out of sight.
            self._scroll(now + top - room // 2)
        elif words and (top < 0 or bottom > room):
            self._scroll(now + top - room // 3)
        elif top < 0:
            self._scroll(now + top - _MARGIN)
        elif bottom > room:
            self._scroll(now + min(top - _MARGIN, bottom - room * 2 // 3))
        self.viewport().update()

    def _scroll(self, value: int) -> None:
        bar = self.verticalScrollBar()
        if value > bar.maximum():
            # Qt lays a long document out bit by bit, and the bar's range lags behind.
            bar.setMaximum(max(0, int(self.document().size().height()) - self.viewport().height()))
        bar.setValue(value)

    def _heights(self, start: int, end: int) -> tuple[int, int]:
        """Return the top of one position and the bottom of another, in the viewport."""
        return self.cursorRect(self._cursor(start)).top(), self.cursorRect(self._cursor(end)).bottom()

    def _cursor(self, start: int, end: int | None = None) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(start if end is None else end, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _select(self, place: Place | None) -> None:
        """Select text, without the scrolling that comes with Qt's own selecting."""
        words = self._page.positions(place) if self._page and place else None
        value = self.verticalScrollBar().value()
        self.setTextCursor(self._cursor(*words or (0, 0)))
        self.verticalScrollBar().setValue(value)

    def _rewrite(self, center: int | None = None) -> None:
        """Write again, and keep what is in sight where it is."""
        assert self._page is not None
        anchor, selected = self._turns_in_sight(self._page)[0], self.selected
        height = self._heights(*self._page.extent(anchor))[0]
        page = self._write(self.current if center is None else center)
        self._select(selected)
        if anchor in page.turns:
            self._scroll(self.verticalScrollBar().value() + self._heights(*page.extent(anchor))[0] - height)
        self._mark()

    def _write(self, center: int) -> Page:
        self._page, self._written_width = None, self.width()
        self.setExtraSelections([])
        self.clear()
        # Room is kept for the scroll bar, which comes and goes with the text.
        room = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()
        margin = max(_MARGIN, (room - _LONGEST_LINE * self.fontMetrics().averageCharWidth()) // 2)
        frame = self.document().rootFrame().frameFormat()
        if margin != frame.leftMargin():
            frame.setLeftMargin(margin)
            frame.setRightMargin(margin)
            self.document().rootFrame().setFrameFormat(frame)
        page = Page(self.document(), self.outline, self.outline.around(center), room - 2 * margin)
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self._page, self.current = page, self.current if self.current in page.turns else center
        pieces = (piece for at in page.turns for piece in self.outline.pieces(at))
        self.more.setVisible(any(map(self.outline.is_cut, pieces)))
        return page

    def _mark(self) -> None:
        if (page := self._page) is None:
            return
        in_response, anywhere = self._highlights
        sought = [(self._sought, theme.data_color("#F0E442", 130))] if self._sought else []
        response = [at for at in [self.outline.response_at] if at in page.turns]
        # Nearest first, so that what is being read is marked however many matches there are.
        nearest = sorted(page.turns, key=lambda at: abs(at - self.current))
        selections = []
        for turns, highlights in ((response, in_response), (nearest, anywhere), (nearest, sought)):
            for pattern, color in highlights:
                for span in islice(self._spans(page, pattern, turns), _MOST_HIGHLIGHTS):
                    selections.append(QTextEdit.ExtraSelection())
                    selections[-1].cursor = self._cursor(*span)
                    selections[-1].format.setBackground(color)
        for cited in (each for each in self._cited if each.turn in page.turns):
            start = page.extent(cited.turn)[0]
            title = start, start + len(self.outline.title(cited.turn))
            selections.append(QTextEdit.ExtraSelection())
            selections[-1].cursor = self._cursor(*page.positions(cited) or title)
            selections[-1].format.setBackground(theme.data_color("#CC79A7", 110))
        self.setExtraSelections(selections)

    def _spans(
        self, page: Page, pattern: Pattern[str] | Sought, turns: list[int]
    ) -> Iterator[tuple[int, int]]:
        """Return where a pattern's matches stand in the document, or else the arrows of the folds that hide
        them.
        """
        for at in turns:
            shown = page.shown[at]
            start = shown[0].skip and shown[0].piece.start + shown[0].skip
            stop = shown[-1].piece.start + shown[-1].skip + 2 * self.outline.limit
            hiding = set()
            found = (each.span() for each in pattern.finditer(self.outline.turns[at].content, start, stop))
            for first, last in islice(found, _MOST_HIGHLIGHTS):
                place = Place(at, first, last)
                if span := page.positions(place):
                    yield span
                else:
                    hiding |= {each.piece for each in shown if each.piece.folds and each.piece.touches(place)}
            yield from ((page.handles[piece], page.handles[piece] + 2) for piece in hiding)
