"""The rows that are most like the one being read."""

from typing import TypeAlias

import numpy as np

from grayzone.arrays import Bools, Floats, Ints

_NEAREST = 6

# Rows with their cosine to another: one row for each distinct text, nearest first.
Neighbors: TypeAlias = list[tuple[int, float]]


def nearest_by(cosines: Floats, point_of_row: Ints, row: int, labeled: Bools) -> tuple[Neighbors, Neighbors]:
    """Return the rows most like `row`: of all other texts, and of the other rows that are `labeled`.

    `cosines` has each point's, and NaN for one that is to be left out.
    """
    is_known = ~np.isnan(cosines)[point_of_row]
    others = np.flatnonzero(is_known & (point_of_row != point_of_row[row]))
    given = np.flatnonzero(is_known & labeled)
    return _closest(others, point_of_row, cosines), _closest(given[given != row], point_of_row, cosines)


def _closest(rows: Ints, point_of_row: Ints, similarities: Floats) -> Neighbors:
    first_row = np.full(len(similarities), -1)
    first_row[point_of_row[rows[::-1]]] = rows[::-1]
    points = np.flatnonzero(first_row >= 0)
    if len(points) > _NEAREST:
        points = points[np.argpartition(-similarities[points], _NEAREST)[:_NEAREST]]
    return [(int(first_row[at]), float(similarities[at])) for at in points[np.argsort(-similarities[points])]]
