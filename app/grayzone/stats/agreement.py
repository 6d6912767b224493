"""How far labelers agree."""

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.stats.intervals import Estimate, effective_size, wilson

_RESAMPLES = 2000
_MOST_SPREAD_OVER = 24


def confusion_counts(first: Ints, second: Ints, class_count: int) -> Ints:
    """Count the rows for each pair of classes: (n_classes, n_classes), indexed by `first`, then `second`."""
    return np.bincount(first * class_count + second, minlength=class_count**2).reshape(
        class_count, class_count
    )


def cohens_kappa(confusion: Ints | Floats) -> Estimate | None:
    """Return kappa with a bootstrap interval, or None if there are no rows or both used just one class."""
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
    return _bootstrapped(float(kappas[0]), kappas[1:])


def weighted_agreement(
    first: Ints, second: Ints, weights: Floats, class_count: int, clusters: Ints | None = None
) -> tuple[Estimate, Estimate | None]:
    """Return the share of equal answers and kappa, from one or more rows that stand for `weights` rows each.

    The intervals take the sample to be as large as an unweighted one of equal precision (Kish). Rows
    with the same number in `clusters` are one draw.
    """
    size = effective_size(weights, clusters)
    cells = np.bincount(first * class_count + second, weights * size / weights.sum(), class_count**2)
    share = float(np.average(first == second, weights=weights))
    ends = wilson(round(share * round(size)), round(size))
    agreement = Estimate(share, min(ends.low, share), max(ends.high, share))
    return agreement, cohens_kappa(cells.reshape(class_count, class_count))


def krippendorffs_alpha(
    counts: Ints, clusters: Ints | None = None, *, ordinal: bool = False
) -> Estimate | None:
    """Return nominal or ordinal alpha with a bootstrap interval, or None if only one class was used.

    `counts` (n_rows, n_classes) has how many labelers gave each row each class, at least two in all. Rows
    with the same number in `clusters` are one draw.
    """
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return None
    counts = counts[:, counts.any(axis=0)]
    # Two steps are as far apart as their ranks among all answers. The resamples keep these distances.
    ranks = counts.sum(axis=0).cumsum() - counts.sum(axis=0) / 2
    distances = (ranks[:, None] - ranks) ** 2 if ordinal else 1 - np.eye(len(ranks))
    sums = _alpha_sums(counts, distances)
    if clusters is not None:
        draws = np.unique(clusters, return_inverse=True)[1]
        sums = np.column_stack([np.bincount(draws, column) for column in sums.T])
    kinds, times = np.unique(sums, axis=0, return_counts=True)
    # As for kappa, one more row's worth is spread over all pairs of classes, or of many, over some.
    one = np.eye(len(ranks), dtype=int)[:: 1 + len(ranks) // _MOST_SPREAD_OVER]
    pairs = _alpha_sums((one[:, None] + one).reshape(-1, len(ranks)), distances)
    shares = np.append(times, np.full(len(pairs), 1 / len(pairs))) / (len(sums) + 1)
    generator, kinds = np.random.default_rng(0), np.concatenate([kinds, pairs])
    resampled = [generator.multinomial(len(sums), shares) @ kinds for _ in range(_RESAMPLES)]
    totals = np.array([sums.sum(axis=0), *resampled])
    observed, answers = totals[:, 0], totals[:, 1:].sum(axis=1)
    by_chance = (totals[:, 1:] @ distances * totals[:, 1:]).sum(axis=1) / (answers - 1)
    alphas = 1 - observed / by_chance.clip(1e-12)
    return _bootstrapped(float(alphas[0]), alphas[1:])


def _alpha_sums(counts: Ints, distances: Floats) -> Floats:
    """Return all that alpha needs of each row: its share of the disagreement, and then its counts."""
    answers = counts.sum(axis=1)
    return np.column_stack([(counts @ distances * counts).sum(axis=1) / (answers - 1), counts])


def _bootstrapped(value: float, resampled: Floats) -> Estimate:
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return Estimate(value, min(low, value), max(high, value))
