"""What the model knows about the responses before any label is given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats, Ints
from grayzone.maps.graph import nearest_neighbors
from grayzone.maps.phrases import PhraseTable, clip, phrase_table, tokens


@dataclass(frozen=True)
class Evidence:
    """Built once for a project. All but `point_of_row` has a row for each point."""

    point_of_row: Ints
    behavior: Floats
    features: Floats
    phrases: PhraseTable
    graph: sparse.csr_matrix


def build_evidence(
    texts: Sequence[str],
    point_of_row: Ints,
    prompts: Sequence[str],
    behavior: Floats,
    topic: Floats | None = None,
    opening: Floats | None = None,
) -> Evidence:
    """`prompts` has an entry for each row; `texts` and the vectors have one for each point."""
    indices, distances = nearest_neighbors(behavior, 10)
    sources = np.repeat(np.arange(len(texts)), indices.shape[1])
    weights = (1 - distances.ravel()).clip(0) ** 3
    graph = sparse.csr_matrix((weights, (sources, indices.ravel())), shape=(len(texts), len(texts)))
    features = np.hstack([behavior, *(0.5 * view for view in (topic, opening) if view is not None)])
    phrases = phrase_table([tokens(clip(text)) for text in texts])
    return Evidence(np.asarray(point_of_row, dtype=np.int64), behavior, features, phrases, graph + graph.T)
