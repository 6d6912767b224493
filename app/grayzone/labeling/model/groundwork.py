"""The work that fits to nearly the same rows have in common, as a question's tags do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model import linear
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.propagation import STEPS, Walks
from grayzone.labeling.model.views import similarities_in
from grayzone.labeling.model.weighting import MOST_TO_WEIGH_VIEWS, Weighting, weigh_views

# Of several tags, each weighs its views by a smaller sample.
_MOST_TO_WEIGH_FOR_EACH = 200
# Beyond so many points for all further tags, labels spread less far, and each tag drops its faintest views.
_MOST_POINTS_IN_FULL = 300_000
_LEAN_STEPS, _LEAST_LEAN_SHARE = 2, 0.045


class Groundwork:
    """The rows of some samples, compared once in every view."""

    def __init__(self, evidence: Evidence, samples: Sequence[TrainingSet]) -> None:
        self._views = list(evidence.views.values())
        self._rows = np.unique(np.concatenate([each.rows for each in samples]))
        self._tables = [view.of_rows(self._rows) for view in self._views]
        self._similarities = similarities_in(self._tables)
        self._is_lean = (len(samples) - 1) * evidence.graph.shape[0] > _MOST_POINTS_IN_FULL
        self.steps = _LEAN_STEPS if self._is_lean else STEPS
        self._walks = Walks(evidence.graph, evidence.point_of_row[self._rows], self.steps)
        self._most_to_weigh = MOST_TO_WEIGH_VIEWS if len(samples) == 1 else _MOST_TO_WEIGH_FOR_EACH

    def spread_held_out(self, sample: TrainingSet) -> Floats:
        """Return what the other examples spread to each one's point, as (n_examples, n_classes)."""
        places, masses = self._places(sample), np.zeros((len(self._rows), len(sample.class_ids)))
        masses[places] = sample.masses
        return self._walks.held_out(masses)[places]

    def weighting(self, sample: TrainingSet) -> Weighting:
        usable = sample.take(sample.for_tuning())
        few = usable.take(usable.sample(self._most_to_weigh))
        places = self._places(few)
        among_few = self._similarities
        if len(few) < len(self._rows):
            among_few = among_few[:, places[:, None], places]
        return weigh_views(among_few, Weighting(np.array([x.prior_weight for x in self._views])), few)

    def solve(self, sample: TrainingSet, weighting: Weighting) -> tuple[linear.Linear, Floats]:
        """Return the linear model, and each example's scores had it been left out."""
        if self._is_lean:
            counts = weighting.views >= _LEAST_LEAN_SHARE * weighting.views.sum()
            weighting = replace(weighting, views=weighting.views * counts)
        places, weights = self._places(sample), np.ones(len(self._rows))
        weights[places] = sample.weights
        covariance = weighting.covariance(self._similarities, weights)
        if len(sample) < len(self._rows):
            covariance = covariance.take(places, 0).take(places, 1)
        duals = np.zeros((len(self._rows), len(sample.class_ids)))
        duals[places], held_out = linear.solve_exactly(covariance, sample)
        return linear.Linear.from_duals(self._tables, weighting, duals), held_out

    def _places(self, sample: TrainingSet) -> Ints:
        return self._rows.searchsorted(sample.rows)
