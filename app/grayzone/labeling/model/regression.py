"""The linear model, fitted to one number for each example instead of its class."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.linear import Linear, solve_exactly, solve_iteratively
from grayzone.labeling.model.views import View, similarities_in
from grayzone.labeling.model.weighting import MOST_TO_WEIGH_VIEWS, Weighting, weigh_views

# Cubic steps see a sample of this size at most.
_MOST_TO_SOLVE_EXACTLY = 1200
# People disagree on ratings and preferences far more than on classes.
_PRIOR_NOISE = 1.0
_EVALUATIONS = 10


class Regression:
    """A Gaussian process on the examples' values. `sample` has the positions of those that tune it.

    Without an `intercept`, negating a row's features and value negates its prediction, and changes no other.
    """

    def __init__(self, views: Sequence[View], examples: TrainingSet, intercept: float) -> None:
        # No choice of examples may depend on their answers, or a left-out answer would still count.
        self._examples = replace(examples, classes=np.zeros_like(examples.classes))
        self._views, self._intercept = views, intercept
        self.sample: Ints = self._examples.sample(_MOST_TO_SOLVE_EXACTLY)
        self.is_exact = len(self.sample) == len(examples)
        self._sample = self._examples.take(self.sample)
        self._tables = [view.of_rows(self._sample.rows) for view in views]
        self._similarities = similarities_in(self._tables)

    def weigh(self, known: Bools) -> Weighting:
        """Return the views' weights that make the sample's `known` values likeliest."""
        few = np.flatnonzero(known[self.sample])
        few = few[self._sample.take(few).for_tuning()]
        few = few[self._sample.take(few).sample(MOST_TO_WEIGH_VIEWS)]
        start = Weighting(
            np.array([view.prior_weight for view in self._views]), _PRIOR_NOISE, intercept=self._intercept
        )
        if len(few) < 2:
            return start
        return weigh_views(self._among(few), start, self._sample.take(few), _EVALUATIONS)

    def left_out(self, weighting: Weighting, known: Bools) -> Floats:
        """Return what the sample's other `known` values make of each of them."""
        if not len(kept := np.flatnonzero(known[self.sample])):
            return np.zeros(0)
        sample = self._sample.take(kept)
        return solve_exactly(weighting.covariance(self._among(kept), sample.weights), sample)[1][:, 0]

    def solve(self, weighting: Weighting, known: Bools) -> Linear:
        """Return the model of the `known` values. The first of its scores is the prediction."""
        if self.is_exact and known.all():
            covariance = weighting.covariance(self._similarities, self._sample.weights)
            duals, _ = solve_exactly(covariance, self._sample)
            return Linear.from_duals(self._tables, weighting, duals)
        examples = self._examples.take(known)
        tables = [view.of_rows(examples.rows) for view in self._views]
        return Linear.from_duals(tables, weighting, solve_iteratively(self._views, weighting, examples))

    def _among(self, places: Ints) -> Floats:
        is_all = len(places) == len(self.sample)
        return self._similarities if is_all else self._similarities.take(places, 1).take(places, 2)
