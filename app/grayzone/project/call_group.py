"""The one way in which calls are hung on a project: in groups, of which `Project` offers the public calls."""

from collections.abc import Callable
from functools import wraps
from numbers import Integral
from os import PathLike
from typing import Concatenate, ParamSpec, Protocol, Self, TypeAlias, TypeVar

from grayzone.errors import GrayzoneError
from grayzone.project.contents import Contents
from grayzone.project.open_file import OpenFile
from grayzone.store.question import Question

AnyPath: TypeAlias = str | PathLike[str]

_Group = TypeVar("_Group", bound="CallGroup")
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class HoldsFile(Protocol):
    """A `Project`, which cannot be named here since it imports every group."""

    _file: OpenFile


class CallGroup:
    """Calls on one subject, such as `project.model`.

    It keeps to the rows and the question that the project had when it was taken, so a thread can hold one.
    """

    def __init__(self, file: OpenFile, contents: Contents, question: Question) -> None:
        self._file, self._contents, self._question = file, contents, question

    @classmethod
    def of(cls, project: HoldsFile) -> Self:
        return cls(project._file, *project._file.latest())

    @classmethod
    def offer(
        cls: type[_Group], call: Callable[Concatenate[_Group, _Arguments], _Result]
    ) -> Callable[Concatenate[HoldsFile, _Arguments], _Result]:
        """Make one of the group's calls a method of `Project`."""

        @wraps(call)
        def method(project: HoldsFile, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            return call(cls.of(project), *args, **kwargs)

        return method

    def of_tag(self, tag: str) -> Self:
        """Return these calls for one tag, which they take as a yes/no question. With "", as they are."""
        return type(self)(self._file, self._contents, self._question.of_tag(tag)) if tag else self

    def _group(self, group: type[_Group]) -> _Group:
        """Return another group, on the same rows and question."""
        return group(self._file, self._contents, self._question)


def checked_count(count: object) -> int:
    if not isinstance(count, Integral) or int(count) < 0:
        raise GrayzoneError(f"A number of rows must be a whole number from 0 up, but got {count!r}.")
    return int(count)
