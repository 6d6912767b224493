"""The reader: one response, what the model makes of it, and the buttons that label it."""

import re

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from grayzone.gui.debate.words.speeches import evidence_in
from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.labeling.details import Details
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.note_field import NoteField
from grayzone.gui.labeling.pinned_text import PinnedText
from grayzone.gui.labeling.question_bar import QuestionBar
from grayzone.gui.labeling.target_bar import TargetBar
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.labeling.worklist_bar import WorklistBar
from grayzone.gui.maps.neighbors import Neighbors
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import Notice, action_button, column, panel, row
from grayzone.gui.widgets.splitter import Splitter
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.gui.window.actions import CLASS_KEYS, Actions
from grayzone.llm.transcripts import conversation
from grayzone.store.answers import Source
from grayzone.subsets.search import search_pattern


class ReaderPanel(QWidget):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        scope: Scope,
        navigator: Navigator,
        labeling: LabelingCommands,
        neighbors: Neighbors,
        commands: Actions,
    ) -> None:
        super().__init__(parent)
        self._session = session
        self._scope = scope
        self._navigator = navigator
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumWidth(380)
        self.question_bar = QuestionBar(session, commands)
        self.worklist_bar = WorklistBar(session, navigator)
        self.heading = ElidedLabel(role="muted")
        self.transcript = Transcript()
        self.reference, self.guidance = PinnedText("Reference", 4), PinnedText("Guidance", 2)
        self.details = Details(session, scope, navigator, neighbors)
        self.target_bar = TargetBar(session, scope, labeling)
        self.classes = ClassButtons()
        self.classes.chosen.connect(labeling.label)
        self.no_classes = Notice()
        self._add_classes = commands["edit_classes"].trigger
        self.note = NoteField()
        self.note.returnPressed.connect(self.setFocus)
        self._split = Splitter("text and details", self, down=True)
        panel(column((self.transcript, 1), self.transcript.more, self.reference), parent=self._split)
        self._split.addWidget(self.details)
        self._split.setCollapsible(1, True)
        self._split.setStretchFactor(0, 1)
        self._split.restore()
        moves = (action_button(commands[name]) for name in ("undo", "back", "skip", "next"))
        self.setLayout(
            column(
                self.question_bar,
                self.worklist_bar,
                self.heading,
                (self._split, 1),
                self.target_bar,
                self.guidance,
                self.no_classes,
                self.classes,
                row((self.note, 1), *moves, spacing=4),
                spacing=5,
            )
        )
        commands.bind(
            self,
            note=self.note.setFocus,
            next_details=self.details.show_next,
            hide_details=lambda: self._split.fold(1),
            page_down=lambda: self.transcript.turn_page(forward=True),
            page_up=lambda: self.transcript.turn_page(forward=False),
        )
        navigator.moved.connect(self._show_response)
        for signal in (scope.changed, session.debates_changed, session.rubric_changed):
            signal.connect(self._show_labels)
        self._show_response()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.classes.fit_height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._show_labels()

    def _show_response(self) -> None:
        self.transcript.show_response(self._session.responses[self._navigator.row])
        self._show_labels()
        self.note.show_note(self._session.project.handle(keep_rows=True), self._navigator.row)

    def _show_labels(self) -> None:
        row_labels, at = self._session.row_labels, self._navigator.row
        answers, response = row_labels.answers, self._session.responses[at]
        parts = [f"Row {at}"]
        if row_labels.given[at]:
            parts.append(f"{answers.name_of(at)} ({Source(answers.sources[at]).word})")
        held = None if self._session.blind else self._session.project.debates.latest(at)
        if held:
            parts.append("debated: D shows it")
        # An id or a file's name may tell which LLM answered.
        origin = [] if self._session.blind else [response.id, response.file]
        self.heading.setText(" · ".join(filter(None, [*parts, *origin])))
        rubric = self._session.project.rubric
        reference = (
            response.cells.get(rubric.reference, "") or "(none for this row)" if rubric.reference else ""
        )
        self.reference.show_text(reference)
        self.guidance.show_text(rubric.guidance)
        self.no_classes.setVisible(not answers.classes)
        if not answers.classes:
            self._offer_classes()
        self.classes.show_classes(answers.classes, answers.counts, int(answers.labels[at]))
        self.details.setVisible(not self._session.blind)
        self.details.refresh()
        weighed = self.details.opinions.show_row(row_labels, at)
        highlights = [(_phrase_pattern(phrase), theme.data_color(color, 50)) for phrase, color in weighed]
        query = self._scope.query
        found = [(search_pattern(query), theme.data_color("#F0E442", 130))] if query else []
        if held:
            found += evidence_in(held.speeches, conversation(response))
        self.transcript.highlight(highlights, found)

    def _offer_classes(self) -> None:
        def add() -> None:
            with self._session.editing() as project:
                project.labels.add_classes_named(words)

        words = self._session.project.graders.verdict_words()
        if 2 <= len(words) <= CLASS_KEYS:
            said = f"This question has no classes yet. Its grader's verdicts are: {', '.join(words)}."
            self.no_classes.say(said, "Use them as classes", add)
        else:
            self.no_classes.say("This question has no classes yet.", "Add classes", self._add_classes)


def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    """The phrase as whole words, where its script has them."""
    start, end = (r"\b" if edge.isascii() and edge.isalnum() else "" for edge in (phrase[0], phrase[-1]))
    return re.compile(start + search_pattern(phrase).pattern.replace(r"\ ", r"\s+") + end, re.IGNORECASE)
