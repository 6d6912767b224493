"""Having LLMs take a note on each row. It is a run of graders whose answer is prose, and no opinion."""

from dataclasses import dataclass
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.briefs import Brief
from grayzone.grading.llm_graders.graded import Graded
from grayzone.grading.llm_graders.note_format import NOTHING_TO_NOTE
from grayzone.grading.llm_graders.plan import Plan
from grayzone.grading.llm_graders.prompts import as_literal
from grayzone.grading.llm_graders.roster import Roster, server_name, short_name
from grayzone.grading.llm_graders.settings import STATED, NoteSettings
from grayzone.llm.conditions import OTHER
from grayzone.store.llm_notes import FINDING, NOT_THERE, NOTHING, TAKER_PREFIX
from grayzone.store.question import Question
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import NOTE_TAKER, Grader
from grayzone.strings import counted, storable

_OF_ONE = "a conversation with an assistant, and write a short note on the assistant's {what_is_graded}"
_OF_PAIR = "a request to an assistant and two alternative responses, A and B, and write a short note on them"
# The first sentence is general, so that notes on one kind of failure group together whatever their subject.
_PROMPT = """\
You will read a transcript of {subject}. {data_only}

{{transcript}}

{reference}Your note answers this: {ask}

Write at most three plain sentences, with no heading or list. In the first, give your main finding in \
general words that would fit other transcripts too, without names or numbers. Then give the evidence, with a \
few exact words of the transcript between <quote> and </quote>. If you find nothing of what is asked about, \
write only: {nothing}"""
_IDENTITY = ("rubric", "local", "servers", "reference")


@dataclass
class Described(Graded):
    """What a run of LLMs that take notes did. `scored` counts the notes."""

    def __str__(self) -> str:
        summary = f"Stored {counted(self.scored, 'note')} by an LLM.{self._shortfalls()}"
        if count := len(self.misquoted_rows):
            summary += f" In {counted(count, 'row')}, a quotation is marked{NOT_THERE}."
        return summary


class _NoteTakers(Roster):
    """The stored note takers. One is an LLM, its server, what it is asked and any reference."""

    def details(self, model: str, condition: str, method: str) -> dict[str, Any]:
        parts, reference = self._wording.parts, self._brief.rubric.reference
        template = _PROMPT.format(
            subject=_OF_PAIR if self._responses.has_pairs else _OF_ONE,
            data_only=parts["data_only"],
            reference=parts["with_reference"] if reference else "",
            ask=as_literal(self._brief.rubric.title),
            nothing=NOTHING_TO_NOTE,
        )
        return self._brief.details | {
            "method": NOTE_TAKER,
            "verdicts": True,
            "local": self._settings.local,
            "servers": [server_name(self._url)],
            "examples": [],
            "reference": reference,
            "template": template,
        }

    def find(self, model: str, condition: str, method: str) -> Grader | None:
        wanted = self.details(model, condition, method)
        own = (each for each in self._scores.note_takers() if each.model == model)
        return next((x for x in own if all(x.details.get(key) == wanted[key] for key in _IDENTITY)), None)

    def enlist(self, model: str, condition: str, method: str) -> Grader:
        name, details = TAKER_PREFIX + short_name(model), self.details(model, condition, method)
        with self._scores.transaction():
            found = self.find(model, condition, method)
            return found or self._scores.add_grader(name, NOTE_TAKER, model, condition, details)


class NotesPlan(Plan):
    """Which rows still lack each LLM's note."""

    settings: NoteSettings
    doing, tally, _roster_kind = "Taking notes", Described, _NoteTakers
    _NO_ROWS, _NOTHING_LEFT = "There are no such rows.", "Nothing is left to ask: every row has its note."

    def _chosen_brief(self, question: Question) -> Brief:
        if not isinstance(ask := self.settings.ask, str) or not ask.strip():
            raise GrayzoneError(f"Say in words what the notes are to answer, but got {ask!r}.")
        rubric = Rubric(storable(ask).strip(), {FINDING: "", NOTHING: ""}, reference=question.reference)
        return Brief("Notes", rubric, {}, [OTHER], STATED, is_prose=True)
