"""The one way in which a worker process acts on a project: by the same calls as a script. It loads no Qt."""

from operator import attrgetter
from typing import Any

import grayzone
from grayzone.progress import Progress
from grayzone.store.rubrics import Rubric


def call_project(
    progress: Progress, path: str, question: str, labeler: str, call: str, arguments: dict[str, Any]
) -> object:
    """Call a method of `Project`, such as "graders.run".

    A rubric comes back as its fields, and all else in words.
    """
    from grayzone.project.debates import Debates

    with grayzone.Project.open(path, question=question, labeler=labeler) as project:
        method = Debates.of(project).prepare if call == "debates.prepare" else attrgetter(call)(project)
        result = method(**arguments, progress=progress)
    if isinstance(result, Rubric):
        return result.to_json()
    return ", ".join(result) if isinstance(result, list) else str(result)


def generate(progress: Progress, **arguments: Any) -> str:
    return str(grayzone.generate(**arguments, progress=progress))


def apply_saved(progress: Progress, model: str, **arguments: Any) -> str:
    return str(grayzone.load_model(model).apply(**arguments, progress=progress))
