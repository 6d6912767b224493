"""Each labeler's note on a row."""

from collections.abc import Iterable

from grayzone.store.database import Database
from grayzone.store.steps import IN_FORCE

# What colleagues sent goes when its import is undone. What was written here comes last, and so wins.
STANDING = f"(step = 0 OR step IN (SELECT id FROM steps WHERE {IN_FORCE})) ORDER BY step = 0, step, rowid"


class Notes:
    """One question's notes. Writing one is no undo step."""

    def __init__(self, database: Database, question_id: int, row_count: int) -> None:
        self._database = database
        self._question_id = question_id
        self._row_count = row_count

    def by_row(self) -> dict[int, dict[str, str]]:
        """Each by its author."""
        return self._read("row < ?", self._row_count)

    def written_here(self) -> dict[int, str]:
        """One text for each row, which names the authors if there are several."""
        return {
            row: as_one_text(own) for row, own in self._read("step = 0 AND row < ?", self._row_count).items()
        }

    def of(self, row: int) -> dict[str, str]:
        return self._read("row = ?", row).get(row, {})

    def own(self, row: int) -> str:
        return self.of(row).get(self._database.author, "")

    def set(self, row: int, text: str) -> None:
        if text:
            self.put([(row, self._database.author, text)])
        else:
            sql = "DELETE FROM notes WHERE question = ? AND row = ? AND author = ?"
            self._database.execute(sql, self._question_id, row, self._database.author)

    def put(self, notes: Iterable[tuple[int, str, str]], step: int = 0) -> None:
        """Each is a row, an author and a text."""
        records = ((self._question_id, row, text, author, step) for row, author, text in notes)
        self._database.execute_many("INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?)", records)

    def _read(self, condition: str, value: int) -> dict[int, dict[str, str]]:
        sql = f"SELECT row, author, text FROM notes WHERE question = ? AND {condition} AND {STANDING}"
        notes: dict[int, dict[str, str]] = {}
        for row, author, text in self._database.query(sql, self._question_id, value, self._question_id):
            notes.setdefault(row, {})[author] = text
        return notes


def as_one_text(notes: dict[str, str]) -> str:
    if len(notes) == 1:
        return "".join(notes.values())
    return "\n".join(f"{author}: {notes[author]}" for author in sorted(notes))
