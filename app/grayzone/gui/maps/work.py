"""What the map's worker process runs. Kept apart from the window's side, so that it loads no Qt."""

from grayzone.maps import topic_sources
from grayzone.progress import Progress
from grayzone.project.project import Project


def compute_map(progress: Progress, path: str, view: str, source: dict[str, str], download: bool) -> None:
    """`source` has the fields of a `TopicSource`."""
    with Project.open(path) as project:
        chosen = topic_sources.TopicSource(**source)
        topic_sources.compute_map(project._bench, view, chosen, progress, download=download)
