"""The turns, or the words in them, that justify a row's label."""

import json
from numbers import Integral
from typing import NamedTuple

from grayzone.errors import GrayzoneError
from grayzone.store.annotations import Annotations
from grayzone.store.database import Database
from grayzone.store.response import Response
from grayzone.store.undo import UndoHistory


class Citation(NamedTuple):
    """Some words of a turn, or without `text`, all of it. Turns are numbered from 1, as in the reader."""

    turn: int
    text: str = ""


# A row's citations by labeler, each one's in the order that they were made.
Cited = dict[str, list[Citation]]


def checked_citation(response: Response, turn: object, text: object) -> Citation | None:
    if turn is None:
        if text:
            raise GrayzoneError("Cited words need the number of their turn.")
        return None
    count = len(response.turns)
    if isinstance(turn, bool) or not isinstance(turn, Integral) or not 1 <= int(turn) <= count:
        raise GrayzoneError(f"Row {response.row} has no turn {turn!r}: its turns are numbered 1 to {count}.")
    if not isinstance(text, str):
        raise GrayzoneError(f"Cited words must be text, but got {text!r}.")
    if text.strip() not in response.turns[int(turn) - 1].content:
        raise GrayzoneError(f"Turn {turn} of row {response.row} does not hold the words {text[:80]!r}.")
    return Citation(int(turn), text.strip())


class Citations:
    """One question's citations. Adding or removing one is an undo step."""

    def __init__(self, database: Database, question_id: int, row_count: int, history: UndoHistory) -> None:
        self._database = database
        self._entries = Annotations("citations", database, question_id, row_count, history)

    def by_row(self, only: int | None = None) -> dict[int, Cited]:
        """Return the citations of all rows, or of `only` one. A labeler who removed theirs has an empty list.

        Whoever cited here last comes first, and those who sent theirs come last.
        """
        standing = self._entries.standing(only)
        with self._database.reading_content():
            return {
                row: {who: [Citation(*x) for x in json.loads(own[who] or "[]")] for who in reversed(own)}
                for row, own in standing.items()
            }

    def of(self, row: int) -> Cited:
        return {who: own for who, own in self.by_row(row).get(row, {}).items() if own}

    def add(self, row: int, citation: Citation) -> None:
        """Add to our own. A repeat is a step too, so that an undo after it takes back nothing else."""
        with self._database.transaction():
            own = self.of(row).get(self._database.author, [])
            summary = f"Cite turn {citation.turn}" + " again" * (citation in own)
            self._entries.write(row, _as_text(own if citation in own else [*own, citation]), summary)

    def remove(self, row: int, citation: Citation | None) -> None:
        """Remove one of our own, or with None, all of them."""
        with self._database.transaction():
            own = self.of(row).get(self._database.author, [])
            if (kept := [each for each in own if citation not in (each, None)]) != own:
                what = f"the citation of turn {citation.turn}" if citation else "the citations"
                self._entries.write(row, _as_text(kept), f"Remove {what}")

    def put(self, row: int, cited: Cited, step: int = 0) -> None:
        """Store a row's imported citations. With a `step`, colleagues sent them."""
        entries = ((row, who, _as_text(cited[who])) for who in reversed(cited))
        self._entries.put(entries, step, was_sent=step > 0)


def _as_text(citations: list[Citation]) -> str:
    return json.dumps(citations) if citations else ""
