"""Label propagation over the graph of nearest neighbors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.examples import TrainingSet

DAMPING = 0.8
STEPS = 4
"""A short walk keeps labels local, and lets `Walks.held_out` be both exact and cheap."""
# A step follows only the reached points' links, until those are one point in this many.
_POINTS_PER_REACHED = 5


def neighbor_graph(indices: Ints, distances: Floats) -> sparse.csr_matrix:
    """Return the graph, symmetric and normalized by degree. Points that share nothing are not linked."""
    count, weights = len(indices), (1 - distances.ravel().astype(np.float64)).clip(0)
    weights *= weights * weights
    starts = np.arange(count + 1) * indices.shape[1]
    graph = sparse.csr_matrix((weights, indices.flatten(), starts), shape=(count, count))
    # Sorted rows are added in one sweep. Then scaling in place spares two copies.
    graph.sort_indices()
    graph = graph + graph.T
    scale = np.maximum(graph @ np.ones(count), 1e-3) ** -0.5
    graph.data *= np.repeat(scale, np.diff(graph.indptr))
    graph.data *= scale[graph.indices]
    return graph


def spread(graph: sparse.csr_matrix, examples: TrainingSet, steps: int = STEPS) -> Floats:
    """Return how much of each class arrives at each point, as (n_points, n_classes)."""
    return spread_each(graph, [examples], steps)[0]


def spread_each(graph: sparse.csr_matrix, sets: Sequence[TrainingSet], steps: int) -> list[Floats]:
    """Spread several sets of labels in the same passes over the graph."""
    counts, size = [len(each.class_ids) for each in sets], graph.shape[0]
    seeds = sparse.vstack(
        [sparse.csr_matrix((x.weights, (x.classes, x.points)), (len(x.class_ids), size)) for x in sets], "coo"
    )
    arrived, is_reached = np.zeros(seeds.shape), np.zeros(size, dtype=bool)
    arrived[seeds.row, seeds.col], is_reached[seeds.col] = seeds.data, True
    for _ in range(steps):
        reached = np.flatnonzero(is_reached)
        if _POINTS_PER_REACHED * len(reached) < size:
            links = graph[reached]
            is_reached[links.indices] = True
            for of_class in arrived:
                of_class[:] = links.T @ (DAMPING * of_class[reached])
        else:
            # The graph is symmetric, and SciPy is quickest with it on the left.
            arrived = (graph @ (DAMPING * arrived.T)).T
        arrived[seeds.row, seeds.col] += seeds.data
    return [x.T for x in np.split(np.ascontiguousarray(arrived), np.cumsum(counts[:-1], dtype=int))]


class Walks:
    """Where labels at a few points go in half the steps.

    A walk from one of them to another is two such half walks that meet, so no pass over the graph is needed.
    """

    def __init__(self, graph: sparse.csr_matrix, points: Ints, steps: int = STEPS) -> None:
        starts = np.ones(len(points)), points, np.arange(len(points) + 1)
        walks = [sparse.csr_matrix(starts, shape=(len(points), graph.shape[0]))]
        for _ in range((steps + 1) // 2):
            walks.append(walks[-1] @ graph)
        reached = np.flatnonzero(np.bincount(np.concatenate([each.indices for each in walks])))
        walks = [each[:, reached] for each in walks]
        self._halves = [(DAMPING**n, walks[n // 2], walks[(n + 1) // 2]) for n in range(steps + 1)]
        self._returning = sum(
            share * np.asarray(out.multiply(back).sum(axis=1)) for share, out, back in self._halves
        )

    def held_out(self, masses: Floats) -> Floats:
        """Return what the others' (n, n_classes) `masses` spread to each of the points."""
        arrived = sum(share * (back @ (out.T @ masses)) for share, out, back in self._halves)
        others = arrived - self._returning * masses
        return np.where(others > 1e-12, others, 0)
