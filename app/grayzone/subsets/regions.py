"""A map's regions as a list: their rows, the typical ones first, and what sets each apart."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from grayzone.arrays import Floats, Ints
from grayzone.maps.half_vectors import Vectors
from grayzone.maps.maps import Map
from grayzone.subsets.contrast import Contrast, Contrasts

# A region's center and its outline are taken from at most about so many points.
_MOST_POINTS = 5000


@dataclass(frozen=True, eq=False)
class ListedRegion:
    """A region with its `rows`, the most typical first, and their `contrast` with their peers.

    `name` is "" if the map gives it none. `outline` is (n_corners, 2), in the map's coordinates.
    """

    name: str
    rows: Ints
    contrast: Contrast
    outline: Floats


def list_regions(
    shown: Map, vectors: Vectors, point_of_row: Ints, contrasts: Contrasts
) -> list[ListedRegion]:
    """Return the map's coarse regions, the largest first. A provisional or tiny map has none."""
    sizes = np.bincount(shown.region_of_point[point_of_row] + 1)[1:]
    regions = [region for region in np.argsort(-sizes, kind="stable").tolist() if sizes[region]]
    if not regions:
        return []
    members = [np.flatnonzero(shown.region_of_point == region) for region in regions]
    samples = [points[:: 1 + len(points) // _MOST_POINTS] for points in members]
    # The vectors say what is typical. The middle of a region on the map may be a gap between two clumps.
    likeness = vectors @ np.array([vectors[points].mean(axis=0) for points in samples]).T
    is_repeat = np.ones(len(point_of_row), dtype=bool)
    is_repeat[np.unique(point_of_row, return_index=True)[1]] = False
    region_of_row = shown.region_of_point[point_of_row]
    sides = [region_of_row == region for region in regions]
    listed = []
    for at, contrast in enumerate(contrasts.of_each(sides)):
        rows = np.flatnonzero(sides[at])
        rows = rows[np.lexsort((-likeness[point_of_row[rows], at], is_repeat[rows]))]
        name = shown.regions[regions[at]].name
        listed.append(ListedRegion(name, rows, contrast, _outline(shown.xy[samples[at]])))
    return listed


def _outline(xy: Floats) -> Floats:
    with suppress(QhullError):  # Points on one line have no hull.
        return np.asarray(xy[ConvexHull(xy).vertices])
    return xy[np.lexsort(xy.T)[[0, -1]]]
