"""Trains the members on labels of two or more classes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model import linear
from grayzone.labeling.model.base_rates import BaseRates
from grayzone.labeling.model.bayes import Bayes
from grayzone.labeling.model.blend import MemberScores, fit_blend
from grayzone.labeling.model.centering import leading_scores, with_last_class
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.propagation import spread, spread_held_out
from grayzone.labeling.model.telling import Lessons, Telling
from grayzone.labeling.model.view_features import WeightedPhrases
from grayzone.labeling.model.views import View, dot_products
from grayzone.labeling.model.weighting import Weighting, weigh_views
from grayzone.maps.passages import Passages
from grayzone.maps.phrase_table import PhraseTable

# Cubic steps see a sample of this size at most.
_MOST_TO_WEIGH_VIEWS = 400
_MOST_TO_SOLVE_EXACTLY = 1200
# A lasso's labels are light and alike, so a sample of each class's stands in for them.
_MOST_BULK_FOR_LINEAR = 100
_MOST_BULK_FOR_BAYES = 3000
_MOST_FOR_LINEAR = 20_000
_FOLDS = 5


class Members(NamedTuple):
    """What the members have learned, apart from the rows that they learned it from."""

    linear: linear.Linear
    bayes: Floats
    """(n_phrases, n_classes): the log probability of each phrase in each class."""
    class_masses: Floats
    telling: Telling | None = None

    def scores(
        self,
        arrived: Floats,
        phrases: PhraseTable,
        point_of_row: Ints,
        views: Sequence[View],
        passages: Passages | None,
    ) -> MemberScores:
        """Score each row.

        `arrived` is what propagation brings to each point, and `phrases` are the points'.
        """
        # The phrases' unit rows are what damps Naive Bayes for length.
        *by_view, bayes = leading_scores(
            [*(view.features for view in views), WeightedPhrases(phrases)],
            [*self.linear.coefficients, self.bayes],
        )
        return MemberScores(
            arrived.T.take(point_of_row, axis=1).T,
            with_last_class(bayes.take(point_of_row, axis=1)),
            self.linear.summed(views, by_view),
            np.broadcast_to(self.class_masses, (len(point_of_row), len(self.class_masses))),
            self.telling.scores(passages) if self.telling and passages else None,
        )


class Ensemble:
    """The members' scores for every row, and the strengths that blend them."""

    def __init__(self, evidence: Evidence, examples: TrainingSet) -> None:
        self._evidence, self._examples = evidence, examples
        self._views = list(evidence.views.values())
        thinned = examples.thinned(_MOST_BULK_FOR_LINEAR)
        sample = thinned.take(thinned.sample(_MOST_TO_SOLVE_EXACTLY))
        self._is_exact = len(sample) == len(examples)

        tables = [view.of_rows(sample.rows) for view in self._views]
        similarities = np.array([dot_products([table]) for table in tables])
        for_tuning = sample.for_tuning()
        few = for_tuning[sample.take(for_tuning).sample(_MOST_TO_WEIGH_VIEWS)]
        among_few = similarities if len(few) == len(sample) else similarities.take(few, 1).take(few, 2)
        prior_weights = np.array([view.prior_weight for view in self._views])
        self.weighting = weigh_views(among_few, Weighting(prior_weights), sample.take(few))

        duals, linear_held_out = linear.solve_exactly(similarities, self.weighting, sample)
        self.bayes = Bayes(evidence.phrases, sample)
        lessons = evidence.passages and Lessons(evidence.passages, sample)
        arrived = spread(evidence.graph, sample)
        self._left_out = MemberScores(
            spread_held_out(evidence.graph, sample, arrived),
            self.bayes.held_out_scores(),
            linear_held_out,
            sample.masses.sum(axis=0) - sample.masses,
            lessons.held_out_scores() if lessons else None,
        )

        if not self._is_exact:
            self.bayes, arrived = self._bayes_at_scale(examples), spread(evidence.graph, examples)
        self._solver: linear.Solver | None = None
        if len(sample) == len(thinned):
            solved = linear.Linear.from_duals(tables, self.weighting, duals)
        else:
            (solved,) = self._linear_at_scale([examples])
        telling = lessons.fit() if lessons else None
        self.members = Members(solved, self.bayes.coefficients, examples.masses.sum(axis=0), telling)
        self.scores = self._score(arrived, self.members)
        self._tuned_on = sample.take(for_tuning)
        self._tuning_scores = self._left_out.take(for_tuning)
        self.blend = fit_blend(self.scores, self._tuning_scores, self._tuned_on, self.weighting.support)
        shares = self.blend.probabilities(self.scores)
        self._base_rates = BaseRates.of(evidence, examples, shares)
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
            blended = self.blend.probabilities(self._score(spread(self._evidence.graph, known), members))
            probabilities[folds == fold] = blended[examples.rows[folds == fold]]
        return probabilities

    def _bayes_at_scale(self, examples: TrainingSet) -> Bayes:
        return Bayes(self._evidence.phrases, examples.thinned(_MOST_BULK_FOR_BAYES))

    def _telling_at_scale(self, examples: TrainingSet) -> Telling | None:
        if (passages := self._evidence.passages) is None:
            return None
        thinned = examples.thinned(_MOST_BULK_FOR_LINEAR)
        return Lessons(passages, thinned.take(thinned.sample(_MOST_TO_SOLVE_EXACTLY))).fit()

    def _linear_at_scale(self, parts: Sequence[TrainingSet]) -> Iterator[linear.Linear]:
        thinned = (part.thinned(_MOST_BULK_FOR_LINEAR) for part in parts)
        samples = [each.take(each.sample(_MOST_FOR_LINEAR)) for each in thinned]
        rows, solver = np.unique(np.concatenate([each.rows for each in samples])), self._solver
        if solver is None or not np.array_equal(solver.rows, rows):
            solver = self._solver = linear.Solver(self._views, self.weighting, rows)
        for sample in samples:
            tables = [view.of_rows(sample.rows) for view in self._views]
            yield linear.Linear.from_duals(tables, self.weighting, solver.duals(sample))

    def _score(self, arrived: Floats, members: Members) -> MemberScores:
        evidence = self._evidence
        return members.scores(
            arrived, evidence.phrases, evidence.point_of_row, self._views, evidence.passages
        )
