"""The one way in which calls are hung on a project: in groups, of which `Project` offers the public calls."""

from numbers import Integral
from os import PathLike
from typing import Protocol, Self, TypeAlias, TypeVar

from grayzone.errors import GrayzoneError
from grayzone.project.contents import Contents
from grayzone.project.open_file import OpenFile
from grayzone.store.question import Question
from grayzone.store.questions import question_ids

AnyPath: TypeAlias = str | PathLike[str]

_Group = TypeVar("_Group", bound="CallGroup")


class HoldsFile(Protocol):
    """A `Project`, which cannot be named here since it imports every group."""

    _file: OpenFile


class CallGroup:
    """Calls on one subject, such as `project.model`.

    It keeps to the rows and the question that the project had when it was taken, so a thread can hold one.
    """

    def __init__(self, file: OpenFile, contents: Contents, question: Question) -> None:
        self._file, self._contents, self._question = file, contents, question

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._contents.database.path.name}, for “{self._question.title}”>"

    @classmethod
    def of(cls, project: HoldsFile) -> Self:
        return cls(project._file, *project._file.latest())

    def of_tag(self, tag: str) -> Self:
        """Return these calls for one tag, which they take as a yes/no question. With "", as they are."""
        return type(self)(self._file, self._contents, self._question.of_tag(tag)) if tag else self

    def _every_question(self) -> list[Question]:
        """Return all questions in order. The current one is this group's own, which has its labels read."""
        database, count, own = self._contents.database, len(self._contents.responses), self._question.whole
        keys = question_ids(database).values()
        return [own if key == own.id else Question(database, key, count) for key in keys]

    def _group(self, group: type[_Group]) -> _Group:
        """Return another group, on the same rows and question."""
        return group(self._file, self._contents, self._question)


def checked_count(count: object) -> int:
    if not isinstance(count, Integral) or int(count) < 0:
        raise GrayzoneError(f"A number of rows must be a whole number from 0 up, but got {count!r}.")
    return int(count)
