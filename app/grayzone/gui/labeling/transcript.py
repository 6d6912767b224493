"""A transcript, styled or raw, and the ways of moving through it."""

from collections.abc import Sequence
from functools import cache
from re import Pattern

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from grayzone.gui import preferences
from grayzone.gui.labeling.marks import Highlights, Marks
from grayzone.gui.labeling.outline import Outline
from grayzone.gui.labeling.page import Page
from grayzone.gui.labeling.pieces import Piece, Place
from grayzone.gui.labeling.typesetter import PROSE_SCALE
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import button
from grayzone.store.response import Response
from grayzone.subsets.patterns import Sought

_MARGIN = 10
# In characters. On a longer line of prose, the eye would lose its way back.
_LONGEST_LINE, _LONGEST_OVERHANG = 96, 45
_USUAL_PROSE = "It is the width of usual words, with the spaces between them, that counts here."


class _RawSwitch(QObject):
    toggled = Signal()


@cache
def _raw_switch() -> _RawSwitch:
    return _RawSwitch()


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
        self.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        self.setMinimumHeight(110)
        self.document().setDocumentMargin(_MARGIN)
        self.outline = Outline(Response(0, "", "", "", "", {}))
        self.current = 0
        self.starts_at_top, self._has_keys = False, True
        self._goal: Place | None = None
        self._marks = Marks()
        # Keys may select markup that is not shown, so the selection alone does not tell what they chose.
        self._chosen: tuple[Place | None, QTextCursor] = None, QTextCursor()
        self._written_width, self._scrolled_away = 0, False
        self.more = button("Show more of this long text", self._show_more)
        # Queued, since the bar moves only after it has told of the action.
        for signal in (self.verticalScrollBar().actionTriggered, self.verticalScrollBar().sliderReleased):
            signal.connect(self._follow_scrolling, Qt.ConnectionType.QueuedConnection)
        _raw_switch().toggled.connect(self._restyle)

    @property
    def is_raw(self) -> bool:
        return preferences.get("transcripts") == "raw"

    def toggle_raw(self) -> None:
        """Switch every transcript between styled and raw text, and remember the choice."""
        preferences.put("transcripts", "styled" if self.is_raw else "raw")
        _raw_switch().toggled.emit()

    def show_response(self, response: Response, outline: Outline | None = None) -> None:
        self.outline = outline = outline or Outline(response)
        self._marks, self._goal = Marks(), None
        self.current = outline.shown[0] if self.starts_at_top and not outline.is_plain else outline.opens_at
        self._write(self.current)
        self._scroll_to_goal()

    def highlight(self, in_response: Highlights, anywhere: Highlights) -> None:
        """Highlight the patterns.

        A fold opens for a pattern of `anywhere` that is new, and may then be closed again.
        """
        known = {pattern for pattern, _ in self._marks.anywhere}
        self._marks.in_response, self._marks.anywhere = in_response, anywhere
        firsts = (next(self.outline.matches(each), None) for each, _ in anywhere if each not in known)
        if sum(self.outline.unfold(place) for place in firsts if place):
            self._rewrite()
        else:
            self._mark()

    def seek(self, pattern: Sought | None) -> None:
        """Mark a search's matches, which `matches` then lists. One inside a fold marks its arrow."""
        if pattern != self._marks.sought:
            self._marks.sought = pattern
            self._mark()

    def show_cited(self, places: Sequence[Place]) -> None:
        if tuple(places) != self._marks.cited:
            self._marks.cited = tuple(places)
            self._mark()

    def jump_to(self, pattern: Pattern[str], *company: Pattern[str]) -> None:
        """Unfold and scroll to the pattern's best match in any turn, if there is one."""
        if place := self.outline.best_match(pattern, company):
            self.go_to(place)

    def go_to(self, place: Place, *, select: bool = False) -> None:
        """Scroll to some words, or to a whole turn if the place is empty."""
        if self._page is None:
            return
        self.current, self._goal = place.turn, place
        if self.outline.reveal(place) or place.turn not in self._page.turns:
            self._rewrite(place.turn)
        self._select(place if select else None)
        self._scroll_to_goal()

    def matches(self) -> list[Place]:
        return list(self.outline.matches(self._marks.sought)) if self._marks.sought else []

    @property
    def search_start(self) -> Place:
        return self.selected or Place(self._goal.turn if self._goal else self.outline.start)

    def set_has_keys(self, has_keys: bool) -> None:
        """Give or take the keys. Only the transcript that has them shows a selection and marks a turn."""
        if has_keys != self._has_keys:
            self._has_keys = has_keys
            self._select(None)
            self.viewport().update()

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
        if cursor == self._chosen[1]:
            return self._chosen[0]
        if self._page is None or not cursor.hasSelection():
            return None
        return self._page.place(cursor.selectionStart(), cursor.selectionEnd())

    def toggle_turn(self) -> None:
        self._toggle(self.outline.pieces(self.current))

    def toggle_tools(self) -> None:
        turns = self.outline.shown
        self._toggle([piece for at in turns for piece in self.outline.pieces(at) if piece.is_tool])

    def turn_page(self, *, forward: bool) -> bool:
        """Scroll by a page, and say whether there was any further to go.

        Pages overlap, since a line that the edge cuts in half would be read on neither.
        """
        step = max(1, self.viewport().height() - 2 * self.fontMetrics().lineSpacing())
        before = self.verticalScrollBar().value()
        self._scroll(before + (step if forward else -step))
        has_moved = self.verticalScrollBar().value() != before
        self._follow_scrolling()
        return has_moved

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
        self._chosen = None, QTextCursor()
        clicked, selected = self.cursorForPosition(event.position().toPoint()), self.selected
        self.current = selected.turn if selected else self._page.turn_at(clicked.position())
        self._goal = selected or Place(self.current)
        self.viewport().update()
        on_line = [piece for piece, at in self._page.handles.items() if clicked.block().contains(at)]
        if on_line and not self.textCursor().hasSelection():
            self._toggle(on_line)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._page is not None:
            self._paint_backdrops(self._page)
        super().paintEvent(event)
        # A single exchange has no use for the mark until a key moves it.
        if self._page is not None and self._has_keys and (self._goal or not self.outline.is_plain):
            top, bottom = self._heights(*self._page.extent(self.current))
            left = int(self.document().rootFrame().frameFormat().leftMargin()) - 8
            with QPainter(self.viewport()) as painter:
                painter.fillRect(left, top, 3, bottom - top, QColor(theme.colors().accent))

    def _paint_backdrops(self, page: Page) -> None:
        first, last = self._turns_in_sight(page)
        start, end = page.extent(max(first - 1, page.turns.start))[0], page.extent(last)[1] + 1
        left = (
            int(self.document().rootFrame().frameFormat().leftMargin()) - self.horizontalScrollBar().value()
        )
        with QPainter(self.viewport()) as painter:
            for backdrop in (each for each in page.backdrops if start <= each.start <= end):
                top, bottom = self._heights(backdrop.start, backdrop.end)
                if backdrop.is_rule:
                    top, bottom = (top + bottom) // 2, (top + bottom) // 2 + 1
                height = bottom - top + 2 * backdrop.padding
                painter.fillRect(
                    left + backdrop.left,
                    top - backdrop.padding,
                    backdrop.width,
                    height,
                    QColor(backdrop.color),
                )

    def _restyle(self) -> None:
        """Write again, with the words that were at the top still there."""
        if self._page is None:
            return
        start = self.cursorForPosition(QPoint(0, 0)).position()
        words = self._page.place(start, start + _LONGEST_LINE) if self.verticalScrollBar().value() else None
        self._rewrite()
        if words and (span := self._page.positions(words)):
            self._scroll(self.verticalScrollBar().value() + self._heights(*span)[0])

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
        if bar.value() == 0 and page.turns.start > self.outline.shown.start:
            self._rewrite(first)
        elif bar.value() == bar.maximum() and page.turns.stop < self.outline.shown.stop:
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
        self._chosen = place if place and place.start < place.end else None, self.textCursor()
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
        self._chosen = None, QTextCursor()
        self.setExtraSelections([])
        self.clear()
        # Room is kept for the scroll bar, which comes and goes with the text.
        room = max(100, self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width())
        self.setLineWrapColumnOrWidth(room)
        letter = PROSE_SCALE * self.fontMetrics().horizontalAdvance(_USUAL_PROSE) / len(_USUAL_PROSE)
        width = min(room - 2 * _MARGIN, int(_LONGEST_LINE * letter))
        left = (room - width) // 2
        overhang = min(left - _MARGIN, int(_LONGEST_OVERHANG * letter))
        frame = self.document().rootFrame().frameFormat()
        frame.setLeftMargin(left)
        frame.setRightMargin(left - overhang)
        self.document().rootFrame().setFrameFormat(frame)
        turns = self.outline.around(center)
        page = Page(self.document(), self.outline, turns, (width, overhang), raw=self.is_raw)
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self._page, self.current = page, self.current if self.current in page.turns else center
        pieces = (piece for at in page.turns for piece in self.outline.pieces(at))
        self.more.setVisible(any(map(self.outline.is_cut, pieces)))
        return page

    def _mark(self) -> None:
        selections = []
        for span, color in self._marks.on(self._page, self.current) if self._page else ():
            selections.append(QTextEdit.ExtraSelection())
            selections[-1].cursor = self._cursor(*span)
            selections[-1].format.setBackground(color)
        self.setExtraSelections(selections)
