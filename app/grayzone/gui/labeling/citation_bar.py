"""The row's citation: a line under the transcript, and the keys that set it."""

from PySide6.QtWidgets import QFrame

from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.pieces import Place
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import row
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.gui.window.actions import Actions
from grayzone.project.labels import Labels
from grayzone.store.citations import Citation


class CitationBar(QFrame):
    def __init__(
        self, session: Session, navigator: Navigator, transcript: Transcript, commands: Actions
    ) -> None:
        super().__init__()
        self._session = session
        self._navigator = navigator
        self._transcript = transcript
        self._commands = commands
        self.setProperty("role", "notice")
        self.label = ElidedLabel()
        self.setLayout(row(self.label, margin=5))
        commands.bind(self, cite=self._cite, uncite=lambda: self._put(None))

    def show_stored(self) -> Place | None:
        """Show the stored citation, and return its place.

        An audit shows none, since it would hint at a label.
        """
        session = self._session
        return self._show(None if session.blind else Labels.of(session.project).citation(self._navigator.row))

    def _cite(self) -> None:
        at, start, end = self._transcript.selected or Place(self._transcript.current)
        self._put(Citation(at + 1, self._transcript.outline.turns[at].content[start:end].strip()))
        # The selection would hide the citation's own color.
        self._transcript.go_to(Place(at, start, end))

    def _put(self, citation: Citation | None) -> None:
        with self._session.editing() as project:
            project.cite(self._navigator.row, *citation or (None, ""))
        self._show(citation)
        self._session.announced.emit("Cited. Shift+C clears it." if citation else "Cleared the citation.")

    def _show(self, citation: Citation | None) -> Place | None:
        outline, place = self._transcript.outline, None
        if citation is not None:
            at, name = citation.turn - 1, f"turn {citation.turn}"
            # An imported citation may have lost its turn or its words, if the export was edited.
            if (
                at in range(len(outline.turns))
                and (start := outline.turns[at].content.find(citation.text)) >= 0
            ):
                place = Place(at, start, start + len(citation.text))
                name = f"the {outline.title(at).lower()}" if outline.is_plain else name
            else:
                name += " (not found here)"
            self.label.setText(f"Cites {name}" + (f": “{citation.text}”" if citation.text else ""))
        self.setVisible(citation is not None)
        self._commands.allow(uncite=citation is not None)
        self._transcript.show_cited([place] if place else [])
        return place
