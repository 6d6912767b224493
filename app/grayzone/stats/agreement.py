"""How far two labelers agree."""

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.stats.intervals import Estimate, wilson

_RESAMPLES = 2000


def confusion_counts(first: Ints, second: Ints, class_count: int) -> Ints:
    """Count the rows for each pair of classes: (n_classes, n_classes), indexed by `first`, then `second`."""
    return np.bincount(first * class_count + second, minlength=class_count**2).reshape(
        class_count, class_count
    )


def cohens_kappa(confusion: Ints | Floats) -> Estimate | None:
    """Kappa with a bootstrap interval; None with no rows, or where both used one and the same class."""
    total = float(confusion.sum())
    if np.isclose(np.diag(confusion).max(initial=0), total):
        return None
    # One more row's worth, spread over all cells, keeps perfect agreement on few rows from looking certain.
    shares = (confusion.ravel() + 1 / confusion.size) / (total + 1)
    resampled = np.random.default_rng(0).multinomial(round(total), shares, _RESAMPLES) * total / round(total)
    tables = np.concatenate([confusion[None], resampled.reshape(-1, *confusion.shape)]) / total
    # `cohen_kappa_score` takes one pair of labelings, and this scores all the resampled tables at once.
    by_chance = (tables.sum(axis=1) * tables.sum(axis=2)).sum(axis=1)
    kappas = (np.trace(tables, axis1=1, axis2=2) - by_chance) / (1 - by_chance).clip(1e-12)
    low, high = np.quantile(kappas[1:], [0.025, 0.975])
    return Estimate(float(kappas[0]), float(min(low, kappas[0])), float(max(high, kappas[0])))


def weighted_agreement(
    first: Ints, second: Ints, weights: Floats, class_count: int, clusters: Ints | None = None
) -> tuple[Estimate, Estimate | None]:
    """The share of equal answers and kappa, from at least one row that each stand for `weights` rows.

    The intervals take the sample to be as large as an unweighted one of equal precision (Kish). Rows
    with the same number in `clusters` are one draw.
    """
    of_draws = weights if clusters is None else np.bincount(clusters, weights)
    size = weights.sum() ** 2 / (of_draws @ of_draws)
    cells = np.bincount(first * class_count + second, weights * size / weights.sum(), class_count**2)
    share = float(np.average(first == second, weights=weights))
    ends = wilson(round(share * round(size)), round(size))
    agreement = Estimate(share, min(ends.low, share), max(ends.high, share))
    return agreement, cohens_kappa(cells.reshape(class_count, class_count))
