"""Drawing plots to files, without Qt."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.strings import spelled_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".svg", ".png", ".pdf")

# Control characters but the line break, and the other code points that XML forbids.
_UNDRAWABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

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
        _spell_out_texts(figure)
        with atomic_path(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=200)


def _spell_out_texts(figure: "Figure") -> None:
    """Write undrawable characters as escapes in every text: no font has them, and they break an SVG."""
    from matplotlib.text import Text

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # Tick labels are made again at each drawing, so they must be changed on their axis.
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if any(map(_UNDRAWABLE.search, labels)):
            axis.set_ticks(axis.get_ticklocs(), [spelled_out(label, _UNDRAWABLE) for label in labels])
    for text in figure.findobj(Text):
        text.set_text(spelled_out(text.get_text(), _UNDRAWABLE))
