"""An answer that is a note in plain words."""

from collections.abc import Sequence
from typing import Any

from grayzone.grading.llm_graders.answer_formats import AnswerFormat
from grayzone.llm.messages import Message
from grayzone.llm.quotes import Mark, check_quotes
from grayzone.llm.reply import Reply
from grayzone.store.llm_notes import NOT_THERE, NOTHING, verdict_on
from grayzone.store.scores import Score
from grayzone.strings import storable

NOTHING_TO_NOTE = "Nothing to note."


class NoteFormat(AnswerFormat):
    """Prose, which any LLM can write, with no schema. The verdict says whether the note found anything."""

    is_prose, usual_tokens, trial = True, 80, "Say OK."

    def options(self, method: str, *, with_reasons: bool = False) -> dict[str, Any]:
        return {"max_tokens": 512}

    def read(self, row: int, reply: Reply, method: str, quotable: str = "") -> Score:
        note = storable(reply.text).strip()
        if reply.problem or reply.cut_off or not note:
            problem = reply.problem or f"The answer was {'cut off' if reply.cut_off else 'empty'}."
            return Score(row, None, problem, answer=reply.text)
        return Score(row, None, answer=reply.text, verdict=verdict_on(note), reasoning=note)

    def most_telling_first(self, scores: Sequence[Score]) -> list[int]:
        return sorted(range(len(scores)), key=lambda at: scores[at].verdict == NOTHING)

    def in_words(self, score: Score) -> str:
        return "nothing to note" if score.verdict == NOTHING else "a finding"


def with_quotes_checked(note: str, turns: Sequence[Message]) -> str:
    """Mark each made-up quotation in the note's own text, so that the mark goes wherever the note does."""
    return "".join(
        f"“{text}”{NOT_THERE * (mark is Mark.UNVERIFIED)}" if mark else text
        for text, mark, _ in check_quotes(note, turns)
    )
