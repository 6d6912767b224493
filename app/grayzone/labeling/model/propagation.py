"""Label propagation over the graph of nearest neighbors."""

from typing import Any

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.examples import TrainingSet

DAMPING = 0.8
STEPS = 4
"""A short walk keeps labels local, and lets `spread_held_out` be both exact and cheap."""
# With this many points for each label, the walks leave most of them untouched.
_POINTS_PER_SPARSE_SEED = 400


def neighbor_graph(indices: Ints, distances: Floats) -> sparse.csr_matrix:
    """Return the graph, symmetric and normalized by degree. Points that share nothing are not linked."""
    count = len(indices)
    sources = np.repeat(np.arange(count), indices.shape[1])
    weights = (1 - distances.ravel().astype(np.float64)).clip(0) ** 3
    graph = sparse.csr_matrix((weights, (sources, indices.ravel())), shape=(count, count))
    graph = graph + graph.T
    scale = sparse.diags(np.maximum(graph @ np.ones(count), 1e-3) ** -0.5)
    return sparse.csr_matrix(scale @ graph @ scale)


def spread(graph: sparse.csr_matrix, examples: TrainingSet) -> Floats:
    """Return how much of each class arrives at each point, as (n_points, n_classes)."""
    shape = len(examples.class_ids), graph.shape[0]
    seeds: Any = sparse.csr_matrix((examples.weights, (examples.classes, examples.points)), shape)
    is_sparse = _POINTS_PER_SPARSE_SEED * len(examples) < graph.shape[0]
    arrived = seeds = seeds if is_sparse else seeds.toarray()
    for _ in range(STEPS):
        arrived = seeds + DAMPING * (arrived @ graph)
    return np.asarray(arrived.toarray() if is_sparse else arrived).T


def spread_held_out(graph: sparse.csr_matrix, examples: TrainingSet, arrived: Floats) -> Floats:
    """Return what the other examples spread to each one's point, as (n_examples, n_classes)."""
    # A walk that returns is two half walks that meet, so only half the steps need taking.
    starts = np.ones(len(examples)), examples.points, np.arange(len(examples) + 1)
    walks = [sparse.csr_matrix(starts, shape=(len(examples), graph.shape[0]))]
    for _ in range((STEPS + 1) // 2):
        walks.append(walks[-1] @ graph)
    returned = np.zeros((len(examples), 1))
    for steps in range(STEPS + 1):
        meetings = walks[steps // 2].multiply(walks[(steps + 1) // 2])
        returned += DAMPING**steps * np.asarray(meetings.sum(axis=1))
    others = arrived[examples.points] - returned * examples.masses
    return np.where(others > 1e-12, others, 0)
