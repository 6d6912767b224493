"""A row on screen: one transcript, or a pair's request over its two responses."""

from collections.abc import Sequence
from re import Pattern

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from grayzone.gui.labeling.choices import Choices
from grayzone.gui.labeling.gist import NO_TEXT, is_bare_vote
from grayzone.gui.labeling.marks import Highlights
from grayzone.gui.labeling.outline import Outline
from grayzone.gui.labeling.pieces import Place
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.gui.widgets.text import plain_label
from grayzone.store.response import Response
from grayzone.subsets.patterns import Sought

_MOST_FOR_REQUEST = 0.35


class RowView(QWidget):
    """Shows a row in `panes`, which are in reading order. The keys act on `pane`, and cross to the others."""

    entered = Signal()  # The user has clicked in it.

    def __init__(self, *, has_pairs: bool) -> None:
        super().__init__()
        self._all = [Transcript() for _ in range(3 if has_pairs else 1)]
        self.pane, self.panes = self._all[0], self._all[:1]
        self._boxes = first, *sides = [panel(column((each, 1), each.more, spacing=4)) for each in self._all]
        self.no_text = plain_label(f"{NO_TEXT}, so there is nothing to read.", "muted", wrap=True)
        self._layout = column(self.no_text, (first, 1), row(*((x, 1) for x in sides), spacing=4), spacing=4)
        self.setLayout(self._layout)
        self.no_text.hide()
        for each, name in zip(self._all[1:], ("Left response", "Right response"), strict=False):
            each.setAccessibleName(name)
        for each in self._all:
            each.installEventFilter(self)
            each.viewport().installEventFilter(self)
        if has_pairs:
            self.pane.setMinimumHeight(0)
            self.pane.document().documentLayout().documentSizeChanged.connect(lambda _: self._fit_request())

    def show_response(self, response: Response, choices: Choices) -> None:
        at, end = response.response_at, len(response.turns)
        parts = [range(end), range(0), range(0)]
        if response.rival is not None:
            a, b = range(at, end - 1), range(end - 1, end)
            parts = [range(at), b, a] if choices.is_swapped else [range(at), a, b]
        self.panes = [pane for pane, turns in zip(self._all, parts, strict=False) if turns]
        self.no_text.setVisible(is_bare_vote(response))
        self._layout.setStretch(2, int(len(self.panes) > 1))
        for pane, box, turns in zip(self._all, self._boxes, parts, strict=False):
            box.setVisible(bool(turns))
            if turns:
                pane.show_response(response, Outline(response, turns, choices.response_names))
        self._turn_to(self._responses[0])
        self._fit_request()

    def highlight(self, in_response: Highlights, anywhere: Highlights) -> None:
        for pane in self.panes:
            pane.highlight(in_response, anywhere)

    def seek(self, pattern: Sought | None) -> None:
        for pane in self.panes:
            pane.seek(pattern)

    def show_cited(self, places: Sequence[Place]) -> None:
        for pane in self.panes:
            pane.show_cited(places)

    def jump_to(self, pattern: Pattern[str], *company: Pattern[str]) -> None:
        for pane in self.panes:
            pane.jump_to(pattern, *company)

    def go_to(self, place: Place, *, select: bool = False) -> None:
        self._turn_to(next(pane for pane in self.panes if place.turn in pane.outline.shown))
        self.pane.go_to(place, select=select)

    def start_at(self, *, top: bool) -> None:
        """Go to the first turn or to the response, where the next conversations then open too."""
        self._all[0].starts_at_top = top
        outline = (self.panes if top else self._responses)[0].outline
        self.go_to(Place(outline.shown[0] if top else outline.opens_at))

    def step_turn(self, step: int) -> None:
        turns = [at for pane in self.panes for at in pane.outline.shown]
        self.go_to(Place(turns[max(0, min(turns.index(self.pane.current) + step, len(turns) - 1))]))

    def step_match(self, *, forward: bool) -> tuple[int, int]:
        """Select the search's next or previous match, going round. Return its number, and how many."""
        found = [(at, place) for at, pane in enumerate(self.panes) for place in pane.matches()]
        if not found:
            return 0, 0
        here = self.panes.index(self.pane), self.pane.search_start
        before = sum(each <= here if forward else each < here for each in found)
        index = (before if forward else before - 1) % len(found)
        self.go_to(found[index][1], select=True)
        return index + 1, len(found)

    def toggle_tools(self) -> None:
        for pane in self.panes:
            pane.toggle_tools()

    def turn_page(self, *, forward: bool) -> None:
        """Scroll both responses, or the request. At the end of either, scroll the other."""
        groups = self._responses, self.panes[: -len(self._responses)]
        for panes in groups if self.pane in self._responses else reversed(groups):
            if sum(pane.turn_page(forward=forward) for pane in panes):
                return

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.MouseButtonPress):
            for pane in self.panes:
                if watched in (pane, pane.viewport()):
                    self._turn_to(pane)
                    self.entered.emit()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_request()

    @property
    def _responses(self) -> list[Transcript]:
        return self.panes[-2:]

    def _turn_to(self, pane: Transcript) -> None:
        self.pane = pane
        for each in self.panes:
            each.set_has_keys(each is pane)

    def _fit_request(self) -> None:
        """Give a pair's request the height of its text, but leave most to the responses."""
        if len(self._all) > 1:
            request, is_alone = self._all[0], len(self.panes) == 1
            wanted = int(request.document().size().height()) + 2 * request.frameWidth()
            most = self.height() if is_alone else min(wanted, int(self.height() * _MOST_FOR_REQUEST))
            self._boxes[0].setMaximumHeight(max(most, 3 * self.fontMetrics().lineSpacing()))
