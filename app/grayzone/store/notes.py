"""Each labeler's note on a row."""

from collections.abc import Iterable
from typing import NamedTuple

from grayzone.errors import GrayzoneError
from grayzone.store.annotations import Annotations
from grayzone.store.database import Database
from grayzone.store.undo import UndoHistory


class Note(NamedTuple):
    """A note on a row. An LLM's `question` is what it was asked, and its `author` says that it is an LLM."""

    row: int
    question: str
    author: str
    text: str
    by_person: bool = True
    is_finding: bool = True
    """False where an LLM says that it found nothing."""


class Notes:
    """One question's notes. Changing one is an undo step."""

    def __init__(self, database: Database, question_id: int, row_count: int, history: UndoHistory) -> None:
        self._database = database
        self._entries = Annotations("notes", database, question_id, row_count, history)

    def by_row(self) -> dict[int, dict[str, str]]:
        """Return each row's notes by their author."""
        return _not_cleared(self._entries.standing())

    def written_here(self) -> dict[int, str]:
        """Return one text for each row, which names the authors if there are several."""
        notes = _not_cleared(self._entries.standing(with_sent=False))
        return {row: as_one_text(own) for row, own in notes.items()}

    def of(self, row: int) -> dict[str, str]:
        return _not_cleared(self._entries.standing(row)).get(row, {})

    def own(self, row: int) -> str:
        return self.of(row).get(self._database.author, "")

    def set(self, row: int, text: str, continued: int = 0) -> int:
        """Change our own note, and return the undo step. Typing goes on in the step `continued`."""
        if not isinstance(text := text or "", str):
            raise GrayzoneError(f"A note must be text, but got {text!r}.")
        with self._database.transaction():
            if text == self.own(row):
                return continued
            return self._entries.write(row, text, "Write a note" if text else "Clear a note", continued)

    def put(self, notes: Iterable[tuple[int, str, str]], step: int = 0) -> None:
        """Store imported notes, each a row, an author and a text. With a `step`, colleagues sent them."""
        self._entries.put(notes, step, was_sent=step > 0)


def note_steps(database: Database) -> dict[tuple[int, str], int]:
    """Return the step in which each author first wrote on each row. Imported notes have none."""
    standing = "notes JOIN steps ON step = steps.id WHERE state IN ('fixed', 'done')"
    sql = f"SELECT row, notes.author, min(step) FROM {standing} GROUP BY row, notes.author"
    return {(row, author): step for row, author, step in database.query(sql)}


def note_revision(database: Database) -> tuple[object, ...]:
    """Return a value that changes whenever a note is written, undone or redone."""
    # Any undo counts, since telling a note's from the others would read every note at every key.
    undone = "steps WHERE state NOT IN ('fixed', 'done')"
    sql = f"SELECT (SELECT max(rowid) FROM notes), total(id), count(*) FROM {undone}"
    return tuple(database.query(sql)[0])


def as_one_text(notes: dict[str, str]) -> str:
    if len(notes) == 1:
        return "".join(notes.values())
    return "\n".join(f"{author}: {notes[author]}" for author in sorted(notes))


def _not_cleared(notes: dict[int, dict[str, str]]) -> dict[int, dict[str, str]]:
    return {row: kept for row, own in notes.items() if (kept := {who: x for who, x in own.items() if x})}
