"""The ways in which two rows can be alike. The labels decide how much each one counts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from grayzone.arrays import Bools, Floats, Ints, fixed_sample
from grayzone.labeling.model.view_features import Siblings, ViewFeatures, WeightedPhrases
from grayzone.maps.behavior import MOST_ROWS_FOR_SVD, principal_directions
from grayzone.maps.half_vectors import Vectors
from grayzone.maps.passages import TOOL_NAMES, Passages
from grayzone.maps.phrase_table import PhraseTable
from grayzone.store.turns import ASSISTANT, SYSTEM, TOOL, USER

TOPIC_VIEW = "topic"
# A phrase counts again for each of these openings that holds it: a response soon shows what it will do.
_OPENING_BONUSES = {6: 0.25, 24: 0.25, 64: 0.2}
_WHOLE_TEXT_WEIGHT = 0.3
_SKETCH_DIMENSIONS = 48
_DENSE_COLUMN_SHARE = 0.03
_MOST_ROWS_ALL_SPARSE = 150
_ROWS_PER_BAND = 500
_STRAND_WEIGHTS = {SYSTEM: 0.1, USER: 0.4, ASSISTANT: 0.4, TOOL: 0.4, TOOL_NAMES: 0.4}

Matrix: TypeAlias = "Floats | sparse.csr_matrix"


@dataclass(frozen=True)
class View:
    """Features whose dot products say how alike rows are. Rows that must agree share an item."""

    features: ViewFeatures
    """(n_items, n_features) float32."""
    item_of_row: Ints
    prior_weight: float
    """How much the view counts until the labels say otherwise."""
    is_explored: bool = False
    """Whether the queue seeks variety in it."""
    is_portable: bool = True
    """Whether a row outside the project has it too. Other responses and embeddings are not at hand there."""
    less_item_of_row: Ints | None = None
    """For pairs, the item whose features are subtracted."""

    def of_rows(self, rows: Ints) -> Matrix:
        own = self.features[self.item_of_row[rows]]
        if self.less_item_of_row is None:
            return own
        difference = own - self.features[self.less_item_of_row[rows]]
        # Sums must be taken in one order, whichever side a phrase came from.
        return difference if isinstance(difference, np.ndarray) else difference.sorted_indices()

    def sketch(self, rows: Ints) -> Floats:
        """Return (len(rows), a few) dense stand-ins for the features."""
        features = self.of_rows(rows)
        return features if isinstance(features, np.ndarray) else np.asarray(features @ self._directions)

    @cached_property
    def _directions(self) -> Floats:
        assert isinstance(self.features, WeightedPhrases)
        sample = self.features[fixed_sample(self.features.shape[0], MOST_ROWS_FOR_SVD)]
        is_held = sample.getnnz(axis=0) > 0
        return principal_directions(sample, _SKETCH_DIMENSIONS, is_held | ~is_held.any())


def dot_products(tables: Sequence[Matrix]) -> Floats:
    """Return the (n, n) dot products of the rows of these tables laid side by side."""
    dense, rare = [], []
    for table in tables:
        if isinstance(table, np.ndarray):
            dense.append(table)
            continue
        if table.shape[0] <= _MOST_ROWS_ALL_SPARSE:
            rare.append(table)
            continue
        # The few common phrases cause most of the work, which dense multiplication does far faster.
        holders = np.bincount(table.indices, minlength=table.shape[1])
        is_common = holders > max(8, _DENSE_COLUMN_SHARE * table.shape[0])
        dense.append(table[:, is_common].toarray())
        rare.append(table[:, ~is_common])
    common = np.hstack([np.zeros((tables[0].shape[0], 0), dtype=np.float32), *dense])
    products: Floats = common @ common.T
    if rare:
        joined = sparse.hstack(rare, format="csr") if len(rare) > 1 else rare[0]
        # The products are symmetric, so only the bands below the diagonal are worked out.
        for start in range(0, len(products), _ROWS_PER_BAND):
            end = start + _ROWS_PER_BAND
            band = (joined[start:end] @ joined[:end].T).toarray()
            products[start:end, :end] += band
            products[:start, start:end] += band[:, :start].T
    return products


def similarities_in(tables: Sequence[Matrix]) -> Floats:
    """Return the (n_tables, n, n) dot products of the rows within each table."""
    return np.array([dot_products([table]) for table in tables])


def response_views(table: PhraseTable, point_of_row: Ints, behavior: Vectors) -> dict[str, View]:
    assert table.endings is not None
    reaches = np.arange(256)
    manner = _WHOLE_TEXT_WEIGHT + sum(bonus * (reaches <= span) for span, bonus in _OPENING_BONUSES.items())
    lengths, length_of_point = np.unique(table.lengths, return_inverse=True)
    return {
        "manner": View(WeightedPhrases(table, np.asarray(manner, dtype=np.float32)), point_of_row, 1.0),
        "behavior": View(behavior, point_of_row, 0.1, is_explored=True),
        "phrases": View(WeightedPhrases(table), point_of_row, 0.4),
        "ending": View(WeightedPhrases(table.endings), point_of_row, 0.03),
        "length": View(_length_bands(lengths), length_of_point[point_of_row], 0.1),
        "words": View(_rare_words(table), point_of_row, 0.1, is_explored=True),
    }


def prompt_views(table: PhraseTable, prompt_of_row: Ints) -> dict[str, View]:
    return {
        "prompt phrases": View(WeightedPhrases(table), prompt_of_row, 0.15),
        "prompt words": View(_rare_words(table), prompt_of_row, 0.05, is_explored=True),
    }


def strand_views(passages: Passages, names: Iterable[str]) -> dict[str, View]:
    """Return the views in `names`, each of the phrases of a role's turns or of the tools that were called."""
    tables = {name: passages.phrases_in(name) for name in names if name in _STRAND_WEIGHTS}
    return {
        name: View(each, np.arange(each.shape[0]), _STRAND_WEIGHTS[name]) for name, each in tables.items()
    }


def sibling_views(
    table: PhraseTable, prompt_of_row: Ints, point_of_row: Ints, behavior: Vectors
) -> dict[str, View]:
    """Return views of a row's prompt and of the other responses to it, or none if no prompt recurs."""
    if not (views := same_prompt_view(table, prompt_of_row)):
        return {}
    siblings = Siblings(behavior, point_of_row, prompt_of_row, _recurs(table, prompt_of_row)[prompt_of_row])
    return views | {"siblings": View(siblings, np.arange(len(prompt_of_row)), 0.45, is_portable=False)}


def same_prompt_view(table: PhraseTable, prompt_of_row: Ints) -> dict[str, View]:
    if not (recurs := _recurs(table, prompt_of_row)).any():
        return {}
    identities = sparse.csr_matrix(sparse.diags(recurs.astype(np.float32)))
    return {"same prompt": View(identities, prompt_of_row, 0.05, is_portable=False)}


def _recurs(prompts: PhraseTable, prompt_of_row: Ints) -> Bools:
    return np.asarray((np.bincount(prompt_of_row) > 1) & (prompts.lengths > 0))


def topic_view(point_of_row: Ints, topic: Vectors) -> dict[str, View]:
    """Return the view of the points' embeddings, which are unit vectors."""
    return {TOPIC_VIEW: View(topic, point_of_row, 0.05, is_portable=False)}


def _rare_words(table: PhraseTable) -> WeightedPhrases:
    """Weigh the words by TF-IDF."""
    is_word = table.phrases.is_word
    return WeightedPhrases(table, by_phrase=table.phrases.rarity * (is_word | ~is_word.any()))


def _length_bands(lengths: Ints) -> Floats:
    """Return overlapping bands of log length, so that a class may be of middling length too."""
    bands: Floats = normalize(np.exp(-((np.log1p(lengths)[:, None] - np.arange(0, 9, 0.5)) ** 2)))
    return bands.astype(np.float32)
