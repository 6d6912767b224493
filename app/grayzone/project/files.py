"""The workflows that take a project or another kind of file, by its path."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from grayzone.arguments import checked
from grayzone.display import with_chart
from grayzone.errors import GrayzoneError
from grayzone.file_names import is_same_file
from grayzone.grading.auroc.score_sources import file_source
from grayzone.grading.auroc.table import auroc_frame
from grayzone.project.call_group import AnyPath
from grayzone.project.file_state import FileState
from grayzone.project.graders import auroc_chart
from grayzone.project.project import Project
from grayzone.sources.pointing.pointer import Paths, Pointer
from grayzone.store.kinds import Tags, kind_named
from grayzone.store.project_format import is_project

if TYPE_CHECKING:
    import pandas as pd


@checked
def auroc(
    source: AnyPath,
    truth: str,
    positive: str | None = None,
    *,
    scores: str | Sequence[str] | None = None,
    by: str | None = None,
    threshold: float | None = None,
    against: str | None = None,
    output: AnyPath | None = None,
    question: str | None = None,
    response: str | None = None,
    **paths: Unpack[Paths],
) -> "pd.DataFrame":
    """Score graders as `Project.graders.auroc` does, in a project or any table with a truth and scores."""
    path, target = Path(source), Path(output) if output else None
    pointer = Pointer(response=response, **paths)
    if is_project(path):
        pointer.refuse_for_project(path)
        with Project.open(path, question=question) as project:
            frame = project.graders.auroc(
                truth, positive, scores=scores, by=by, threshold=threshold, against=against, output=target
            )
            frame.attrs["remarks"] += filter(None, [FileState.of(project).upgrade_notice])
        return frame
    if question and not isinstance(kind_named(question.partition(":")[0].strip()), Tags):
        raise GrayzoneError(
            f"--question needs a project, and {path} is not one. For a file, it can only be “tags”."
        )
    table = file_source(path, truth, positive, of_tags=bool(question), pointer=pointer)
    if target and is_same_file(target, path):
        raise GrayzoneError(f"{target} is the input file. Choose another name.")
    return with_chart(
        auroc_frame(table, truth, positive, scores, by, threshold, against, target), auroc_chart
    )
