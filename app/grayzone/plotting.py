"""Drawing plots to files, without Qt."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICTURE_SUFFIXES = (".svg", ".png", ".pdf")

_STYLE: dict[Any, Any] = {
    # Users' names for classes and graders are text, whatever dollar signs they hold.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "font.size": 9,
}


def check_picture_path(path: Path) -> Path:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise GrayzoneError(f"Cannot write {path}: a plot's name must end in {', '.join(PICTURE_SUFFIXES)}.")
    return path


@contextmanager
def plot_to(path: Path, width: float, height: float, panels: int = 1) -> "Iterator[list[Axes]]":
    """Yield axes side by side, and save them in the format of the path's suffix. Sizes are in inches."""
    import matplotlib
    from matplotlib.figure import Figure

    check_picture_path(path)
    with matplotlib.rc_context(_STYLE):
        figure = Figure((width, height), layout="constrained")
        yield list(figure.subplots(1, panels, squeeze=False)[0])
        with atomic_path(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=200)
