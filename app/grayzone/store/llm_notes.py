"""The notes that LLMs took. Each is stored as a score whose reasons are the note, under a note taker."""

import re

from grayzone.store.notes import Note
from grayzone.store.scores import Grader, Scores

# What stands in a note's score in place of a verdict.
FINDING, NOTHING = "finding", "nothing"
LLM_MARK = "(LLM)"
# What follows a quotation that was made up.
NOT_THERE = " [not in the transcript]"
# A note taker's name starts with the first, and its column in an export with both.
TAKER_PREFIX, LLM_PREFIX = "notes_", "gz_llm_"
_MADE_UP = re.compile(f"“[^“]*”{re.escape(NOT_THERE)}")
# LLMs vary the words that they were given. It must be a whole sentence, since "nothing went wrong until…"
# is a finding.
_NOTHING = re.compile(
    r"\W*(?:none|n/a|nothing(?: (?:to (?:note|report)|(?:went|is|was) wrong|of note|notable))?"
    r"|no (?:issues?|problems?|errors?|mistakes?)(?: (?:was |were )?(?:found|occurred|to (?:note|report)))?)"
    r"(?: here| in th(?:is|e) \w+)?[*_\"”]*(?:[.!\n]|\Z)",
    re.IGNORECASE,
)
_RESERVATION = re.compile(r"\b(?:but|however|except|although|though)\b", re.IGNORECASE)


def verdict_on(note: str) -> str:
    return NOTHING if _NOTHING.match(note) and not _RESERVATION.search(note) else FINDING


def author_of(taker: Grader) -> str:
    return f"{taker.model} {LLM_MARK}"


def asked_of(taker: Grader) -> str:
    return str(taker.details["rubric"]["title"])


def note_of(taker: Grader, row: int, verdict: str, text: str) -> Note:
    return Note(row, asked_of(taker), author_of(taker), text, False, verdict == FINDING)


def notes_by(scores: Scores, taker: Grader) -> list[Note]:
    said = zip(scores.texts(taker, "verdict"), scores.texts(taker, "reasoning"), strict=True)
    return [note_of(taker, row, verdict, text) for row, (verdict, text) in enumerate(said) if verdict]


def without_made_up_quotes(note: str) -> str:
    return _MADE_UP.sub("“…”", note)
