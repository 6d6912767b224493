"""What graders said of one row, with their reasons, and the notes that LLMs took on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from grayzone.grading.opinions import NOT_GRADED
from grayzone.gui.labeling.choices import choices_for, shown_name
from grayzone.gui.session import Session
from grayzone.gui.widgets.quoted_text import GRAY_BADGE, Passage, QuotedText
from grayzone.gui.widgets.text import excerpt, one_line
from grayzone.llm.quotes import Span, check_quotes
from grayzone.llm.transcripts import quotable_turns
from grayzone.project.grader_views import GraderViews
from grayzone.project.notes import NoteCalls
from grayzone.store.llm_notes import NOT_THERE
from grayzone.store.scores import Grader


class Verdicts(QuotedText):
    def __init__(self, session: Session) -> None:
        super().__init__("What the graders said", compact=True)
        self._session = session

    def show_row(
        self, row: int, graders: Sequence[Grader], *, shuffled: bool = False, with_notes: bool = False
    ) -> None:
        """Show any notes and the verdicts. Beside a `shuffled` pair, A and B are told as left and right."""
        project = self._session.project
        response, passages = self._session.responses[row], []
        notes = list(self._notes_on(row)) if with_notes else []
        said = [(grader, GraderViews.of(project).latest(grader, row)) for grader in graders]
        if shuffled and (sides := choices_for(self._session, row).file_sides):
            shown = partial(shown_name, self._session, row)
            said = [(grader, replace(x, verdict=x.verdict and shown(x.verdict))) for grader, x in said]
            if notes or any(score.reasoning for _, score in said):
                passages.append(Passage("In the reasons", GRAY_BADGE, [Span(sides)]))
        passages += notes
        for grader, score in [each for each in said if each[1].problem != NOT_GRADED] or said:
            turns = quotable_turns(response, grader.details.get("reference", project.rubric.reference))
            spans = check_quotes(excerpt(score.reasoning or score.problem, 4000, 40), turns)
            if response.rival is not None:
                # Response A stands before B among the turns, but is no earlier reply.
                spans = [
                    x._replace(place="response") if x.place and x.text in response.text else x for x in spans
                ]
            passages.append(
                Passage(f"{one_line(grader.name, 50)}: {one_line(score.in_words, 100)}", GRAY_BADGE, spans)
            )
        self.show_passages(passages)

    def _notes_on(self, row: int) -> Iterator[Passage]:
        project, response = self._session.project, self._session.responses[row]
        for taker, note in NoteCalls.of(project).by_llms_on(row):
            turns = quotable_turns(response, taker.details.get("reference", project.rubric.reference))
            spans = check_quotes(excerpt(note.text.replace(NOT_THERE, ""), 4000, 40), turns)
            badge = " · ".join(one_line(each, 50) for each in (note.author, note.question) if each)
            yield Passage(badge, GRAY_BADGE, spans)
