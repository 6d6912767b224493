"""Notes as vectors: TF-IDF of their words, joined with embeddings where a model is on this machine."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from grayzone.arrays import Floats, Ints
from grayzone.maps.embedding import Encoder, download_needed, load_encoder, model_for
from grayzone.maps.text_vectors import TextVectors
from grayzone.progress import Progress, no_progress
from grayzone.store.cache import ArrayCache
from grayzone.themes.words import MOST_CHARACTERS, is_filler, stems

# Beyond this many texts, embedding takes minutes, and words alone have plenty to go by.
_MOST_EMBEDDED = 20_000
_LEAST_KEPT = 100
# Filler tells how a note is put, as in "should have been". Among a few notes it matches by chance.
_FILLER_WEIGHT, _NOTES_FOR_FULL_FILLER = 0.3, 100
# Below this likeness two notes share no more than a stray word, by words alone and with embeddings.
_ALIKE_BY_WORDS, _ALIKE_WITH_EMBEDDINGS = 0.1, 0.2
_CELLS_AT_ONCE = 4_000_000


class Vectors:
    """The vectors of some texts. `joined` has unit rows to group by, in which both parts weigh the same."""

    def __init__(self, texts: Sequence[str], embeddings: Floats | None = None) -> None:
        # A text with no words, such as "??", is its own term.
        counter = CountVectorizer(analyzer=_terms, dtype=np.float32)
        counts = counter.fit_transform(texts)
        terms = [term.split() for term in counter.get_feature_names_out()]
        weights = TfidfTransformer(sublinear_tf=True, norm=None).fit_transform(counts)
        is_content = np.array([not all(map(is_filler, term)) for term in terms])
        recurs = counts.getnnz(axis=0) > 1
        filler = np.clip(len(texts) / _NOTES_FOR_FULL_FILLER, _FILLER_WEIGHT, 1)
        shared = normalize(weights @ sparse.diags(recurs * np.where(is_content, 1, filler), dtype=np.float32))
        shared = shared[:, recurs | (np.arange(len(terms)) == 0)]
        # Words that no other note has stay in, since they are what makes a note unlike the others.
        is_plain_word = is_content & np.array([len(term) == 1 for term in terms])
        self._words = normalize(weights @ sparse.diags(is_plain_word, dtype=np.float32))
        self._embeddings = embeddings
        self.lengths = np.array([len(text) for text in texts]).clip(80, MOST_CHARACTERS)
        parts = [shared] if embeddings is None else [shared, sparse.csr_matrix(embeddings)]
        self.joined = normalize(sparse.hstack(parts, format="csr", dtype=np.float32))
        self.least_alike = _ALIKE_BY_WORDS if embeddings is None else _ALIKE_WITH_EMBEDDINGS

    def likeness(self, these: Ints, those: Ints) -> Iterator[Floats]:
        """Yield how alike each of `these` texts is to each of `those`, up to 1, a block of rows at a time."""
        words = self._words[those].T.tocsr()
        step = max(1, _CELLS_AT_ONCE // len(those))
        for start in range(0, len(these), step):
            block = these[start : start + step]
            alike = (self._words[block] @ words).toarray()
            if self._embeddings is not None:
                alike = (alike + self._embeddings[block] @ self._embeddings[those].T) / 2
            yield alike


def embedded(texts: Sequence[str], cache: ArrayCache, progress: Progress = no_progress) -> Floats | None:
    """Return the texts' embeddings, or None if that would take a download or too long."""
    if not 0 < len(set(texts)) <= _MOST_EMBEDDED or download_needed(model := model_for(texts)):
        return None
    known = TextVectors(cache, model, texts)
    # A few notes are quicker to embed again than to keep through every rewording.
    known.embed(lambda own, _: lambda part: _encoder(model)(own[part]), progress, least_kept=_LEAST_KEPT)
    return known.vectors()


@lru_cache(maxsize=1)
def _encoder(model: str) -> Encoder:
    return load_encoder(model, download=False)


def _terms(text: str) -> list[str]:
    words = stems(text)
    return [*words, *map(" ".join, pairwise(words))] or [text.strip()[:20]]
