"""Trains the members on labels of two or more classes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Floats, Ints, fixed_sample
from grayzone.labeling.model import linear
from grayzone.labeling.model.base_rates import BaseRates
from grayzone.labeling.model.bayes import Bayes
from grayzone.labeling.model.blend import MemberScores, fit_blend
from grayzone.labeling.model.centering import leading_scores
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.groundwork import Groundwork
from grayzone.labeling.model.propagation import spread, spread_each
from grayzone.labeling.model.telling import Lessons, Telling
from grayzone.labeling.model.view_features import ViewFeatures, WeightedPhrases
from grayzone.labeling.model.views import View
from grayzone.labeling.model.weighting import Weighting
from grayzone.maps.parallel import in_parts
from grayzone.maps.passages import Passages
from grayzone.maps.phrase_table import PhraseTable

# Cubic steps see a sample of this size at most.
_MOST_TO_SOLVE_EXACTLY = 1200
# A lasso's labels are light and alike, so a sample of each class's stands in for them.
_MOST_BULK_FOR_LINEAR = 100
_MOST_BULK_FOR_BAYES = 3000
_MOST_FOR_LINEAR = 20_000
_FOLDS = 5
# So many rows are enough to tell how clear the usual one is.
_FEWEST_ROWS_COMPARED, _MOST_ROWS_COMPARED = 2000, 20_000
# Tags whose samples have more rows than this between them are compared apart.
_MOST_COMPARED_TOGETHER = 2000


class Members(NamedTuple):
    """What the members have learned, apart from the rows that they learned it from."""

    linear: linear.Linear
    bayes: Floats
    """(n_phrases, n_classes): the log probability of each phrase in each class."""
    class_masses: Floats
    telling: Telling | None = None


def scores_of(
    each: Sequence[Members],
    arrived: Sequence[Floats],
    phrases: PhraseTable,
    point_of_row: Ints,
    views: Sequence[View],
    passages: Passages | None,
) -> Iterator[MemberScores]:
    """Score each row by each of these fits, in the same passes over the rows.

    `arrived` is what propagation brings to each point, and `phrases` are the points'.
    """
    # The phrases' unit rows are what damps Naive Bayes for length.
    unit_rows, features, coefficients = WeightedPhrases(phrases), list[ViewFeatures](), list[Floats]()
    used = [[at for at, own in enumerate(x.linear.coefficients) if at == 0 or own.any()] for x in each]
    for members, places in zip(each, used, strict=True):
        features += [*(views[at].features for at in places), unit_rows]
        coefficients += [*(members.linear.coefficients[at] for at in places), members.bayes]
    found = iter(leading_scores(features, coefficients))
    for members, own, places in zip(each, arrived, used, strict=True):
        *by_view, bayes = islice(found, len(places) + 1)
        yield MemberScores(
            _by_row(own.T, point_of_row),
            _by_row(np.vstack([bayes, -bayes.sum(axis=0)]), point_of_row),
            members.linear.summed([views[at] for at in places], by_view),
            np.broadcast_to(members.class_masses, (len(point_of_row), len(members.class_masses))),
            members.telling.scores(passages) if members.telling and passages else None,
        )


def _by_row(by_point: Floats, point_of_row: Ints) -> Floats:
    """Return (n_rows, n_classes) from (n_classes, n_points)."""
    by_row = np.empty((len(by_point), len(point_of_row)), by_point.dtype)

    def take(part: slice) -> None:
        by_row[:, part] = by_point.take(point_of_row[part], axis=1)

    in_parts(take, len(point_of_row))
    return by_row.T


def ensembles_of(evidence: Evidence, sets: Sequence[TrainingSet]) -> list["Ensemble"]:
    """Train an ensemble on each set of labels. They share all the work that they can."""
    if not sets:
        return []
    views, graph = list(evidence.views.values()), evidence.graph
    samples = [_sample(each, _MOST_TO_SOLVE_EXACTLY) for each in sets]
    if len(np.unique(np.concatenate([each.rows for each in samples]))) > _MOST_COMPARED_TOGETHER:
        middle = len(sets) // 2
        return ensembles_of(evidence, sets[:middle]) + ensembles_of(evidence, sets[middle:])
    groundwork = Groundwork(evidence, samples)
    each = [Ensemble(evidence, *own, groundwork) for own in zip(sets, samples, strict=True)]
    arrived = spread_each(graph, sets, groundwork.steps)
    wider = [_sample(examples, _MOST_FOR_LINEAR) for examples in sets]
    if large := [at for at, sample in enumerate(samples) if len(sample) < len(wider[at])]:
        # With this many labels the views' weights matter little, so one comparison of the rows serves all.
        logs = np.log([[*each[at].weighting.views, each[at].weighting.noise] for at in large])
        usual, rows = np.exp(logs.mean(axis=0)), np.unique(np.concatenate([wider[at].rows for at in large]))
        solver = linear.Solver(views, Weighting(usual[:-1], float(usual[-1])), rows)
        for at in large:
            each[at].solver = solver
            each[at].members = each[at].members._replace(linear=solver.solve(wider[at]))
    members = [own.members for own in each]
    scores = scores_of(members, arrived, evidence.phrases, evidence.point_of_row, views, evidence.passages)
    for own, its_scores in zip(each, scores, strict=True):
        own.blend_in(its_scores, max(_FEWEST_ROWS_COMPARED, _MOST_ROWS_COMPARED // len(each)))
    return each


def _sample(examples: TrainingSet, size: int) -> TrainingSet:
    thinned = examples.thinned(_MOST_BULK_FOR_LINEAR)
    return thinned.take(thinned.sample(size))


class Ensemble:
    """The members' scores for every row, and the strengths that blend them. `ensembles_of` makes it."""

    def __init__(
        self, evidence: Evidence, examples: TrainingSet, sample: TrainingSet, groundwork: Groundwork
    ) -> None:
        """Train the members. Cubic steps see only the `sample` of the examples."""
        self._evidence, self._examples = evidence, examples
        self._views = list(evidence.views.values())
        self._is_exact = len(sample) == len(examples)
        self.weighting, self.steps = groundwork.weighting(sample), groundwork.steps
        solved, linear_held_out = groundwork.solve(sample, self.weighting)
        self.bayes = Bayes(evidence.phrases, sample)
        lessons = evidence.passages and Lessons(evidence.passages, sample)
        self._left_out = MemberScores(
            groundwork.spread_held_out(sample),
            self.bayes.held_out_scores(),
            linear_held_out,
            sample.masses.sum(axis=0) - sample.masses,
            lessons.held_out_scores() if lessons else None,
        )
        if not self._is_exact:
            self.bayes = self._bayes_at_scale(examples)
        self.solver: linear.Solver | None = None
        telling = lessons.fit() if lessons else None
        self.members = Members(solved, self.bayes.coefficients, examples.masses.sum(axis=0), telling)
        for_tuning = sample.for_tuning()
        self._tuned_on, self._tuning_scores = sample.take(for_tuning), self._left_out.take(for_tuning)

    def blend_in(self, scores: MemberScores, rows_compared: int) -> None:
        """Take the members' scores of all rows, and blend them."""
        self.scores, usual = scores, scores.take(fixed_sample(len(scores.linear), rows_compared))
        self.blend = fit_blend(usual, self._tuning_scores, self._tuned_on, self.weighting.support)
        shares = self.blend.probabilities(scores)
        self._base_rates = BaseRates.of(self._evidence, self._examples, shares)
        self.shifts = self._base_rates.shifts if self._base_rates else None
        self.probabilities = self._base_rates.probabilities if self._base_rates else shares

    def lessons(self) -> tuple[TrainingSet, Floats]:
        """Return the examples that tuned the blend, and its held-out probabilities for each."""
        return self._tuned_on, self.blend.probabilities(self._tuning_scores)

    def held_out(self) -> Floats:
        """Return the blend without each label, at the same view weights and strengths, as (n_examples,
        n_classes).
        """
        shares = self.blend.probabilities(self._left_out) if self._is_exact else self._held_out_by_folds()
        return self._base_rates.held_out(shares) if self._base_rates else shares

    def _held_out_by_folds(self) -> Floats:
        examples = self._examples
        shuffled = np.random.default_rng(0).permutation(len(examples))
        folds = np.empty_like(shuffled)
        folds[shuffled[np.argsort(examples.classes[shuffled], kind="stable")]] = (
            np.arange(len(folds)) % _FOLDS
        )
        probabilities = np.zeros_like(examples.masses)
        parts = [examples.take(folds != fold) for fold in range(_FOLDS)]
        for fold, (known, solved) in enumerate(zip(parts, self._linear_at_scale(parts), strict=True)):
            bayes = self._bayes_at_scale(known).coefficients
            members = Members(solved, bayes, known.masses.sum(axis=0), self._telling_at_scale(known))
            blended = self.blend.probabilities(
                self._score(spread(self._evidence.graph, known, self.steps), members)
            )
            probabilities[folds == fold] = blended[examples.rows[folds == fold]]
        return probabilities

    def _bayes_at_scale(self, examples: TrainingSet) -> Bayes:
        return Bayes(self._evidence.phrases, examples.thinned(_MOST_BULK_FOR_BAYES))

    def _telling_at_scale(self, examples: TrainingSet) -> Telling | None:
        if (passages := self._evidence.passages) is None:
            return None
        return Lessons(passages, _sample(examples, _MOST_TO_SOLVE_EXACTLY)).fit()

    def _linear_at_scale(self, parts: Sequence[TrainingSet]) -> Iterator[linear.Linear]:
        samples, solver = [_sample(part, _MOST_FOR_LINEAR) for part in parts], self.solver
        rows = np.unique(np.concatenate([each.rows for each in samples]))
        if solver is None or not np.isin(rows, solver.rows).all():
            solver = linear.Solver(self._views, solver.weighting if solver else self.weighting, rows)
        return map(solver.solve, samples)

    def _score(self, arrived: Floats, members: Members) -> MemberScores:
        evidence = self._evidence
        rows = evidence.phrases, evidence.point_of_row, self._views, evidence.passages
        return next(scores_of([members], [arrived], *rows))
