"""The row's citations: a line for each under the transcript, and the keys that add and remove them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from grayzone.gui.labeling.navigator import RowCursor
from grayzone.gui.labeling.pieces import Place
from grayzone.gui.labeling.row_view import RowView
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import Scroller, column, named, row
from grayzone.gui.widgets.text import ElidedLabel, one_line
from grayzone.gui.window.actions import Actions
from grayzone.project.labels import Labels
from grayzone.store.citations import Citation

_LINES_IN_SIGHT = 3


class CitationLine(QWidget):
    """One citation, with buttons that show and remove it. Only its labeler can remove it."""

    def __init__(self, citation: Citation, place: Place | None, words: str, *, is_own: bool) -> None:
        super().__init__()
        self.citation, self.place, self.is_own = citation, place, is_own
        self.label = ElidedLabel()
        self.label.setText(words)
        self.show_button, self.remove_button = _flat_button("Show", words), _flat_button("Remove", words)
        self.show_button.setEnabled(place is not None)
        self.remove_button.setEnabled(is_own)
        self.setLayout(row((self.label, 1), self.show_button, self.remove_button, spacing=2))


class CitationBar(QFrame):
    def __init__(self, session: Session, cursor: RowCursor, view: RowView, commands: Actions) -> None:
        super().__init__()
        self._session = session
        self._cursor = cursor
        self._view = view
        self._commands = commands
        self.lines: list[CitationLine] = []
        self._current: Citation | None = None
        self._made_blind: set[tuple[int, Citation]] = set()
        self.setProperty("role", "notice")
        self._list, self._scroll = column(spacing=0), Scroller()
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setWidget(content := QWidget())
        content.setLayout(self._list)
        for each in (content, self._scroll.viewport()):
            each.setAutoFillBackground(False)
        self.setLayout(row(self._scroll, margin=5))
        commands.bind(self, cite=self._cite, uncite=self._remove_current, next_citation=self._show_next)
        session.blind_changed.connect(self._forget_audit)

    def show_stored(self) -> Place | None:
        """Show the row's citations, and return the first one's place.

        An audit shows only those made during it, since an earlier one would hint at a label.
        """
        project, at = self._session.project, self._cursor.row
        for line in self.lines:
            self._list.removeWidget(line)
            line.hide()
            line.deleteLater()
        self._current = None
        self.lines = [
            self._line(citation, who)
            for who, own in Labels.of(project).citations(at).items()
            for citation in own
            if not self._session.blind or (who == project.labeler and (at, citation) in self._made_blind)
        ]
        if self.lines:
            height = self.lines[0].sizeHint().height()
            self._scroll.setFixedHeight(height * min(len(self.lines), _LINES_IN_SIGHT))
        self.setVisible(bool(self.lines))
        places = [line.place for line in self.lines if line.place]
        self._commands.allow(uncite=any(line.is_own for line in self.lines), next_citation=bool(self.lines))
        self._view.show_cited(places)
        return next(iter(places), None)

    def _forget_audit(self) -> None:
        if not self._session.blind:
            self._made_blind.clear()

    def _cite(self) -> None:
        pane = self._view.pane
        at, start, end = pane.selected or Place(pane.current)
        citation = Citation(at + 1, pane.outline.turns[at].content[start:end].strip())
        cited_row = self._cursor.row
        with self._session.editing() as project:
            project.cite(cited_row, *citation)
        if self._session.blind:
            self._made_blind.add((cited_row, citation))
        self.show_stored()
        self._current = citation
        # The selection would hide the citation's own color.
        self._view.go_to(Place(at, start, end))
        self._session.announced.emit("Cited. C adds another, and Shift+C removes this one.")

    def _remove_current(self) -> None:
        """Remove the citation that was last made or shown, or else our last."""
        own = [line.citation for line in self.lines if line.is_own]
        if self._current is None or self._current in own:
            self._remove(self._current or own[-1])
        else:
            self._session.announced.emit("That citation is a colleague’s, so it stays.")

    def _remove(self, citation: Citation) -> None:
        with self._session.editing() as project:
            Labels.of(project).uncite(self._cursor.row, citation)
        self.show_stored()
        self._session.announced.emit("Removed the citation. Undo brings it back.")

    def _show_next(self) -> None:
        shown = [at for at, line in enumerate(self.lines) if line.citation == self._current]
        self._go_to(self.lines[(max(shown, default=-1) + 1) % len(self.lines)])

    def _go_to(self, line: CitationLine) -> None:
        self._current = line.citation
        self._scroll.ensureWidgetVisible(line, 0, 0)
        if line.place:
            self._view.go_to(line.place)
        which = f"Citation {self.lines.index(line) + 1} of {len(self.lines)}."
        self._session.announced.emit(which + " Shift+C removes it." * line.is_own)

    def _line(self, citation: Citation, who: str) -> CitationLine:
        outline, place = self._view.pane.outline, None
        at = citation.turn - 1
        name = outline.name_of(at)
        # An imported citation may have lost its turn or its words, if the export was edited.
        if at in range(len(outline.turns)) and (start := outline.turns[at].content.find(citation.text)) >= 0:
            place = Place(at, start, start + len(citation.text))
        else:
            name += " (not found here)"
        is_own = who == self._session.project.labeler
        words = f"Cites {name}" if is_own else f"{who} cites {name}"
        words += f": “{one_line(citation.text, 400)}”" if citation.text else ""
        line = CitationLine(citation, place, words, is_own=is_own)
        line.show_button.clicked.connect(partial(self._go_to, line))
        line.remove_button.clicked.connect(partial(self._remove, citation))
        self._list.addWidget(line)
        return line


def _flat_button(caption: str, subject: str) -> QToolButton:
    made = named(QToolButton(autoRaise=True), f"{caption}: {subject}")
    made.setText(caption)
    made.setStyleSheet("padding: 0 6px")  # The transcript needs the height.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made
