"""What graders and the reference say of a scale or a pair, as numbers on the question's own axis."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grayzone.arrays import Bools, Floats, fixed_sample
from grayzone.labeling.model.comparison import SHARES, compare
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.linear import Linear
from grayzone.labeling.model.regression import Regression
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.signals import FEWEST_TO_SMOOTH, MOST_TO_SMOOTH, coverage_of, sureness_of
from grayzone.labeling.model.views import View
from grayzone.store import kinds
from grayzone.store.kinds import Pair, QuestionKind
from grayzone.store.opinions import Opinion

_ORDER = re.compile(r"_(ab|ba)$", re.I)


@dataclass(frozen=True, eq=False)
class Rating:
    """One grader, in both orders if it was asked in both, or the reference."""

    readings: Floats
    """(n_rows, a few), less `center`, and NaN where the row has none."""
    center: float
    is_answer: bool
    """Whether the first reading is an answer to the question. Otherwise, only labels can tell its meaning."""
    ties: Floats
    """(n_rows, 2): how far it calls a pair a tie, and how far it names no winner."""
    smoothed: Floats
    """(n_rows,): what the text, and its answers on other rows, lead one to expect of the first reading."""
    smoother: Linear | None = None

    @property
    def filled(self) -> Floats:
        """The readings, with the smoothed ones in the gaps."""
        return np.where(np.isnan(self.readings), self.smoothed[:, None], self.readings).astype(np.float32)


def axis_of(kind: QuestionKind) -> Floats:
    """Return the classes' values, stretched to run between -1 and 1."""
    values = _values(kind)
    return np.asarray(2 * (values - values.min()) / np.ptp(values) - 1)


def read_grader(kind: QuestionKind, opinion: Opinion) -> tuple[Scale, Floats] | None:
    """Learn how to read a grader, and return its readings. One that says nothing has none."""
    if isinstance(kind, Pair) and (opinion.classes(kind.names) >= 0).any():
        scale = Scale("verdicts", opinion.column, [0, 0, 0], kind.names)
        readings: Floats = scale.read(opinion) * sureness_of(opinion)[:, None]
        return replace(scale, coverage=coverage_of(readings)), readings
    if not isinstance(kind, Pair) and 2 * np.isfinite(opinion.numbers).sum() > opinion.present.sum():
        opinion = Opinion.of_scores(opinion.name, opinion.column, opinion.numbers)
    learned = Scale.of_grader(opinion) if opinion.words else _scale_of_numbers(kind, opinion)
    if learned is None:
        return None
    readings = learned.read(opinion)
    return replace(learned, coverage=coverage_of(readings)), readings


def read_reference(column: str, texts: Sequence[Sequence[str]], cells: Sequence[str]) -> tuple[Scale, Floats]:
    """Return how much more each pair's A has in common with the reference than its B."""
    a, b = (compare(side, cells) for side in texts)
    return Scale("reference", column, [0] * SHARES, readings=[[1] * SHARES], coverage=coverage_of(a)), a - b


def _scale_of_numbers(kind: QuestionKind, opinion: Opinion) -> Scale | None:
    if not len(scores := opinion.scores[np.isfinite(opinion.scores)]):
        return None
    low, high = map(float, np.quantile(scores, [0.01, 0.99], method="nearest"))
    if isinstance(kind, Pair):
        # A margin, a probability, or AlpacaEval's preference from 1 to 2.
        middle = 0 if low < 0 else 0.5 if high <= 1 else 1.5 if low >= 1 and high <= 2 else (low + high) / 2
        reach = max(high - middle, middle - low)
        low, high = middle - reach, middle + reach
    elif isinstance(kind, kinds.Scale) and kind.holds(scores):
        low, high = _ends(kind)
    if low == high:
        return None
    center = 0 if isinstance(kind, Pair) else float(np.interp(scores, [low, high], [-1, 1]).mean())
    return Scale("numbers", opinion.column, [center], knots=[low, high], readings=[[-1, 1]])


def _ends(kind: QuestionKind) -> list[float]:
    return [float(_values(kind)[0]), float(_values(kind)[-1])]


def _values(kind: QuestionKind) -> Floats:
    assert kind.values is not None
    return kind.values


def ratings_of(kind: QuestionKind, read: Sequence[tuple[Scale, Floats]]) -> list[Rating]:
    """Return a rating for each column, not smoothed yet. A judge's two orders are averaged into one."""
    is_pair = isinstance(kind, Pair)
    judges: dict[str | int, list[tuple[Scale, Floats]]] = defaultdict(list)
    for at, (scale, readings) in enumerate(read):
        has_order = is_pair and scale.words == kind.names and _ORDER.search(scale.column)
        judges[_ORDER.sub("", scale.column) if has_order else at].append((scale, readings))
    ratings = []
    for orders in judges.values():
        scale, stacked = orders[0][0], np.array([readings for _, readings in orders], dtype=np.float64)
        counts = np.count_nonzero(~np.isnan(stacked), axis=0)
        mean = np.nansum(stacked, axis=0) / np.where(counts, counts, np.nan) - scale.center
        ties, names_sides = np.zeros((len(mean), 2)), is_pair and scale.words == kind.names
        if names_sides:
            lead = mean[:, 0] - mean[:, 2]
            ties, mean = np.nan_to_num(np.column_stack([mean[:, 1], 1 - abs(lead)])), lead[:, None]
        is_answer = names_sides if is_pair else scale.knots == _ends(kind)
        ratings.append(Rating(mean, scale.center[0] * is_answer, is_answer, ties, np.zeros(len(mean))))
    return ratings


def unrated(ratings: Sequence[Rating]) -> Bools:
    """Return which rows have no reading at all, as (n_rows, 1)."""
    return np.asarray(np.all([np.isnan(rating.readings[:, :1]) for rating in ratings], axis=0))


def smoothed(rating: Rating, views: Sequence[View], intercept: float) -> Rating:
    """Fit the linear model to a sample of a grader's answers, with each row's own left out."""
    graded = np.flatnonzero(~np.isnan(rating.readings[:, 0]))
    if len(graded) < FEWEST_TO_SMOOTH or rating.readings.shape[1] > 1:
        return rating
    rows = graded[fixed_sample(len(graded), MOST_TO_SMOOTH)]
    zeros, known = np.zeros(len(rows), dtype=int), np.ones(len(rows), dtype=bool)
    examples = TrainingSet(rows, rows, zeros, np.ones(len(rows)), zeros[:1], rating.readings[rows, 0])
    regression = Regression(views, examples, intercept)
    smoother = regression.solve(weighting := regression.weigh(known), known)
    expected = smoother.scores(views)[:, 0]
    expected[rows[regression.sample]] = regression.left_out(weighting, known)
    return replace(rating, smoothed=expected, smoother=smoother)
