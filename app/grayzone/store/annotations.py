"""What notes and citations share: each labeler has one text on a row, and every change is kept in a step."""

from collections.abc import Iterable

from grayzone.store.database import Database
from grayzone.store.undo import UndoHistory


class Annotations:
    """One question's entries in a table of notes or citations. An empty text clears the earlier ones."""

    def __init__(
        self, table: str, database: Database, question_id: int, row_count: int, history: UndoHistory
    ) -> None:
        self._table, self._database, self._history = table, database, history
        self._question_id, self._row_count = question_id, row_count

    def standing(self, row: int | None = None, *, with_sent: bool = True) -> dict[int, dict[str, str]]:
        """Return the texts in force, by row and author. Those written here come last, and win."""
        sql = (
            f"SELECT row, own.author, text, was_sent FROM {self._table} AS own "
            "LEFT JOIN steps ON step = steps.id WHERE own.question = ? AND row BETWEEN ? AND ? "
            "AND was_sent <= ? AND (step = 0 OR state IN ('fixed', 'done')) ORDER BY step, own.rowid"
        )
        span = (0, self._row_count - 1) if row is None else (row, row)
        sent: dict[tuple[int, str], str] = {}
        here: dict[tuple[int, str], str] = {}
        for at, author, text, was_sent in self._database.query(sql, self._question_id, *span, with_sent):
            key = at, author
            if was_sent and here.get(key):
                continue
            sent.pop(key, None)
            here.pop(key, None)
            (sent if was_sent else here)[key] = text
        texts: dict[int, dict[str, str]] = {}
        for (at, author), text in (sent | here).items():
            texts.setdefault(at, {})[author] = text
        return texts

    def write(self, row: int, text: str, summary: str, continued: int = 0) -> int:
        """Write our own text as an undo step, and return that step.

        The step `continued` is rewritten instead, if it is of this row and we have done nothing since.
        """
        author = self._database.author
        with self._database.transaction():
            sql = f"SELECT 1 FROM {self._table} WHERE question = ? AND row = ? AND author = ? AND step = ?"
            if self._history.is_latest(continued) and self._database.value(
                sql, self._question_id, row, author, continued
            ):
                self._database.execute("UPDATE steps SET summary = ? WHERE id = ?", summary, continued)
                self.put([(row, author, text)], continued)
                return continued
            with self._history.step(summary, annotates=True) as step:
                self.put([(row, author, text)], step.id)
                return step.id

    def put(self, entries: Iterable[tuple[int, str, str]], step: int, *, was_sent: bool = False) -> None:
        """Store entries, each a row, an author and a text."""
        records = ((self._question_id, row, text, author, step, was_sent) for row, author, text in entries)
        sql = f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?, ?, ?, ?)"
        self._database.execute_many(sql, records)
