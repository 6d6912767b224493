"""A project file that is open, with its rows and its current question."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from grayzone.errors import ProjectReplaced
from grayzone.project.contents import Contents
from grayzone.store.database import Database
from grayzone.store.question import Question
from grayzone.store.questions import Questions


class OpenFile:
    """What every group of calls stands on. If it `keeps_rows`, it never reads rows that were added later."""

    def __init__(self, contents: Contents, question: int | None = None, *, keeps_rows: bool = False) -> None:
        self.database, self._keeps_rows = contents.database, keeps_rows
        self._left_behind: list[Database] = []
        self._hold(contents, question)

    def latest(self) -> tuple[Contents, Question]:
        """Return the file as it now is. Rows that another program has added are read in here."""
        if not self._keeps_rows and self._contents.responses.outgrown:
            self._hold(Contents(self.database), self.questions.current.id)
        return self._contents, self.questions.current

    def handle(self, *, keep_rows: bool) -> "OpenFile":
        contents, question = self.latest()
        other = OpenFile(contents, question.id, keeps_rows=keep_rows)
        # Shared, so that the labels are not all read again.
        other.questions.current = question
        return other

    @contextmanager
    def renumbering(self) -> Iterator[Database]:
        """Yield a new connection on which to remove rows, in one transaction, and go on with that one.

        Handles and groups of calls that share the old connection then notice, as other programs do.
        """
        question, old = self.latest()[1].id, self.database
        database = Database.open(old.path)
        try:
            database.author = old.author
            with database.transaction():
                yield database
        except BaseException:
            database.close()
            raise
        self._left_behind.append(old)
        self.database = database
        self._hold(Contents(database), question)
        # From this look on, the old connection refuses reads too.
        with suppress(ProjectReplaced), old.transaction(write=False):
            pass

    def close(self) -> None:
        for database in (*self._left_behind, self.database):
            database.close()

    def _hold(self, contents: Contents, question: int | None) -> None:
        self._contents = contents
        self.questions = Questions(self.database, len(contents.responses), question)
