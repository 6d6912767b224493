"""One row of a hand-out, with the rubric beside it."""

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from grayzone.gui.labeling.citation_bar import CitationBar
from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.note_field import NoteField
from grayzone.gui.labeling.pinned_text import PinnedText, reference_of
from grayzone.gui.labeling.reading_keys import bind_reading_keys
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import action_button, column, named, panel, row
from grayzone.gui.widgets.splitter import Splitter
from grayzone.gui.window.actions import Actions


class HandOutReader(QWidget):
    def __init__(
        self, session: Session, navigator: Navigator, labeling: LabelingCommands, commands: Actions
    ) -> None:
        super().__init__()
        self._session = session
        self._navigator = navigator
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.transcript = transcript = Transcript()
        self.citation = CitationBar(session, navigator, transcript, commands)
        self.reference = PinnedText("Reference", 4)
        self.classes = ClassButtons()
        self.classes.chosen.connect(labeling.label)
        self.note = NoteField()
        self.note.returnPressed.connect(self.setFocus)
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.setFocus)
        self.rubric = named(QPlainTextEdit(readOnly=True), "Rubric")
        self.rubric.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.rubric.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.rubric.document().setDocumentMargin(10)
        moves = (action_button(commands[name]) for name in ("undo", "back", "skip", "next"))
        both = Splitter("hand-out and rubric", self)
        reading = (transcript, 1), transcript.more, self.citation, self.reference
        panel(column(*reading, self.classes, row((self.note, 1), *moves, spacing=4), spacing=5), parent=both)
        both.addWidget(self.rubric)
        both.share(68, 32)
        self.setLayout(column(both))
        commands.bind(self, note=self.note.setFocus)
        bind_reading_keys(transcript, session, commands)
        navigator.moved.connect(self.show_response)
        session.labels_changed.connect(self._show_labels)
        session.rubric_changed.connect(self._show_rubric)
        self._show_rubric()
        self.show_response()

    def show_response(self) -> None:
        project, at = self._session.project, self._navigator.row
        response = self._session.responses[at]
        self.transcript.show_response(response)
        self.reference.show_text(reference_of(response, project.rubric))
        if cited := self.citation.show_stored():
            self.transcript.go_to(cited)
        self._show_labels()
        self.note.show_note(project, at)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.classes.fit_height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._show_labels()

    def _show_rubric(self) -> None:
        rubric = self._session.project.rubric
        # A paragraph for each line, since definitions wrap.
        paragraphs = [*filter(None, str(rubric).splitlines()), *map(str, rubric.examples)]
        self.rubric.setPlainText("\n\n".join(paragraphs))

    def _show_labels(self) -> None:
        answers = self._session.answers
        # The rubric has the definitions in full, and a running count could sway the next answer.
        classes = tuple(replace(each, definition="") for each in answers.classes)
        self.classes.show_classes(classes, [0] * len(classes), int(answers.labels[self._navigator.row]))
