"""The turn, or the words in it, that justify a row's label."""

from numbers import Integral
from typing import NamedTuple

from grayzone.errors import GrayzoneError
from grayzone.store.database import Database
from grayzone.store.notes import STANDING
from grayzone.store.responses import Response

TURN_COLUMN, TEXT_COLUMN = "gz_cited_turn", "gz_cited_text"


class Citation(NamedTuple):
    """Turns are numbered from 1, as the reader shows them. Without `text`, the whole turn is cited."""

    turn: int
    text: str = ""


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
    """One question's citations, at most one for each labeler and row. Like notes, they are no undo steps."""

    def __init__(self, database: Database, question_id: int, row_count: int) -> None:
        self._database = database
        self._question_id = question_id
        self._row_count = row_count

    def by_row(self) -> dict[int, Citation]:
        """The latest that was made here, or else the latest that a colleague sent."""
        return {row: citation for (row, _), citation in self.by_author().items()}

    def by_author(self) -> dict[tuple[int, str], Citation]:
        return self._read("row < ?", self._row_count)

    def of(self, row: int, *, only_own: bool = False) -> Citation | None:
        """Our own, or else the latest of anyone's."""
        found = self._read("row = ?", row)
        others = None if only_own else next(reversed(found.values()), None)
        return found.get((row, self._database.author), others)

    def put(self, row: int, citation: Citation | None, author: str | None = None, step: int = 0) -> None:
        author = author or self._database.author
        if citation is None:
            sql = "DELETE FROM citations WHERE question = ? AND row = ? AND author = ?"
            self._database.execute(sql, self._question_id, row, author)
        else:
            sql = "INSERT OR REPLACE INTO citations VALUES (?, ?, ?, ?, ?, ?)"
            self._database.execute(sql, self._question_id, row, *citation, author, step)

    def _read(self, condition: str, value: int) -> dict[tuple[int, str], Citation]:
        sql = (
            f"SELECT row, author, turn, text FROM citations WHERE question = ? AND {condition} AND {STANDING}"
        )
        found = self._database.query(sql, self._question_id, value, self._question_id)
        return {(row, author): Citation(turn, text) for row, author, turn, text in found}
