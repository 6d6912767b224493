"""The main window's reader, which adds the question, the prediction and other people's answers."""

import re
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from grayzone.gui import preferences
from grayzone.gui.debate.words.speeches import evidence_in
from grayzone.gui.labeling.choices import choices_for, shown_name
from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.class_editor import make_scale
from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.labeling.details import Details
from grayzone.gui.labeling.examples import Examples
from grayzone.gui.labeling.gist import is_conversation
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.pinned_text import PinnedText
from grayzone.gui.labeling.question_bar import QuestionBar
from grayzone.gui.labeling.reader import Reader
from grayzone.gui.labeling.reread_offer import RereadOffer
from grayzone.gui.labeling.target_bar import TargetBar
from grayzone.gui.labeling.worklist_bar import WorklistBar
from grayzone.gui.maps.neighbors import Neighbors
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.team.answers_panel import AnswersPanel
from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import Notice
from grayzone.gui.widgets.text import CTRL, ElidedLabel, one_line, plain_label
from grayzone.gui.window.actions import CLASS_KEYS, Actions
from grayzone.llm.transcripts import whole_transcript
from grayzone.project.debates import Debates
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.project.rubrics import Rubrics
from grayzone.store.answers import Source
from grayzone.store.kinds import Tags
from grayzone.store.questions import YES_NO
from grayzone.subsets.patterns import search_pattern

_HIDES_DETAILS = "hides details"
_FEW_TAGS = 6


class ReaderPanel(Reader):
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
        super().__init__(parent, session, [navigator], ClassButtons(session), commands)
        self._scope = scope
        self._navigator = navigator
        self.setMinimumWidth(380)
        self.question_bar = QuestionBar(session, commands)
        self.worklist_bar = WorklistBar(session, navigator)
        self.heading = ElidedLabel(role="muted")
        self.debated = plain_label(role="muted", wrap=True)
        self.debated.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hides_details = bool(preferences.get(_HIDES_DETAILS))
        self._was_asked_for_details = False
        self._deciding: list[re.Pattern[str]] = []
        self.guidance = PinnedText("Guidance", 3)
        self.answers = AnswersPanel(session)
        self.examples = Examples()
        self.details = Details(session, navigator, neighbors)
        self.target_bar = TargetBar(session, scope, labeling)
        self.answer.chosen.connect(labeling.label)
        self.tags.confirmed.connect(labeling.confirm_tags)
        self.tags.diverts = lambda tag: navigator.is_held or labeling.tag_selection(tag)
        self.no_classes = Notice()
        self.rereading = RereadOffer(session, navigator)
        for part in (self.question_bar, self.worklist_bar, self.heading, self.debated):
            self.above.addWidget(part)
        for pinned in (self.rereading, self.answers, self.guidance, self.examples):
            self.add_beside(pinned)
        self.add_beside(self.details, 1)
        for bar in (self.target_bar, self.no_classes):
            self.below.addWidget(bar)
        self.add_moves()
        commands.bind(
            self,
            go_to_row=self._ask_for_row,
            next_details=self._show_next_details,
            hide_details=lambda: self._hide_details(self._shows_details),
            match_next=partial(self._step_match, forward=True),
            match_back=partial(self._step_match, forward=False),
        )
        # The scope passes on every change of the labels, once its own view of them is up to date.
        session.labels_changed.disconnect(self._show_answer)
        for signal in (scope.changed, session.debates_changed):
            signal.connect(self._show_answer)
        navigator.worklist_changed.connect(self._show_graders)
        self.show_responses()

    @property
    def _shows_details(self) -> bool:
        """In a narrow reader, many tags take the details' room, until the user asks for those."""
        answers = self._session.answers
        is_crowded = (
            not self._is_wide and isinstance(answers.kind, Tags) and len(answers.own_classes) > _FEW_TAGS
        )
        return not self._hides_details and (self._was_asked_for_details or not is_crowded)

    def _hide_details(self, hidden: bool) -> None:
        self._hides_details, self._was_asked_for_details = hidden, not hidden
        preferences.put(_HIDES_DETAILS, "yes" * hidden)
        self._show_answer()

    def _show_next_details(self) -> None:
        if not self._shows_details:
            self._hide_details(False)
        else:
            self.details.show_next()

    def _show_graders(self) -> None:
        worklist, details = self._navigator.worklist, self.details
        if worklist and worklist.with_graders and details.isTabVisible(details.indexOf(details.verdicts)):
            details.setCurrentWidget(details.verdicts)
            self._hide_details(False)

    def _ask_for_row(self) -> None:
        responses = self._session.responses
        if typed := dialogs.ask_text(self, "Go to a row", f"Its number, from 0 to {len(responses) - 1}:"):
            if typed.isdecimal() and len(typed) < 20 and int(typed) < len(responses):
                self._navigator.go_to(int(typed))
            else:
                self._session.announced.emit(f"There is no row “{typed[:40]}”. {CTRL}+F finds an id.")

    def _step_match(self, *, forward: bool) -> None:
        number, count = self.side.view.step_match(forward=forward)
        if count:
            said = f"Match {number:,} of {count:,} in this transcript."
        else:
            said = (
                "No match in this transcript."
                if self._scope.in_force.sought
                else f"Search for text first, with {CTRL}+F."
            )
        self._session.announced.emit(said)

    def _go_to_passage(self) -> None:
        if self._scope.in_force.sought and not self.transcript.outline.is_plain:
            self.side.view.step_match(forward=True)
        elif self._deciding and not self.transcript.starts_at_top:
            self.side.view.jump_to(*self._deciding)

    def _show_answer(self) -> None:
        row_labels, at = self._session.row_labels, self._navigator.row
        answers, response = row_labels.answers, self._session.responses[at]
        # A row's number, id or file may tell which LLM answered.
        number, *origin = [""] if self._session.blind else [f"Row {at}", response.id, response.file]
        parts = [number, f"{len(response.turns):,} turns" if is_conversation(response) else ""]
        choices = choices_for(self._session, at)
        if row_labels.given[at]:
            # The step nearest the raters' mean may be one that nobody gave.
            mean = None if self._session.blind else answers.raters_mean(at)
            how = Source(answers.sources[at]).word if mean is None else f"raters’ mean {mean:.1f}"
            name = "fine" if answers.takes_notes else shown_name(self._session, at, answers.name_of(at))
            parts.append(f"{name} ({how})")
        elif answers.partly_read[at]:
            parts.append("partly read")
        if answers.ledger.disputed[at]:
            parts.append("disputed" if row_labels.given[at] else "the labelers are split, so it has no label")
        self.answers.show_row(at)
        held = None if self._session.blind else Debates.of(self._session.project).latest(at)
        self.debated.setVisible(held is not None)
        if held:
            argued = f", argued by {one_line(held.who_argued, 240)}" if held.who_argued else ""
            self.debated.setText(f"D shows the debate{argued}.")
        self.heading.setText(" · ".join(filter(None, [*parts, *origin])))
        rubric = self._session.project.rubric
        self.guidance.show_text(rubric.guidance)
        self.examples.show_examples(rubric.for_rows([at], self._session.responses).examples)
        scale = None if self._session.blind else Rubrics.of(self._session.project).fitting_scale()
        self.no_classes.setVisible(not answers.classes or scale is not None)
        if scale is not None:
            said = "These classes are numbers, but have no order and no mean."
            self.no_classes.say(said, "Make it a scale", partial(make_scale, self._session, scale))
        elif not answers.classes:
            self._offer_classes()
        self.details.setVisible(self._shows_details and not self._session.blind)
        self.rereading.refresh()
        self.tags.shows_predictions = not (self._session.blind or self._hides_details)
        super()._show_answer()
        self.details.refresh()
        prediction = None if self._session.blind else row_labels.prediction
        deciding = [] if prediction is None else prediction.deciding_phrases(at)
        weighed = self.details.opinions.show_row(row_labels, at, choices, deciding)
        highlights = [(_phrase_pattern(phrase), theme.data_color(color, 50)) for phrase, color in weighed]
        self.side.view.seek(self._scope.in_force.sought)
        quoted = evidence_in(held.speeches, whole_transcript(response)) if held else []
        strongest = [
            (_phrase_pattern(phrase), theme.data_color(choices.classes[index].color, 110))
            for phrase, index in deciding[:1]
        ]
        self.side.view.highlight(highlights, [*quoted, *strongest])
        self._deciding = [_phrase_pattern(phrase) for phrase, _ in deciding]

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
