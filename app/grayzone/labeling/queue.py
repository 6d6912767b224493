"""Which rows to label next."""

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.fitting import Fitted
from grayzone.labeling.varied_batch import pick_batch


def suggest(
    evidence: Evidence,
    prediction: Fitted,
    labels: Ints,
    count: int,
    exclude: Bools | None = None,
    seed: int = 0,
) -> list[int]:
    """Return distinct rows that are neither labeled nor excluded, most useful first."""
    labeled = labels >= 0
    rows = np.flatnonzero(~labeled if exclude is None else ~labeled & ~exclude)
    if count <= 0 or len(rows) == 0:
        return []
    rng = np.random.default_rng([seed, int(labeled.sum())])
    rows = rng.permutation(rows)
    points = evidence.point_of_row[rows]
    # One row speaks for each text, and its twins wait until no unread text is left.
    spokesman = np.full(len(evidence.behavior), -1)
    spokesman[points] = rows
    spokesman[evidence.point_of_row[labeled]] = -1
    is_fresh = spokesman[points] == rows
    picks = pick_batch(evidence, prediction, labels, rows[is_fresh], count, rng) if is_fresh.any() else []
    if len(picks) < count:
        rest = rows[np.lexsort((-prediction.uncertainty[rows], ~is_fresh))]
        picks += rest[~np.isin(rest, picks)][: count - len(picks)].tolist()
    return picks
