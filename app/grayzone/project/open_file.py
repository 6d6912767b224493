"""What all of `Project`'s calls stand on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path

from grayzone.errors import GrayzoneError, ProjectReplaced
from grayzone.project.contents import Contents
from grayzone.project.labels import Labels
from grayzone.project.model import Model
from grayzone.store.database import Database
from grayzone.store.question import Question, checked_name
from grayzone.store.questions import Questions
from grayzone.store.responses import Responses


class OpenFile:
    """A project file with its rows and its current question."""

    def __init__(self, _contents: Contents, _question: int | None = None, _keeps_rows: bool = False) -> None:
        self._database, self._keeps_rows = _contents.database, _keeps_rows
        self._left_behind: list[Database] = []
        self._hold(_contents, _question)

    @property
    def path(self) -> Path:
        return self._database.path

    @property
    def labeler(self) -> str:
        """Whom new labels are recorded as given by: the login name, unless it is set."""
        return self._database.author

    @labeler.setter
    def labeler(self, name: str) -> None:
        self._database.author = checked_name(name, "labeler")

    @property
    def responses(self) -> Responses:
        """Each has `row`, `text`, `prompt`, `system`, `history`, `id`, `file`, and all input `cells`."""
        return self._contents.responses

    @property
    def model(self) -> Model:
        return Model(*self._latest())

    @property
    def labels(self) -> Labels:
        return Labels(*self._latest())

    def _hold(self, contents: Contents, question: int | None) -> None:
        self._held = contents
        self._questions = Questions(self._database, len(contents.responses), question)

    @contextmanager
    def _renumbering(self) -> Iterator[Database]:
        """Yield a new connection on which to remove rows, in one transaction, and go on with that one.

        Handles and groups of calls that share the old connection then notice, as other programs do.
        """
        question, old = self._question.id, self._database
        database = Database.open(self.path)
        try:
            database.author = old.author
            with database.transaction():
                yield database
        except BaseException:
            database.close()
            raise
        self._left_behind.append(old)
        self._database = database
        self._hold(Contents(database), question)
        # From this look on, the old connection refuses reads too.
        with suppress(ProjectReplaced), old.transaction(write=False):
            pass

    def _latest(self) -> tuple[Contents, Question]:
        """The file as it now is. Rows that another program has added are read in here."""
        if not self._keeps_rows and self._held.responses.outgrown:
            self._hold(Contents(self._database), self._questions.current.id)
        return self._held, self._questions.current

    @property
    def _contents(self) -> Contents:
        return self._latest()[0]

    @property
    def _question(self) -> Question:
        return self._latest()[1]


def checked_count(count: object) -> int:
    if not isinstance(count, Integral) or int(count) < 0:
        raise GrayzoneError(f"A number of rows must be a whole number from 0 up, but got {count!r}.")
    return int(count)
