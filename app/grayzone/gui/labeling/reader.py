"""The reader: one response, what the model makes of it, and the buttons that label it."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from grayzone.gui.debate.words.speeches import evidence_in
from grayzone.gui.labeling.citation_bar import CitationBar
from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.labeling.details import Details
from grayzone.gui.labeling.examples import Examples
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.note_field import NoteField
from grayzone.gui.labeling.pinned_text import PinnedText, reference_of
from grayzone.gui.labeling.question_bar import QuestionBar
from grayzone.gui.labeling.reading_keys import bind_reading_keys
from grayzone.gui.labeling.target_bar import TargetBar
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.labeling.worklist_bar import WorklistBar
from grayzone.gui.maps.neighbors import Neighbors
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.team.answers_panel import AnswersPanel
from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import Notice, action_button, column, panel, row
from grayzone.gui.widgets.splitter import Splitter
from grayzone.gui.widgets.text import CTRL, ElidedLabel, one_line, plain_label
from grayzone.gui.window.actions import CLASS_KEYS, Actions
from grayzone.llm.transcripts import whole_transcript
from grayzone.project.debates import Debates
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.project.project import handle_on
from grayzone.store.answers import Source
from grayzone.store.questions import YES_NO
from grayzone.subsets.patterns import search_pattern

_ROOMY_HEIGHT = 750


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
        self.debated = plain_label(role="muted", wrap=True)
        self.debated.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.transcript = transcript = Transcript()
        self.citation = CitationBar(session, navigator, transcript, commands)
        self._without_details = False
        self.reference, self.guidance = PinnedText("Reference", 4), PinnedText("Guidance", 2)
        self.answers = AnswersPanel(session)
        self.examples = Examples()
        self.details = Details(session, scope, navigator, neighbors)
        self.target_bar = TargetBar(session, scope, labeling)
        self.classes = ClassButtons()
        self.classes.chosen.connect(labeling.label)
        self.no_classes = Notice()
        self.note = NoteField()
        self.note.returnPressed.connect(self.setFocus)
        self._split = Splitter("text and details", self, down=True)
        below = transcript.more, self.citation, self.reference, self.answers
        panel(column((transcript, 1), *below), parent=self._split)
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
                self.debated,
                (self._split, 1),
                self.target_bar,
                self.guidance,
                self.examples,
                self.no_classes,
                self.classes,
                row((self.note, 1), *moves, spacing=4),
                spacing=5,
            )
        )
        commands.bind(
            self,
            note=self.note.setFocus,
            go_to_row=self._ask_for_row,
            next_details=lambda: self._on_details(self.details.show_next),
            hide_details=lambda: self._on_details(partial(self._split.fold, 1)),
            match_next=partial(self._step_match, forward=True),
            match_back=partial(self._step_match, forward=False),
        )
        bind_reading_keys(transcript, session, commands)
        for signal in (navigator.moved, session.blind_changed, session.labeler_changed):
            signal.connect(self._show_response)
        for signal in (scope.changed, session.debates_changed, session.rubric_changed):
            signal.connect(self._show_labels)
        navigator.worklist_changed.connect(self._show_graders)
        self._show_response()

    def put_details_away(self, away: bool) -> None:
        self._without_details = away
        self.details.setVisible(not (self._session.blind or away))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.classes.fit_height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._show_labels()

    def _on_details(self, act: Callable[[], None]) -> None:
        if self._without_details:
            self.put_details_away(False)
        else:
            act()

    def _show_graders(self) -> None:
        worklist, details = self._navigator.worklist, self.details
        if worklist and worklist.with_graders and details.isTabVisible(details.indexOf(details.verdicts)):
            details.setCurrentWidget(details.verdicts)
            self.put_details_away(False)
            if self.height() < _ROOMY_HEIGHT or not self._split.sizes()[1]:
                # Open, but at their smallest, so that the labelers' answers fit too.
                self._split.setSizes([self._split.height(), 1])

    def _ask_for_row(self) -> None:
        responses = self._session.responses
        if typed := dialogs.ask_text(self, "Go to a row", f"Its number, from 0 to {len(responses) - 1}:"):
            if typed.isdecimal() and len(typed) < 20 and int(typed) < len(responses):
                self._navigator.go_to(int(typed))
            else:
                self._session.announced.emit(f"There is no row “{typed[:40]}”. {CTRL}+F finds an id.")

    def _step_match(self, *, forward: bool) -> None:
        number, count = self.transcript.step_match(forward=forward)
        if count:
            said = f"Match {number:,} of {count:,} in this transcript."
        else:
            said = (
                "No match in this transcript."
                if self._scope.in_force.sought
                else f"Search for text first, with {CTRL}+F."
            )
        self._session.announced.emit(said)

    def _show_response(self) -> None:
        self.transcript.show_response(self._session.responses[self._navigator.row])
        cited = self.citation.show_stored()
        deciding = self._show_labels()
        if cited:
            self.transcript.go_to(cited)
        elif self._scope.in_force.sought and not self.transcript.outline.is_plain:
            self.transcript.step_match(forward=True)
        elif deciding and not self.transcript.starts_at_top:
            self.transcript.jump_to(*deciding)
        self.note.show_note(handle_on(self._session.project, keep_rows=True), self._navigator.row)

    def _show_labels(self) -> list[re.Pattern[str]]:
        """Show the labels, and return the phrases of any one passage that decided the prediction."""
        row_labels, at = self._session.row_labels, self._navigator.row
        answers, response = row_labels.answers, self._session.responses[at]
        # A row's number, id or file may tell which LLM answered.
        number, *origin = [""] if self._session.blind else [f"Row {at}", response.id, response.file]
        parts = [number, f"{len(response.turns):,} turns" if response.history else ""]
        if row_labels.given[at]:
            parts.append(f"{answers.name_of(at)} ({Source(answers.sources[at]).word})")
        if answers.ledger.disputed[at]:
            parts.append("disputed" if row_labels.given[at] else "a tie, so it has no label")
        self.answers.show_row(at)
        held = None if self._session.blind else Debates.of(self._session.project).latest(at)
        self.debated.setVisible(held is not None)
        if held:
            argued = f", argued by {one_line(held.who_argued, 240)}" if held.who_argued else ""
            self.debated.setText(f"D shows the debate{argued}.")
        self.heading.setText(" · ".join(filter(None, [*parts, *origin])))
        rubric = self._session.project.rubric
        self.reference.show_text(reference_of(response, rubric))
        self.guidance.show_text(rubric.guidance)
        self.examples.show_examples(rubric.for_rows([at], self._session.responses).examples)
        self.no_classes.setVisible(not answers.classes)
        if not answers.classes:
            self._offer_classes()
        self.classes.show_classes(answers.classes, answers.counts, int(answers.labels[at]))
        self.put_details_away(self._without_details)
        self.details.refresh()
        prediction = None if self._session.blind else row_labels.prediction
        deciding = [] if prediction is None else prediction.deciding_phrases(at)
        weighed = self.details.opinions.show_row(row_labels, at, deciding)
        highlights = [(_phrase_pattern(phrase), theme.data_color(color, 50)) for phrase, color in weighed]
        self.transcript.seek(self._scope.in_force.sought)
        quoted = evidence_in(held.speeches, whole_transcript(response)) if held else []
        strongest = [
            (_phrase_pattern(phrase), theme.data_color(answers.classes[index].color, 110))
            for phrase, index in deciding[:1]
        ]
        self.transcript.highlight(highlights, [*quoted, *strongest])
        return [_phrase_pattern(phrase) for phrase, _ in deciding]

    def _offer_classes(self) -> None:
        def add() -> None:
            with self._session.editing() as project:
                Labels.of(project).add_classes_named(words)

        def add_yes_no() -> None:
            with self._session.editing() as project:
                Labels.of(project).add_preset_classes(YES_NO)

        words = GraderViews.of(self._session.project).verdict_words()
        if 2 <= len(words) <= CLASS_KEYS:
            said = f"This question has no classes yet. Its grader's verdicts are: {', '.join(words)}."
            self.no_classes.say(said, "Use them as classes", add)
        else:
            said = "No classes yet. Add your own with the Classes button, or use yes and no."
            self.no_classes.say(said, "Use yes and no", add_yes_no)


def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Return the phrase as whole words, where its script has them."""
    start, end = (r"\b" if edge.isascii() and edge.isalnum() else "" for edge in (phrase[0], phrase[-1]))
    return re.compile(start + search_pattern(phrase).pattern.replace(r"\ ", r"\s+") + end, re.IGNORECASE)
