"""Multiplying every row by the coefficients, which is most of the time that a large refit takes.

Scores sum to zero over the classes, so the last class's follow from the *leading* ones. They are laid out
class by class, since numpy is slow along an axis of three.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats
from grayzone.labeling.model.view_features import Siblings, ViewFeatures, WeightedPhrases
from grayzone.maps.half_vectors import HalfVectors, Vectors
from grayzone.maps.parallel import in_parts

# SciPy multiplies by one vector four times as fast as by a matrix of any narrow width.
_MOST_SINGLE_VECTORS = 4


def leading_scores(features: Sequence[ViewFeatures], coefficients: Sequence[Floats]) -> list[Floats]:
    """Return each `features @ coefficients` less each item's mean, as (n_classes - 1, n_items).

    Features that rest on the same table or vectors share one pass over it.
    """
    count = coefficients[0].shape[1]
    centering = np.eye(count, dtype=np.float32)[:-1] - 1 / count
    vectors = [centering @ each.astype(np.float32, copy=False).T for each in coefficients]
    tables: dict[int, dict[int, WeightedPhrases]] = defaultdict(dict)
    dense: dict[int, dict[int, Vectors]] = defaultdict(dict)
    scores: dict[int, Floats] = {}
    for at, own in enumerate(features):
        if isinstance(own, WeightedPhrases) and own.is_large:
            tables[id(own.table)][at] = own
        elif isinstance(own, np.ndarray | HalfVectors | Siblings):
            rows = own.behavior if isinstance(own, Siblings) else own
            dense[id(rows)][at] = rows
        else:
            scores[at] = _sparse_product(own.matrix if isinstance(own, WeightedPhrases) else own, vectors[at])
    for weighted in tables.values():
        found = WeightedPhrases.products(list(weighted.values()), [vectors[at] for at in weighted])
        scores.update(zip(weighted, found, strict=True))
    for alike in dense.values():
        stacked = _dense_product(next(iter(alike.values())), np.vstack([vectors[at] for at in alike]))
        for at, product in zip(alike, np.split(stacked, len(alike)), strict=True):
            own = features[at]
            scores[at] = own.product(vectors[at], product) if isinstance(own, Siblings) else product
    return [scores[at] for at in range(len(features))]


def _sparse_product(rows: sparse.csr_matrix, vectors: Floats) -> Floats:
    if len(vectors) > _MOST_SINGLE_VECTORS:
        return np.ascontiguousarray((rows @ vectors.T).T)
    return np.array([rows @ each for each in vectors])


def _dense_product(rows: Vectors, vectors: Floats) -> Floats:
    if isinstance(rows, HalfVectors):
        return (rows @ vectors.T).T
    product = np.empty((len(vectors), len(rows)), dtype=np.float32)
    columns = np.ascontiguousarray(vectors.T)

    def multiply(part: slice) -> None:
        product[:, part] = (rows[part] @ columns).T

    in_parts(multiply, len(rows))
    return product
