"""Label propagation over the graph of nearest neighbors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.examples import TrainingSet

DAMPING = 0.8
STEPS = 4
"""A short walk keeps labels local, and lets `spread_held_out` be both exact and cheap."""
# A step is sparse until the walks have reached one point in this many.
_POINTS_PER_REACHED = 20


def neighbor_graph(indices: Ints, distances: Floats) -> sparse.csr_matrix:
    """Return the graph, symmetric and normalized by degree. Points that share nothing are not linked."""
    count = len(indices)
    sources = np.repeat(np.arange(count), indices.shape[1])
    weights = (1 - distances.ravel().astype(np.float64)).clip(0) ** 3
    graph = sparse.csr_matrix((weights, (sources, indices.ravel())), shape=(count, count))
    graph = graph + graph.T
    scale = sparse.diags(np.maximum(graph @ np.ones(count), 1e-3) ** -0.5)
    return sparse.csr_matrix(scale @ graph @ scale)


def spread(graph: sparse.csr_matrix, examples: TrainingSet, steps: int = STEPS) -> Floats:
    """Return how much of each class arrives at each point, as (n_points, n_classes)."""
    return spread_each(graph, [examples], steps)[0]


def spread_each(graph: sparse.csr_matrix, sets: Sequence[TrainingSet], steps: int) -> list[Floats]:
    """Spread several sets of labels in the same passes over the graph."""
    counts, size = [len(each.class_ids) for each in sets], graph.shape[0]
    seeds: Any = sparse.vstack(
        [sparse.csr_matrix((x.weights, (x.classes, x.points)), (len(x.class_ids), size)) for x in sets], "csr"
    )
    arrived, places = seeds, seeds.tocoo()
    for _ in range(steps):
        if sparse.issparse(arrived) and _POINTS_PER_REACHED * arrived.nnz < size * sum(counts):
            arrived = seeds + DAMPING * (arrived @ graph)
            continue
        # The graph is symmetric, and SciPy is quickest with it on the left.
        arrived = (graph @ (arrived.T.toarray(order="C") if sparse.issparse(arrived) else arrived.T)).T
        arrived *= DAMPING
        arrived[places.row, places.col] += places.data
    whole = arrived.toarray() if sparse.issparse(arrived) else np.ascontiguousarray(arrived)
    return [each.T for each in np.split(whole, np.cumsum(counts[:-1], dtype=int))]


def returning(graph: sparse.csr_matrix, points: Ints, steps: int = STEPS) -> Floats:
    """Return the share of a label at each of these points that spreads back to it."""
    # A walk that returns is two half walks that meet, so only half the steps need taking.
    starts = np.ones(len(points)), points, np.arange(len(points) + 1)
    walks = [sparse.csr_matrix(starts, shape=(len(points), graph.shape[0]))]
    for _ in range((steps + 1) // 2):
        walks.append(walks[-1] @ graph)
    returned = np.zeros(len(points))
    for length in range(steps + 1):
        meetings = walks[length // 2].multiply(walks[(length + 1) // 2])
        returned += DAMPING**length * np.asarray(meetings.sum(axis=1)).ravel()
    return returned


def spread_held_out(examples: TrainingSet, arrived: Floats, returned: Floats) -> Floats:
    """Return what the other examples spread to each one's point, as (n_examples, n_classes)."""
    others = arrived[examples.points] - returned[:, None] * examples.masses
    return np.where(others > 1e-12, others, 0)
