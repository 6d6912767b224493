"""The labeled rows, in the form that the models learn from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints, first_places, fixed_sample

_LONE_BULK_WEIGHT = 0.3
_HEAVIEST_STAND_IN = 0.9
_ENOUGH_HAND_LABELS = 30


@dataclass(frozen=True)
class TrainingSet:
    """The labeled rows. Classes are numbered among those that have a label, so no model sees an empty one."""

    rows: Ints
    points: Ints
    classes: Ints
    weights: Floats
    class_ids: Ints
    """The caller's number for each class."""
    values: Floats | None = None
    """A number for each example, if that is what the linear model is to learn."""

    @classmethod
    def from_labels(cls, labels: Ints, point_of_row: Ints, bulk: Bools | None = None) -> Self:
        rows = np.flatnonzero(labels >= 0)
        class_ids, classes = np.unique(labels[rows], return_inverse=True)
        weights = np.ones(len(rows))
        if bulk is not None:
            # Labels given in one sweep share their mistakes, so a hundred say little more than ten.
            swept = classes[bulk[rows]]
            weights[bulk[rows]] = _LONE_BULK_WEIGHT / np.sqrt(np.bincount(swept)[swept])
        return cls(rows, point_of_row[rows], classes, weights, class_ids)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def one_hot(self) -> Floats:
        return np.asarray(self.classes[:, None] == np.arange(len(self.class_ids)), dtype=np.float64)

    @property
    def targets(self) -> Floats:
        """Return what the linear model learns. Its scores sum to zero, so a value comes with its negative."""
        return self.one_hot if self.values is None else np.column_stack([self.values, -self.values])

    @property
    def masses(self) -> Floats:
        """Return each example's weight, in the column of its class, as (n_examples, n_classes)."""
        return self.one_hot * self.weights[:, None]

    def take(self, chosen: Ints | Bools) -> Self:
        rows, points = self.rows[chosen], self.points[chosen]
        values = None if self.values is None else self.values[chosen]
        return type(self)(rows, points, self.classes[chosen], self.weights[chosen], self.class_ids, values)

    def thinned(self, most: int) -> Self:
        """Return a copy with at most `most` bulk labels of each class, which carry the weight of those left
        out.
        """
        weights = self.weights.copy()
        for index in range(len(self.class_ids)):
            swept = np.flatnonzero((self.classes == index) & (self.weights < 1))
            if len(swept) > most:
                weights[swept] = 0
                share = self.weights[swept].sum() / most
                weights[swept[fixed_sample(len(swept), most)]] = min(share, _HEAVIEST_STAND_IN)
        return replace(self, weights=weights).take(weights > 0)

    def for_tuning(self) -> Ints:
        """Return the sorted positions of the examples by which to tune the model.

        Twins that agree, like a lasso's labels, are too easy to predict and would hide the real noise.
        """
        by_hand = np.flatnonzero(self.weights == 1)
        are_varied = self.values is not None or len(np.unique(self.classes[by_hand])) > 1
        enough = len(by_hand) >= _ENOUGH_HAND_LABELS and are_varied
        usable = by_hand if enough else np.arange(len(self))
        pairs = self.points[usable] * len(self.class_ids) + self.classes[usable]
        return usable[first_places(pairs)]

    def sample(self, size: int) -> Ints:
        """Return the sorted positions of at most `size` examples: a few of every class, then mostly heavy
        ones.
        """
        if len(self) <= size:
            return np.arange(len(self))
        order = np.argsort(np.random.default_rng(0).exponential(size=len(self)) / self.weights)
        is_early = np.zeros(len(self), dtype=bool)
        for index in range(len(self.class_ids)):
            is_early[np.flatnonzero(self.classes[order] == index)[:3]] = True
        return np.sort(np.concatenate([order[is_early], order[~is_early]])[:size])
