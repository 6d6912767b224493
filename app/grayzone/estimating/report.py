"""The report as one HTML page, with no script and nothing to fetch."""

from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.estimating.summary import Summary
from grayzone.maps.maps import Map
from grayzone.store.responses import Responses

_MOST_POINTS = 5000
_HOVER_CHARACTERS = 240
_MAP_SIZE = np.array([900, 520])
_MAP_MARGIN = 30


def write_report(
    path: Path, project_name: str, responses: Responses, shown: Map, summary: Summary, *, with_text: bool
) -> None:
    """Without `with_text`, the page quotes no response, neither on hover nor in a region's name."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise GrayzoneError(f"Cannot write {path}: the name of a report must end in .html.")
    loader = jinja2.FunctionLoader(lambda name: files("grayzone.resources").joinpath(name).read_text("utf-8"))
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    classes = summary.estimator.row_labels.answers.classes
    page = templates.get_template("report.html").render(
        project=project_name,
        version=version("grayzone"),
        summary=summary,
        basis=summary.basis,
        classes=classes,
        with_text=with_text,
        table=summary.rate_table(),
        map=_map(responses, shown, summary, with_text),
    )
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _map(responses: Responses, shown: Map, summary: Summary, with_text: bool) -> dict[str, Any]:
    row_labels = summary.estimator.row_labels
    low, span = shown.xy.min(axis=0), np.ptp(shown.xy, axis=0).clip(1e-6)

    def place(xy: Any) -> dict[str, float]:
        x, y = (_MAP_MARGIN + (xy - low) / span * (_MAP_SIZE - 2 * _MAP_MARGIN)).tolist()
        return {"x": round(x, 1), "y": round(float(_MAP_SIZE[1]) - y, 1)}

    rows = np.random.default_rng(0).permutation(np.flatnonzero(summary.estimator.subset.mask))[:_MOST_POINTS]
    rows = rows[np.argsort(row_labels.answers.read[rows], kind="stable")]
    read, texts, point_of_row = row_labels.answers.read, responses.texts, responses.point_of_row
    points = [
        place(shown.xy[point_of_row[row]])
        | {
            "label": int(row_labels.labels[row]),
            "read": bool(read[row]),
            "text": texts[point_of_row[row]][:_HOVER_CHARACTERS] if with_text else "",
        }
        for row in rows.tolist()
    ]
    names: list[dict[str, Any]] = []
    for region in shown.named_regions if with_text else []:
        at = place(np.array([region.x, region.y]))
        if all(abs(at["x"] - other["x"]) > 170 or abs(at["y"] - other["y"]) > 36 for other in names):
            names.append({**at, "name": region.name})
    return {"points": points, "names": names, "provisional": shown.provisional, "size": _MAP_SIZE.tolist()}
