"""From answers to a prediction for every row, where the classes have values: a scale's steps, or a pair's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.linear import Linear
from grayzone.labeling.model.links import Link, link_of
from grayzone.labeling.model.ratings import Rating, axis_of, ratings_of, smoothed, unrated
from grayzone.labeling.model.regression import Regression
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.threads import one_thread
from grayzone.labeling.model.views import View
from grayzone.labeling.model.weighting import INTERCEPT, Weighting
from grayzone.store.kinds import Pair, QuestionKind

_FOLDS = 5
_MOST_BULK = 300
# How far a row follows its graders' answers until labels say otherwise, and the prior weights of the rest.
_FOLLOWED = 0.5
_GRADER_WEIGHT, _SMOOTHED_WEIGHT, _TIE_WEIGHT = 1.0, 1.0, 0.3
# Small enough that the text only breaks ties between graders.
_TIE_BREAK = 0.05
# What an answer is worth in logits before there are labels: a side is then 85% sure, and a middle step 62%.
_VERDICT = 1.2


class Output(NamedTuple):
    """A number to predict for each row: what is expected before any label, and what may explain the rest."""

    expected: Floats
    views: dict[str, View]
    intercept: float


def with_ratings(evidence: Evidence, kind: QuestionKind, read: Sequence[tuple[Scale, Floats]]) -> Evidence:
    _, views, intercept = outputs_of(evidence.views, evidence.differences, [])[0]
    ratings = [smoothed(rating, list(views.values()), intercept) for rating in ratings_of(kind, read)]
    return replace(evidence, ratings=ratings)


def outputs_of(
    plain: dict[str, View], differences: dict[str, View], ratings: Sequence[Rating]
) -> list[Output]:
    """Return the value. For pairs it has no intercept, since no side is favored, and ties come second."""
    views, tie_views = dict(differences or plain), dict(plain)
    rows = np.arange(len(plain["behavior"].item_of_row))
    expected = np.zeros(len(rows))
    answering = sum(rating.is_answer for rating in ratings)
    for at, rating in enumerate(ratings):
        views[f"grader {at}"] = View(rating.filled, rows, _GRADER_WEIGHT)
        if rating.smoother is not None:
            column = rating.smoothed[:, None].astype(np.float32)
            views[f"smoothed grader {at}"] = View(column, rows, _SMOOTHED_WEIGHT)
        if rating.is_answer:
            expected += (rating.center + _FOLLOWED * rating.filled[:, 0]) / answering
            tie_views[f"grader {at}"] = View(rating.ties.astype(np.float32), rows, _TIE_WEIGHT)
    if differences:
        return [Output(expected, views, 0), Output(np.zeros(len(rows)), tie_views, INTERCEPT)]
    return [Output(expected, views, INTERCEPT)]


class ValueModel(NamedTuple):
    """What the labels have taught, apart from the rows that they were given to."""

    linears: list[Linear]
    link: Link

    def probabilities(self, outputs: Sequence[Output]) -> Floats:
        pairs = zip(outputs, self.linears, strict=True)
        scores = [own.expected + linear.scores(list(own.views.values()))[:, 0] for own, linear in pairs]
        return self.link.probabilities(np.column_stack(scores))


class ValueFit:
    """A regression for each output, and the link from their scores to the classes."""

    def __init__(self, evidence: Evidence, kind: QuestionKind, shares: Floats, bulk: Bools | None) -> None:
        self._kind, axis = kind, axis_of(kind)
        self._outputs = outputs_of(evidence.views, evidence.differences, evidence.ratings)
        # A lasso of pairs weighs the same whichever sides they are on.
        classes = shares[:, 1] > 0 if isinstance(kind, Pair) else shares.argmax(axis=1)
        given = TrainingSet.from_labels(
            np.where(shares.any(axis=1), classes, -1), evidence.point_of_row, bulk
        )
        examples = given.thinned(_MOST_BULK)
        self._rows, self._shares, self._weights = examples.rows, shares[examples.rows], examples.weights
        self._regressions = [
            Regression(
                list(output.views.values()),
                replace(examples, values=values - output.expected[examples.rows]),
                output.intercept,
            )
            for output, values in zip(self._outputs, (self._shares @ axis, self._shares[:, 1]), strict=False)
        ]
        known = np.ones(len(examples), dtype=bool)
        self.weightings, link = self._tune(known)
        self.model = self._solve(self.weightings, link, known)
        self.probabilities = self.model.probabilities(self._outputs)

    def held_out(self) -> Floats:
        """Return the probabilities with no row's own label counted, not even in the weights or the link.

        Those are tuned without the row's fold. All other labels then predict it, unless they are very many.
        """
        held_out, everything = self.probabilities.copy(), np.ones(len(self._rows), dtype=bool)
        folds = np.random.default_rng(0).permutation(len(self._rows)) % _FOLDS
        for fold in np.unique(folds):
            weightings, link = self._tune(known := folds != fold)
            if self._regressions[0].is_exact:
                shares = link.probabilities(self._left_out(weightings, everything)[~known])
            else:
                shares = self._solve(weightings, link, known).probabilities(self._outputs)[self._rows[~known]]
            held_out[self._rows[~known]] = shares
        return held_out

    def _tune(self, known: Bools) -> tuple[list[Weighting], Link]:
        weightings, used = [each.weigh(known) for each in self._regressions], self._sampled(known)
        scores = self._left_out(weightings, known)
        return weightings, link_of(self._kind).fitted(scores, self._shares[used], self._weights[used])

    def _sampled(self, known: Bools) -> Ints:
        sample = self._regressions[0].sample
        return sample[known[sample]]

    def _left_out(self, weightings: list[Weighting], known: Bools) -> Floats:
        rows, parts = self._rows[self._sampled(known)], (self._outputs, self._regressions, weightings)
        return np.column_stack(
            [o.expected[rows] + r.left_out(w, known) for o, r, w in zip(*parts, strict=True)]
        )

    def _solve(self, weightings: list[Weighting], link: Link, known: Bools) -> ValueModel:
        pairs = zip(self._regressions, weightings, strict=True)
        return ValueModel([regression.solve(weighting, known) for regression, weighting in pairs], link)


@dataclass(frozen=True, eq=False)
class ValuePrediction(BarePrediction):
    """The model's opinion of every row, labeled ones included. `fit` is None until there is a label."""

    evidence: Evidence
    fit: ValueFit | None = None
    plain: "ValuePrediction | None" = None
    """The prediction without graders and reference, if rows that have neither go by it."""

    @classmethod
    @one_thread()
    def of(cls, evidence: Evidence, kind: QuestionKind, shares: Floats, bulk: Bools | None = None) -> Self:
        """Predict every row. `shares` is (n_rows, n_classes), and all zero where there is no label."""
        if not shares.any():
            return cls(_by_graders(evidence.ratings, kind, len(shares)), evidence, kind=kind)
        fit = ValueFit(evidence, kind, shares, bulk)
        return cls(fit.probabilities, evidence, fit, kind=kind)

    @cached_property
    def held_out(self) -> Floats:
        shares = self.fit.held_out() if self.fit else self.probabilities
        return np.where(unrated(self.evidence.ratings), self.plain.held_out, shares) if self.plain else shares

    def beside(self, plain: "ValuePrediction") -> Self:
        """Return a copy in which rows without any grader's opinion or reference go by `plain`."""
        shares = np.where(unrated(self.evidence.ratings), plain.probabilities, self.probabilities)
        return replace(self, probabilities=shares, plain=plain)

    @property
    def aided(self) -> bool:
        return bool(self.evidence.ratings)

    def unaided(self) -> "ValuePrediction":
        return self.plain or self

    @property
    def class_ids(self) -> Ints:
        return np.arange(self.probabilities.shape[1])

    def opinions(self) -> dict[str, Floats]:
        """Return its members' own probabilities, of which it has none."""
        return {}

    @property
    def by_text(self) -> Floats:
        """Graders are views like any other here, so the queue sees no rows where they overrule the text."""
        return self.probabilities

    def for_queue(self, rows: Ints | slice) -> Floats:
        return self.probabilities[rows]

    @property
    def view_weights(self) -> dict[str, float]:
        """Return how much each view of the evidence counts."""
        weights = {name: view.prior_weight for name, view in self.evidence.views.items()}
        if self.fit:
            views = self.evidence.differences or self.evidence.views
            weights |= zip(views, self.fit.weightings[0].views.tolist(), strict=False)
        return {"manner": 0, "phrases": 0} | weights


def _by_graders(ratings: Sequence[Rating], kind: QuestionKind, count: int) -> Floats:
    """Return the probabilities that graders' answers alone give, and all zero where nothing is known."""
    answering, axis = [rating for rating in ratings if rating.is_answer], axis_of(kind)
    if not answering:
        return np.zeros((count, len(axis)))
    said = np.array([rating.center + rating.readings[:, 0] for rating in answering])
    expected = np.mean([rating.center + rating.smoothed for rating in answering], axis=0)
    voices = np.count_nonzero(~np.isnan(said), axis=0)
    say = np.where(voices, _TIE_BREAK / len(axis), 1)
    values = (1 - say) * np.nansum(said, axis=0) / voices.clip(1) + say * expected
    logits = -_VERDICT * ((axis - values[:, None]) / (axis[1] - axis[0])) ** 2
    if isinstance(kind, Pair):
        # Graders that contradict each other, or say nothing, have not called it a tie.
        called = np.sum([rating.ties[:, 0] for rating in answering], axis=0) / voices.clip(1)
        logits = _VERDICT * np.column_stack([abs(values), 2 * called - 1, -abs(values)])
    shares = softmax(logits, axis=1)
    if isinstance(kind, Pair):
        shares = np.where(values[:, None] < 0, shares[:, ::-1], shares)
    is_known = (voices > 0) | any(rating.smoother is not None for rating in answering)
    return np.asarray(shares * is_known[:, None])
