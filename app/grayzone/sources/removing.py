"""Taking back the files that were added last."""

from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.sources.revisiting import record_removed, removed_files
from grayzone.store.database import Database
from grayzone.store.imports import Import, imports_of
from grayzone.store.question import Question
from grayzone.store.questions import question_ids
from grayzone.store.truncation import truncate
from grayzone.strings import counted


class Removal:
    """The removal of some files. Only the last can go, so that no other row changes its number."""

    def __init__(self, database: Database, names: Sequence[str | PathLike[str]]) -> None:
        self._database, self._imports = database, imports_of(database)
        if not names or not all(isinstance(name, str | PathLike) for name in names):
            raise GrayzoneError(f"Name the file to remove, as gz_file does. Got {list(names)!r}.")
        chosen = {each.first_row for name in names for each in self._named(fspath(name))}
        if len(names) == len(chosen) == 1:
            chosen = {self._latest_copy(*chosen)}
        self._first = min(chosen)
        self._files = [each for each in self._imports if each.first_row >= self._first]
        if later := [each.name for each in self._files if each.first_row not in chosen]:
            raise GrayzoneError(
                f"{self._files[0].name} cannot be removed alone, since the rows after it would change their "
                f"numbers. First remove what was added later: {_listing(later)}. Or export the rows that you "
                "want, and make a new project of the export."
            )
        if self._first == 0:
            raise GrayzoneError(
                f"The project would have no rows without {_listing([each.name for each in self._files])}. "
                "Make a new project of the right files instead."
            )
        self._total = database.value("SELECT max(row) + 1 FROM responses")
        self.rows: int = self._total - self._first

    def describe(self) -> str:
        """Say what would go."""
        database, first = self._database, self._first
        questions = [Question(database, each, self._total) for each in question_ids(database).values()]
        notes_by_row = (pair for each in questions for pair in each.notes.by_row().items())
        counts = {
            "label": sum(int(each.history.answers().answered[first:].sum()) for each in questions),
            "note": sum(len(own) for row, own in notes_by_row if row >= first),
            "score": database.value(
                "SELECT count(*) FROM (SELECT DISTINCT grader, row FROM scores WHERE row >= ?)", first
            ),
        }
        labels, notes, scores = (counted(count, word) for word, count in counts.items())
        return (
            f"Removing {_listing([each.name for each in self._files])} takes {counted(self.rows, 'row')} out "
            f"of the project, with {labels}, {notes} and {scores}. It cannot be undone. The other rows keep "
            "their labels, and the files on disk stay."
        )

    def carry_out(self) -> None:
        database = self._database
        with database.transaction():
            classes = {each for file in self._files for each in file.brought.get("classes", ())}
            # Where some files of an addition stay, only a class that the others' labels used can go.
            given = "SELECT class FROM labels WHERE row >= ?1"
            sql = f"{given} UNION SELECT value FROM tag_sets, json_each(yes) WHERE tag_sets.id IN ({given})"
            used = {each for (each,) in database.query(sql, self._first)}
            for file in self._imports:
                if file.first_row == self._files[0].addition:
                    classes |= used.intersection(file.brought.get("classes", ()))
            for file in reversed(self._files):
                if reference := file.brought.get("reference"):
                    sql = "UPDATE questions SET reference = ?3 WHERE id = ?1 AND reference = ?2"
                    database.execute(sql, *reference)
            record_removed(database, removed_files(database).union(each.path for each in self._files))
            truncate(database, self._first, classes)

    def _latest_copy(self, first_row: int) -> int:
        """Return where this very file was added last. A file that was added twice goes from the end."""
        named = next(each for each in self._imports if each.first_row == first_row)
        copies = (x for x in self._imports if x.sha256 and (x.path, x.sha256) == (named.path, named.sha256))
        return max((each.first_row for each in copies), default=first_row)

    def _named(self, name: str) -> list[Import]:
        """Return the import of this name, or else the latest of the file or folder at this path."""
        if same := [each for each in self._imports if each.name == name]:
            return same[-1:]
        path = Path(name).resolve()
        if name and (within := [each for each in self._imports if each.path.is_relative_to(path)]):
            return [each for each in within if each.addition == within[-1].addition]
        sql = "SELECT max(row) FROM responses WHERE file IN (SELECT id FROM files WHERE name = ?)"
        row = self._database.value(sql, name) if name.isprintable() else None
        if holders := [each.name for each in self._imports if row is not None and each.first_row <= row]:
            raise GrayzoneError(f"{name} came as part of the export {holders[-1]}. Remove that.")
        names = _listing([each.name for each in reversed(self._imports)]) or "none that can be removed"
        raise GrayzoneError(f"The project has no file {name!r}. Its files, the latest first, are: {names}.")


def _listing(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {counted(len(names) - 5, 'other file')}" if names[5:] else "")
