"""What the model knows about the responses before any label is given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats, Ints
from grayzone.labeling.propagation import neighbor_graph
from grayzone.labeling.views import View, embedding_views, prompt_views, response_views
from grayzone.maps.phrases import PhraseTable, clip, phrase_table, tokens


@dataclass(frozen=True)
class Evidence:
    """Built once for a project. `behavior`, `phrases` and `graph` have a row for each point."""

    point_of_row: Ints
    behavior: Floats
    phrases: PhraseTable
    graph: sparse.csr_matrix
    views: dict[str, View]


def build_evidence(
    texts: Sequence[str],
    point_of_row: Ints,
    prompts: Sequence[str],
    behavior: Floats,
    topic: Floats | None = None,
    opening: Floats | None = None,
) -> Evidence:
    """`prompts` has an entry for each row; `texts` and the vectors have one for each point."""
    point_of_row = np.asarray(point_of_row, dtype=np.int64)
    behavior = np.asarray(behavior, dtype=np.float32)
    documents = [tokens(clip(text)) for text in texts]
    phrases = phrase_table(documents)
    views: dict[str, View] = {}
    if documents:
        views |= response_views(documents, phrases, point_of_row, behavior)
        views |= prompt_views(prompts, point_of_row, behavior)
        views |= embedding_views(point_of_row, topic, opening)
    return Evidence(point_of_row, behavior, phrases, neighbor_graph(behavior), views)
