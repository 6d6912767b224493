"""Vectors that place responses by what the model did rather than by what it was asked about."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from grayzone.arrays import Floats
from grayzone.maps.phrases import clip, phrase_table, tokens

VERSION = 1
"""Raised whenever the vectors change, so that cached maps are computed again."""

# A response mostly announces what it will do in its first tokens, so those are counted again.
_SPANS = (None, 24, 6)
_DIMENSIONS_PER_SPAN = 64


def behavior_vectors(texts: Sequence[str]) -> Floats:
    """(n_texts, d) float32 unit rows; zero for a text that is empty or shares no phrase with another.

    Phrases get no IDF weight: the common ones carry the manner, the rare ones the topic.
    """
    if len(texts) == 0:
        return np.zeros((0, 1), dtype=np.float32)
    documents = [tokens(clip(text)) for text in texts]
    spans = [phrase_table([document[:span] for document in documents]).presence for span in _SPANS]
    reduced = [principal_directions(normalize(span), _DIMENSIONS_PER_SPAN) for span in spans]
    vectors: Floats = normalize(np.hstack(reduced))
    return vectors


def principal_directions(table: sparse.csr_matrix, dimensions: int) -> Floats:
    """(n, at most `dimensions`) float32: the rows of `table` on its leading singular vectors."""
    _, _, directions = randomized_svd(table, min(dimensions, *table.shape), n_iter=2, random_state=0)
    return np.asarray(table @ directions.T, dtype=np.float32)
