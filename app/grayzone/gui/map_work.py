"""What the map's worker process runs. Kept apart from the window's side, so that it loads no Qt."""

from grayzone.progress import Progress
from grayzone.project import Project


def compute_map(progress: Progress, path: str, view: str, model: str | None, download: bool) -> None:
    with Project.open(path) as project:
        project._bench.atlas.compute(view, progress, model=model, download=download)
