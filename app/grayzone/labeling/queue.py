"""Which rows to label next."""

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.labeling.evidence import Evidence
from grayzone.labeling.model import Prediction


def suggest(
    evidence: Evidence,
    prediction: Prediction,
    labels: Ints,
    count: int,
    exclude: Bools | None = None,
    seed: int = 0,
) -> list[int]:
    """Distinct rows that are neither labeled nor excluded, most useful first."""
    labeled = labels >= 0
    rows = np.flatnonzero(~labeled if exclude is None else ~labeled & ~exclude)
    noise = np.random.default_rng([seed, int(labeled.sum())]).random(len(rows))
    rows = rows[np.argsort(-(prediction.uncertainty[rows] + noise * 20 / (10 + labeled.sum())))]
    points = evidence.point_of_row[rows]
    fresh = np.zeros(len(rows), dtype=bool)
    fresh[np.unique(points, return_index=True)[1]] = True
    fresh &= ~np.isin(points, evidence.point_of_row[labeled])
    return [int(row) for row in np.concatenate([rows[fresh], rows[~fresh]])[: max(count, 0)]]
