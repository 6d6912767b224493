"""What a worker process does for the themes, since it would hold up the window. It loads no Qt."""

from typing import Any

import grayzone
from grayzone.progress import Progress
from grayzone.project.themes import ThemeCalls


def group(
    progress: Progress,
    path: str,
    question: str,
    of: str,
    count: int | None = None,
    split: tuple[dict[str, Any], str] | None = None,
) -> dict[str, Any] | None:
    """Return the board of `of`, or the given board with a theme `split`, or None if the notes changed."""
    with grayzone.Project.open(path, question=question) as project:
        calls = ThemeCalls.of(project)
        notes = calls.ungrouped(of)
        if split is None:
            return calls.grouped(notes, count, progress).to_json()
        board = notes.with_json(split[0])
        return None if board is None else calls.split(board, split[1], progress).to_json()


def propose(progress: Progress, **arguments: Any) -> object:
    return ThemeCalls.propose_names(**arguments)
