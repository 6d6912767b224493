"""Picks a varied batch: doubtful rows that stand for many others, and rows from unvisited regions."""

from collections.abc import Iterator, Sequence

import numpy as np

from grayzone.arrays import Floats, Ints, fixed_sample, unit_rows
from grayzone.labeling.model.blend import as_shares
from grayzone.labeling.model.crowds import FEWEST_IN_CROWD, LEAST_APART, is_crowding
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.fitting import Fitted
from grayzone.labeling.model.prediction import Prediction
from grayzone.labeling.model.tag_prediction import TagPrediction
from grayzone.labeling.model.value_prediction import ValuePrediction
from grayzone.maps.graph import nearest_among

# Rows are compared only within pools of a fixed size, which keeps the cost linear in the project.
_DOUBTFUL_POOL = 200
_SAMPLED_POOL = 600
_MOST_LABELED_COMPARED = 1000

_OPENING_LABELS = 10
_EXPLORE_EVERY = 5
_SHARPNESS = 4
_DOUBT_POWER = 4
_LEAST_DOUBT = 0.01
_HEAD_START = 60
_MOST_LABELED_TEXTS = 5000
# A crowd goes first if it has this many times the rows that the usual label stands for.
_CROWD_IN_LABELS = 2


def pick_batch(
    evidence: Evidence,
    prediction: Fitted,
    labels: Ints,
    candidates: Ints,
    count: int,
    rng: np.random.Generator,
) -> list[int]:
    """Pick up to `count` of the candidates, which are unlabeled rows of distinct points, in random order."""
    labeled = np.flatnonzero(labels >= 0)
    twins = np.bincount(evidence.point_of_row)[evidence.point_of_row[candidates]]
    parts = _parts(prediction, labels[labeled])
    doubts = [_doubt(part.for_queue(slice(None)), given).take(candidates) for part, given in parts]
    doubts = doubts or [np.ones(len(twins))]
    doubtful = _most_doubtful(doubts, twins)
    priorities = twins / rng.exponential(size=len(twins))
    sampled = _largest(priorities, _SAMPLED_POOL)
    # One over the chance of being sampled, which is how many like it a sampled text stands for.
    stands_for = np.zeros(len(twins))
    stands_for[sampled] = 1
    if len(sampled) < len(twins):
        stands_for[sampled] = -1 / np.expm1(-twins[sampled] / priorities[sampled].min())
    pool = np.union1d(doubtful, sampled)
    rows, twins = candidates[pool], twins[pool].astype(np.float32)
    doubt = np.array([own[pool] for own in doubts], dtype=np.float32)
    is_doubtful, is_sampled = np.isin(pool, doubtful), np.isin(pool, sampled)

    # A grader's confident mistakes are never close calls, so exploring also tests it where it overrules.
    is_overruled = [_likeliest(part.for_queue(rows)) != _likeliest(part.by_text[rows]) for part, _ in parts]
    suspicion = np.maximum(doubt, is_overruled or 0).mean(axis=0) + _LEAST_DOUBT

    places = _places(evidence, prediction, rows)
    visited = _places(evidence, prediction, rng.permutation(labeled)[:_MOST_LABELED_COMPARED])
    alike = _sharpen(places @ places.T)
    np.fill_diagonal(alike, 1)
    covered = _sharpen((places @ visited.T).max(axis=1, initial=0))
    payoffs = is_doubtful * doubt**_DOUBT_POWER * ((doubt * twins * is_doubtful) @ alike)
    # Tags count alike, or one that is in doubt everywhere would take all picks.
    payoffs /= payoffs.max(axis=1, keepdims=True).clip(1e-12)

    def coverage_gain() -> Floats:
        """Return how much nearer to a label each pick would bring the project's rows."""
        return np.asarray((alike - covered).clip(0) @ (twins * is_sampled))

    # The model's doubts are worth no more picks than it has had labels to form them.
    is_fitted = any(len(np.unique(given)) > 1 for _, given in parts)
    trusted_turns = max(len(labeled), _OPENING_LABELS) * is_fitted
    crowds = _new_crowds(evidence, labeled, rows, twins, stands_for[pool]) if trusted_turns else iter(())
    picks: list[int] = []
    for turn in range(min(count, len(pool))):
        number = len(labeled) + turn
        if (crowd := next(crowds, None)) is not None:
            # However sure the model is: nothing like these rows has ever put it to the test.
            gain = (np.arange(len(pool)) == crowd).astype(np.float32)
        elif turn >= trusted_turns:
            gain = coverage_gain()
        elif number < _OPENING_LABELS or number % _EXPLORE_EVERY == 0:
            gain = coverage_gain() * suspicion
        else:
            gain = payoffs.sum(axis=0)
        gain[picks] = -1
        pick = int(gain.argmax())
        picks.append(pick)
        np.maximum(covered, alike[pick], out=covered)
        payoffs *= 1 - alike[pick]
    return [int(row) for row in rows[picks]]


def _parts(prediction: Fitted, given: Ints) -> list[tuple[Prediction | ValuePrediction, Ints]]:
    """Return each prediction whose doubts count, with its labels. Exploring serves the tags without a fit."""
    if isinstance(prediction, TagPrediction):
        return [(part, part.examples.classes) for part in prediction.parts if part.ensemble]
    return [(prediction, given)]


def _most_doubtful(doubts: Sequence[Floats], twins: Ints) -> Ints:
    """Return the candidates that are most in doubt for each part, and for all parts together."""
    each = [_largest(own * twins, _DOUBTFUL_POOL // len(doubts) or 1) for own in doubts]
    if len(doubts) > 1:
        each.append(_largest(np.asarray(sum(own * own for own in doubts) * twins, float), _DOUBTFUL_POOL))
    return np.concatenate(each)


def _new_crowds(
    evidence: Evidence, labeled: Ints, rows: Ints, twins: Floats, stands_for: Floats
) -> Iterator[int]:
    """Return a place in `rows` for each large group that is unlike anything labeled, largest first."""
    if len(labeled) < _OPENING_LABELS:
        return
    known = np.unique(evidence.point_of_row[labeled])
    known = known[fixed_sample(len(known), _MOST_LABELED_TEXTS)]
    vectors = evidence.behavior[evidence.point_of_row[rows]]
    apart = nearest_among(vectors, evidence.behavior[known], 1)[1][:, 0]
    least = max(FEWEST_IN_CROWD, _CROWD_IN_LABELS * len(evidence.point_of_row) / len(known))
    masses = twins * stands_for
    while True:
        crowding = is_crowding(vectors, apart, vectors) * masses
        # A row's own twins take the place of the heaviest text, which may have been sampled by luck.
        sizes = crowding.sum(axis=1) - crowding.max(axis=1) + twins * (apart >= LEAST_APART)
        if sizes[pick := int(sizes.argmax())] < least:
            return
        yield pick
        apart = np.minimum(apart, 1 - vectors @ vectors[pick])
        apart[pick] = 0


def _doubt(probabilities: Floats, given: Ints) -> Floats:
    """Return how close the two likeliest classes are, once those with few labels have had a head start.

    A class with a label or two wins nowhere yet, so without that its other members would never come up.
    """
    counts = np.bincount(given, minlength=probabilities.shape[1])
    if np.count_nonzero(counts) < 2:
        return np.ones(len(probabilities))
    head_starts = 1 + _HEAD_START / np.maximum(counts, 1) ** 2
    if len(counts) == 2:
        # The same, several times as fast, for each of many tags.
        first, second = probabilities.T.astype(np.float32)
        ahead, behind = first * float(head_starts[0]), second * float(head_starts[1])
        lead, favored_lead = first - second, (ahead - behind) / (ahead + behind + 1e-30)
        return np.asarray(1 - np.minimum(abs(lead), abs(favored_lead)) * (lead * favored_lead > 0))
    favored = as_shares(probabilities * head_starts)
    doubts = [np.partition(shares, -2, axis=1)[:, -2:] @ [1, -1] + 1 for shares in (probabilities, favored)]
    return np.where(favored.argmax(axis=1) == probabilities.argmax(axis=1), np.maximum(*doubts), 1)


def _largest(values: Floats, count: int) -> Ints:
    return np.argpartition(-values, min(count, len(values)) - 1)[:count]


def _sharpen(cosines: Floats) -> Floats:
    """Make all but high similarities small. Only a close neighbor can stand in for a row."""
    return np.asarray(cosines.clip(0, 1) ** _SHARPNESS)


def _places(evidence: Evidence, prediction: Fitted, rows: Ints) -> Floats:
    """Return unit vectors for rows, in a space that stresses the views which the labels have borne out."""
    weights = prediction.view_weights
    weights["behavior"] += weights["manner"] + weights["phrases"]
    explored = {name: view for name, view in evidence.views.items() if view.is_explored}
    return unit_rows(np.hstack([weights[name] ** 0.5 * view.sketch(rows) for name, view in explored.items()]))


def _likeliest(probabilities: Floats) -> Ints:
    """Return each row's likeliest class, or -1 where there are no classes yet."""
    return np.asarray(np.pad(probabilities, ((0, 0), (1, 0))).argmax(axis=1) - 1)
