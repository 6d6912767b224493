"""Trains propagation, Naive Bayes and the linear model on labels of two or more classes."""

import numpy as np

from grayzone.arrays import Floats
from grayzone.labeling.model import linear
from grayzone.labeling.model.bayes import Bayes
from grayzone.labeling.model.blend import MemberScores, fit_blend
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import Examples
from grayzone.labeling.model.propagation import spread, spread_held_out
from grayzone.labeling.model.weighting import weigh_views

# Cubic steps see a sample of this size at most.
_MOST_TO_WEIGH_VIEWS = 400
_MOST_TO_SOLVE_EXACTLY = 1200
# A lasso's labels are light and alike, so a sample of each class's stands in for them.
_MOST_BULK_FOR_LINEAR = 100
_MOST_BULK_FOR_BAYES = 3000
_MOST_FOR_LINEAR = 20_000
_FOLDS = 5


class Ensemble:
    """The three members' scores for every row, and the strengths that blend them."""

    def __init__(self, evidence: Evidence, examples: Examples) -> None:
        self._evidence, self._examples = evidence, examples
        self._views = list(evidence.views.values())
        thinned = examples.thinned(_MOST_BULK_FOR_LINEAR)
        sample = thinned.take(thinned.sample(_MOST_TO_SOLVE_EXACTLY))
        self._is_exact = len(sample) == len(examples)

        similarities = np.array([view.similarities(sample.rows) for view in self._views])
        for_tuning = sample.for_tuning()
        few = for_tuning[sample.take(for_tuning).sample(_MOST_TO_WEIGH_VIEWS)]
        among_few = similarities if len(few) == len(sample) else similarities.take(few, 1).take(few, 2)
        prior_weights = np.array([view.prior_weight for view in self._views])
        self.weighting = weigh_views(among_few, prior_weights, sample.take(few))

        duals, linear_held_out = linear.solve_exactly(similarities, self.weighting, sample)
        self.bayes = Bayes(evidence.phrases.evenly_weighted, sample)
        self._left_out = MemberScores(
            spread_held_out(evidence.graph, sample),
            self.bayes.held_out_scores(),
            linear_held_out,
            sample.masses.sum(axis=0) - sample.masses,
        )

        if not self._is_exact:
            self.bayes = self._bayes_at_scale(examples)
        if len(sample) == len(thinned):
            self.linear = linear.Linear.from_duals(self._views, self.weighting, sample, duals)
        else:
            self.linear = self._linear_at_scale(examples)
        self.scores = self._score(examples, self.bayes, self.linear)
        left_out = MemberScores(*(member[for_tuning] for member in self._left_out))
        self.blend = fit_blend(self.scores, left_out, sample.take(for_tuning), self.weighting.support)

    def held_out(self) -> Floats:
        """(n_examples, n_classes): the blend without each label, at the same view weights and strengths."""
        if self._is_exact:
            return self.blend.probabilities(self._left_out)
        examples = self._examples
        shuffled = np.random.default_rng(0).permutation(len(examples))
        folds = np.empty_like(shuffled)
        folds[shuffled[np.argsort(examples.classes[shuffled], kind="stable")]] = (
            np.arange(len(folds)) % _FOLDS
        )
        probabilities = np.zeros_like(examples.masses)
        for fold in range(_FOLDS):
            known = examples.take(folds != fold)
            scores = self._score(known, self._bayes_at_scale(known), self._linear_at_scale(known))
            blended = self.blend.probabilities(scores)
            probabilities[folds == fold] = blended[examples.rows[folds == fold]]
        return probabilities

    def _bayes_at_scale(self, examples: Examples) -> Bayes:
        return Bayes(self._evidence.phrases.evenly_weighted, examples.thinned(_MOST_BULK_FOR_BAYES))

    def _linear_at_scale(self, examples: Examples) -> linear.Linear:
        thinned = examples.thinned(_MOST_BULK_FOR_LINEAR)
        sample = thinned.take(thinned.sample(_MOST_FOR_LINEAR))
        duals = linear.solve_iteratively(self._views, self.weighting, sample)
        return linear.Linear.from_duals(self._views, self.weighting, sample, duals)

    def _score(self, examples: Examples, bayes: Bayes, solved: linear.Linear) -> MemberScores:
        points = self._evidence.point_of_row
        return MemberScores(
            spread(self._evidence.graph, examples)[points],
            bayes.scores()[points],
            solved.scores(self._views),
            np.broadcast_to(examples.masses.sum(axis=0), (len(points), len(examples.class_ids))),
        )
