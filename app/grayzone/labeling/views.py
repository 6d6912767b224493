"""The ways in which two rows can be alike. The labels decide how much each one counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from grayzone.arrays import Floats, Ints
from grayzone.maps.behavior import principal_directions
from grayzone.maps.phrases import PhraseTable, clip, join_tokens, phrase_table, tokens

# A phrase counts again for each of these openings that holds it: a response soon shows what it will do.
_OPENING_BONUSES = {6: 0.25, 24: 0.25, 64: 0.2}
_WHOLE_TEXT_WEIGHT = 0.3
_ENDING_TOKENS = 24
_SKETCH_DIMENSIONS = 48
_DENSE_COLUMN_SHARE = 0.03


@dataclass(frozen=True)
class View:
    """Features whose dot products say how alike rows are. Rows that must agree share an item."""

    features: Floats | sparse.csr_matrix
    """(n_items, n_features) float32."""
    item_of_row: Ints
    prior_weight: float
    """How much the view counts until the labels say otherwise."""
    sketch: Floats | None = None
    """(n_items, a few) dense stand-in for the features, in the views that the queue explores."""

    def similarities(self, rows: Ints) -> Floats:
        """(len(rows), len(rows)) dot products."""
        features = self.features[self.item_of_row[rows]]
        if isinstance(features, np.ndarray):
            return np.asarray(features @ features.T)
        # The few common phrases cause most of the work, which dense multiplication does far faster.
        holders = np.bincount(features.indices, minlength=features.shape[1])
        is_common = holders > max(8, _DENSE_COLUMN_SHARE * len(rows))
        common, rare = features[:, is_common].toarray(), features[:, ~is_common]
        return np.asarray(common @ common.T + (rare @ rare.T).toarray())


def response_views(
    documents: Sequence[Sequence[str]], phrases: PhraseTable, point_of_row: Ints, behavior: Floats
) -> dict[str, View]:
    """Views of the tokenized responses, one for each point."""
    manner = _WHOLE_TEXT_WEIGHT * phrases.presence
    for span, bonus in _OPENING_BONUSES.items():
        manner += bonus * phrases.presence_in([document[:span] for document in documents])
    ending = phrases.presence_in([document[-_ENDING_TOKENS:] for document in documents])
    words = _rare_words(phrases)
    return {
        "manner": View(normalize(manner), point_of_row, 1.0),
        "behavior": View(behavior, point_of_row, 0.1, behavior),
        "phrases": View(normalize(phrases.presence), point_of_row, 0.4),
        "ending": View(normalize(ending), point_of_row, 0.03),
        "length": View(_length_bands(documents), point_of_row, 0.1),
        "words": View(words, point_of_row, 0.1, principal_directions(words, _SKETCH_DIMENSIONS)),
    }


def prompt_views(prompts: Sequence[str], point_of_row: Ints, behavior: Floats) -> dict[str, View]:
    """Views of each row's prompt; none if the prompts tell no rows apart."""
    numbers: dict[str, int] = {}
    prompt_of_row = np.array([numbers.setdefault(prompt, len(numbers)) for prompt in prompts])
    if len(numbers) < 2:
        return {}
    documents = [tokens(clip(prompt)) for prompt in numbers]
    phrases = phrase_table(documents)
    words = _rare_words(phrases)
    views = {
        "prompt phrases": View(normalize(phrases.presence), prompt_of_row, 0.15),
        "prompt words": View(words, prompt_of_row, 0.05, principal_directions(words, _SKETCH_DIMENSIONS)),
    }
    shared = np.bincount(prompt_of_row)[prompt_of_row] > 1
    shared &= np.array([bool(document) for document in documents])[prompt_of_row]
    if shared.any():
        members = sparse.csr_matrix((shared.astype(np.float32), prompt_of_row, np.arange(len(prompts) + 1)))
        siblings = _sibling_behavior(members, behavior[point_of_row])
        views["same prompt"] = View(members, np.arange(len(prompts)), 0.05)
        views["siblings"] = View(siblings, np.arange(len(prompts)), 0.45)
    return views


def embedding_views(point_of_row: Ints, topic: Floats | None, opening: Floats | None) -> dict[str, View]:
    """Views of whichever sentence embeddings there are."""
    return {
        name: View(normalize(vectors).astype(np.float32), point_of_row, prior_weight)
        for name, vectors, prior_weight in (("topic", topic, 0.05), ("opening", opening, 0.2))
        if vectors is not None
    }


def _rare_words(table: PhraseTable) -> sparse.csr_matrix:
    """TF-IDF of words. In scripts without spaces a pair of characters is the nearest thing to a word."""
    is_word = np.array([_is_word(phrase.split()) for phrase in table.phrases])
    presence = table.presence[:, is_word] if is_word.any() else table.presence
    return TfidfTransformer().fit_transform(presence)


def _is_word(phrase: Sequence[str]) -> bool:
    return len(phrase) == 1 or (len("".join(phrase)) == 2 and join_tokens(phrase).isalpha())


def _length_bands(documents: Sequence[Sequence[str]]) -> Floats:
    """Overlapping bands of log length, so that a class may be of middling length too."""
    lengths = np.log1p([len(document) for document in documents])
    bands: Floats = normalize(np.exp(-((lengths[:, None] - np.arange(0, 9, 0.5)) ** 2)))
    return bands.astype(np.float32)


def _sibling_behavior(members: sparse.csr_matrix, behavior: Floats) -> Floats:
    """How the other responses to a row's prompt differ from the usual, given (row, prompt) membership."""
    unusual = behavior - behavior.mean(axis=0)
    sizes = members @ (members.T @ np.ones((len(behavior), 1), dtype=np.float32))
    others = members @ (members.T @ unusual) - unusual * (sizes > 0)
    return np.asarray(others / np.maximum(sizes - 1, 1), dtype=np.float32)
