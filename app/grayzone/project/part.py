"""What the groups of `Project` have in common."""

from os import PathLike
from typing import TypeAlias

from grayzone.project.contents import Contents
from grayzone.store.question import Question

AnyPath: TypeAlias = str | PathLike[str]


class Part:
    """A group of calls, such as `project.model`.

    It keeps to the rows and the question that the project had when it was taken, so a thread can hold one.
    """

    def __init__(self, contents: Contents, question: Question) -> None:
        self._contents = contents
        self._question = question
