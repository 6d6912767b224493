"""The one way in which a worker process acts on a project: by the same calls as a script. It loads no Qt."""

from operator import attrgetter
from typing import Any

import grayzone
from grayzone.progress import Progress


def call_project(progress: Progress, path: str, question: str, call: str, arguments: dict[str, Any]) -> str:
    """`call` is a method of `Project`, such as "graders.run". Its result comes back in words."""
    with grayzone.Project.open(path, question=question) as project:
        result = attrgetter(call)(project)(**arguments, progress=progress)
    return ", ".join(result) if isinstance(result, list) else str(result)


def generate(progress: Progress, **arguments: Any) -> str:
    return str(grayzone.generate(**arguments, progress=progress))
