"""Trains propagation, Naive Bayes and the linear model on labels of two or more classes."""

import numpy as np

from grayzone.arrays import Floats
from grayzone.labeling import linear
from grayzone.labeling.bayes import Bayes
from grayzone.labeling.blend import Scores, fit_blend
from grayzone.labeling.evidence import Evidence
from grayzone.labeling.examples import Examples
from grayzone.labeling.propagation import spread, spread_held_out
from grayzone.labeling.weighting import weigh_views

# Cubic steps see a sample of this size at most. The members themselves learn from every label.
_MOST_TO_WEIGH_VIEWS = 400
_MOST_TO_SOLVE_EXACTLY = 1200
_FOLDS = 5


class Ensemble:
    """The three members' scores for every row, and the strengths that blend them."""

    def __init__(self, evidence: Evidence, examples: Examples) -> None:
        self._evidence, self._examples = evidence, examples
        self._views = list(evidence.views.values())
        sample = examples.take(examples.sample(_MOST_TO_SOLVE_EXACTLY))
        self._is_exact = len(sample) == len(examples)

        similarities = np.array([view.similarities(sample.rows) for view in self._views])
        judges = sample.judges()
        few = judges[sample.take(judges).sample(_MOST_TO_WEIGH_VIEWS)]
        among_few = similarities if len(few) == len(sample) else similarities.take(few, 1).take(few, 2)
        prior_weights = np.array([view.prior_weight for view in self._views])
        self.weighting = weigh_views(among_few, prior_weights, sample.take(few))

        duals, linear_held_out = linear.solve_exactly(similarities, self.weighting, sample)
        self.bayes = Bayes(evidence.phrases.presence, sample)
        self._left_out = Scores(
            spread_held_out(evidence.graph, sample),
            self.bayes.held_out_scores(),
            linear_held_out,
            sample.masses.sum(axis=0) - sample.masses,
        )

        if not self._is_exact:
            self.bayes, duals = self._train_at_scale(examples)
        self.linear = linear.Linear.from_duals(self._views, self.weighting, examples, duals)
        self.scores = self._score(examples, self.bayes, self.linear)
        judged = Scores(*(member[judges] for member in self._left_out))
        self.blend = fit_blend(self.scores, judged, sample.take(judges), self.weighting.support)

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
            bayes, duals = self._train_at_scale(known)
            solved = linear.Linear.from_duals(self._views, self.weighting, known, duals)
            blended = self.blend.probabilities(self._score(known, bayes, solved))
            probabilities[folds == fold] = blended[examples.rows[folds == fold]]
        return probabilities

    def _train_at_scale(self, examples: Examples) -> tuple[Bayes, Floats]:
        duals = linear.solve_iteratively(self._views, self.weighting, examples)
        return Bayes(self._evidence.phrases.presence, examples), duals

    def _score(self, examples: Examples, bayes: Bayes, solved: linear.Linear) -> Scores:
        points = self._evidence.point_of_row
        return Scores(
            spread(self._evidence.graph, examples)[points],
            bayes.scores()[points],
            solved.scores(self._views),
            np.broadcast_to(examples.masses.sum(axis=0), (len(points), len(examples.class_ids))),
        )
