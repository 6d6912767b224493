"""The notes that LLMs took. Each is stored as a score whose reasons are the note, under a note taker."""

from grayzone.store.notes import Note
from grayzone.store.scores import Grader, Scores

# What stands in a note's score in place of a verdict.
FINDING, NOTHING = "finding", "nothing"


def author_of(taker: Grader) -> str:
    return f"{taker.model} (LLM)"


def asked_of(taker: Grader) -> str:
    return str(taker.details["rubric"]["title"])


def notes_by(scores: Scores, taker: Grader) -> list[Note]:
    said = zip(scores.texts(taker, "verdict"), scores.texts(taker, "reasoning"), strict=True)
    asked, author = asked_of(taker), author_of(taker)
    return [
        Note(row, asked, author, text, False, verdict == FINDING)
        for row, (verdict, text) in enumerate(said)
        if verdict
    ]
