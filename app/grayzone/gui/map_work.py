"""What the map's worker process runs. Kept apart from the window's side, so that it loads no Qt."""

from grayzone.progress import Progress
from grayzone.project import Project


def compute_map(
    progress: Progress,
    path: str,
    view: str,
    model: str | None,
    download: bool,
    source: dict[str, str] | None = None,
) -> None:
    """`source` names a column of `vectors`, or a server's `url`, `model` and `key`, in place of `model`."""
    from grayzone.analysis.topic_sources import embed_from_column, embed_hosted

    with Project.open(path) as project:
        bench = project._bench
        if source and "vectors" in source:
            embed_from_column(bench, source["vectors"], progress)
        elif source:
            embed_hosted(bench, source["url"], source["model"], progress, source["key"])
        bench.atlas.compute(view, progress, model=None if source else model, download=download)
