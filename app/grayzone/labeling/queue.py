"""Which rows to label next, and which labels to look at again."""

import numpy as np
from sklearn.preprocessing import normalize

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.evidence import Evidence
from grayzone.labeling.model import Prediction

_POOL = 600
_MOST_LABELED_COMPARED = 1000
_OPENING_LABELS = 15
_EXPLORE_EVERY = 8
_SHARPNESS = 3
_DOUBT_POWER = 3
_DENSITY_POWER = 0.5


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
    if count <= 0 or len(rows) == 0:
        return []
    rng = np.random.default_rng([seed, int(labeled.sum())])
    rows = rng.permutation(rows)
    rows = rows[np.argsort(-prediction.uncertainty[rows], kind="stable")]
    points = evidence.point_of_row[rows]
    is_fresh = np.zeros(len(rows), dtype=bool)
    is_fresh[np.unique(points, return_index=True)[1]] = True
    is_fresh &= ~np.isin(points, evidence.point_of_row[labeled])
    fresh = rows[is_fresh]
    picks = _pick_varied(evidence, prediction, labels, fresh, count, rng) if len(fresh) else []
    rest = np.concatenate([fresh[~np.isin(fresh, picks)], rows[~is_fresh]])
    return [*picks, *rest[: count - len(picks)].tolist()]


def doubted(prediction: Prediction, labels: Ints) -> list[int]:
    """Labeled rows, first those whose label the other labels make least likely."""
    rows = np.flatnonzero(labels >= 0)
    held_out = prediction.held_out[rows]
    support = held_out[np.arange(len(rows)), labels[rows]] - held_out.max(axis=1, initial=0)
    return [int(row) for row in rows[np.argsort(support, kind="stable")]]


def _pick_varied(
    evidence: Evidence,
    prediction: Prediction,
    labels: Ints,
    fresh: Ints,
    count: int,
    rng: np.random.Generator,
) -> list[int]:
    pool = np.concatenate([fresh[: _POOL // 2], rng.permutation(fresh[_POOL // 2 :])[: _POOL // 2]])
    labeled = np.flatnonzero(labels >= 0)
    places = _places(evidence, prediction, pool)
    known = _places(evidence, prediction, rng.permutation(labeled)[:_MOST_LABELED_COMPARED])
    alike = (places @ places.T).clip(0, 1) ** _SHARPNESS
    np.fill_diagonal(alike, 1)
    covered = (places @ known.T).max(axis=1, initial=0).clip(0, 1) ** _SHARPNESS
    twins = np.bincount(evidence.point_of_row)[evidence.point_of_row[pool]]
    stands_for = twins * np.where(np.arange(len(pool)) < _POOL // 2, 1, max(1, len(fresh) / (_POOL // 2) - 1))
    doubt = prediction.uncertainty[pool].copy()
    one_class = len(np.unique(labels[labeled])) < 2
    is_open = np.ones(len(pool), dtype=bool)
    picks: list[int] = []
    for turn in range(len(labeled), len(labeled) + min(count, len(pool))):
        if one_class or turn < _OPENING_LABELS or turn % _EXPLORE_EVERY == 0:
            gain = (alike - covered).clip(0) @ stands_for.astype(np.float32)
        else:
            gain = doubt**_DOUBT_POWER * ((alike @ (doubt * twins)) ** _DENSITY_POWER) * (1 - covered)
        pick = int(np.where(is_open, gain, -1).argmax())
        picks.append(int(pool[pick]))
        is_open[pick] = False
        covered = np.maximum(covered, alike[pick])
        doubt *= 1 - alike[pick]
    return picks


def _places(evidence: Evidence, prediction: Prediction, rows: Ints) -> Floats:
    weights = prediction.view_weights
    weights["behavior"] += weights["manner"] + weights["phrases"]
    sketches = [
        weights[name] ** 0.5 * view.sketch[view.item_of_row[rows]]
        for name, view in evidence.views.items()
        if view.sketch is not None
    ]
    places = np.hstack(sketches)
    return normalize(places) if len(rows) else places
