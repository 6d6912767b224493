"""Ridge regression of the one-hot labels on all views, solved for one dual weight for each example."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, minres

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.centering import leading_scores
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.views import Matrix, View, dot_products
from grayzone.labeling.model.weighting import Weighting, invert
from grayzone.maps.parallel import in_parts

_ITERATIONS = 60
# Up to here, factoring the covariance is quicker than iterating, and it takes at most 150 MB.
_MOST_TO_FACTOR = 6000


def solve_exactly(covariance: Floats, examples: TrainingSet) -> tuple[Floats, Floats]:
    """Return the duals, and each example's scores had it been left out. Cubic in the examples."""
    duals, held_out = solve_targets(covariance, examples.targets)
    return duals, held_out - held_out.mean(axis=1, keepdims=True)


def solve_targets(covariance: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Return the duals of any targets, and what the other examples predict of each one's."""
    precision, _ = invert(covariance)
    duals = precision @ targets
    return duals, targets - duals / np.diag(precision)[:, None]


class Solver:
    """Finds the duals of many examples. Fits to parts of the same rows share the work of comparing them."""

    def __init__(self, views: Sequence[View], weighting: Weighting, rows: Ints) -> None:
        """Compare the rows. `rows` are sorted, and include those of all examples to come."""
        self.rows, self._views, self.weighting = rows, views, weighting
        self._tables = [view.of_rows(rows) for view in views]
        self._covariance: Floats | None = None
        if len(rows) <= _MOST_TO_FACTOR:
            pairs = zip(self._tables, np.sqrt(weighting.views, dtype=np.float32), strict=True)
            self._covariance = dot_products([table * scale for table, scale in pairs])
            self._covariance += weighting.intercept

    def solve(self, examples: TrainingSet) -> "Linear":
        duals = np.zeros((len(self.rows), examples.targets.shape[1]))
        duals[self.rows.searchsorted(examples.rows)] = self.duals(examples)
        return Linear.from_duals(self._tables, self.weighting, duals)

    def duals(self, examples: TrainingSet) -> Floats:
        if self._covariance is not None:
            places = self.rows.searchsorted(examples.rows)
            covariance = self._covariance.take(places, axis=0).take(places, axis=1)
            covariance[np.diag_indices_from(covariance)] += self.weighting.noise / examples.weights
            # Single precision is what the features have. Its rounding could outweigh a very small noise.
            _, duals, failed = lapack.sposv(covariance.T, examples.targets, lower=True, overwrite_a=True)
            if not failed:
                return np.asarray(duals, dtype=np.float64)
        return solve_iteratively(self._views, self.weighting, examples)


def solve_iteratively(views: Sequence[View], weighting: Weighting, examples: TrainingSet) -> Floats:
    """Return the duals by iteration, in time and memory linear in the examples."""
    tables = [view.of_rows(examples.rows) for view in views]
    targets = examples.targets
    noise = (weighting.noise / examples.weights)[:, None]

    def times_covariance(flat: Floats) -> Floats:
        duals = flat.reshape(targets.shape)
        product = noise * duals + weighting.intercept * duals.sum(axis=0)
        for table, weight in zip(tables, weighting.views, strict=True):
            product += weight * (table @ (table.T @ duals.astype(np.float32)))
        return np.asarray(product.ravel())

    covariance = LinearOperator((targets.size, targets.size), times_covariance, dtype=np.float64)
    # Stopped early, MINRES still fits the labels, whereas conjugate gradients may be far off.
    duals, _ = minres(covariance, targets.ravel(), rtol=1e-8, maxiter=_ITERATIONS)
    return np.asarray(duals.reshape(targets.shape))


class Linear(NamedTuple):
    """The solved model: (n_features, n_classes) for each view, and (n_classes,)."""

    coefficients: list[Floats]
    intercept: Floats

    @classmethod
    def from_duals(cls, tables: Sequence[Matrix], weighting: Weighting, duals: Floats) -> "Linear":
        """Make the model from its duals. `tables` has the examples' features in each view."""
        coefficients = [
            table.T @ (weight * duals).astype(np.float32)
            for table, weight in zip(tables, weighting.views, strict=True)
        ]
        return cls(coefficients, weighting.intercept * duals.sum(axis=0))

    def scores(self, views: Sequence[View]) -> Floats:
        """Return (n_rows, n_classes) scores, with a lead near 1 for a row's class. Each row sums to zero."""
        return self.summed(views, leading_scores([view.features for view in views], self.coefficients))

    def summed(self, views: Sequence[View], by_view: Sequence[Floats]) -> Floats:
        """Return the scores, from each view's leading scores."""
        total = np.empty((len(self.intercept), len(views[0].item_of_row)))
        # Views of the same items are added up first, since picking each row's item takes longer.
        merged: dict[tuple[int, int], tuple[View, Floats]] = {}
        for view, scores in zip(views, by_view, strict=True):
            key = id(view.item_of_row), id(view.less_item_of_row)
            merged[key] = view, merged[key][1] + scores if key in merged else scores

        def add(part: slice) -> None:
            leading = total[:-1, part]
            leading[:] = (self.intercept - self.intercept.mean())[:-1, None]
            for view, scores in merged.values():
                own = scores.take(view.item_of_row[part], axis=1)
                if view.less_item_of_row is not None:
                    own -= scores.take(view.less_item_of_row[part], axis=1)
                leading += own
            total[-1, part] = -leading.sum(axis=0)

        in_parts(add, total.shape[1])
        return total.T
