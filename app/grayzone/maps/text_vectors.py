"""Embeddings of notes and other texts, kept by each text's digest, so that none is embedded or paid twice."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Floats, Ints, first_places
from grayzone.errors import GrayzoneError
from grayzone.maps.embedding import recipe_of
from grayzone.maps.maps import TEXTS_PER_PART, Embedder
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.strings import digest

_NAME = "embeddings of texts"
# Takes the texts to embed, and whether they are to be read verbatim.
StartEmbedder: TypeAlias = Callable[[Sequence[str], bool], Embedder]


class TextVectors:
    """One model's vectors of some texts, as far as the cache has them."""

    def __init__(self, cache: ArrayCache, model: str, texts: Sequence[str]) -> None:
        self._cache, self._recipe, self._texts = cache, recipe_of(model), texts
        self._digests = np.array(list(map(digest, texts)), dtype=np.int64)
        stored = cache.load(_NAME, self._recipe)
        self._parts = [] if stored is None else [stored]

    def missing(self) -> Ints:
        """Return the first place of each distinct text that has no vector yet."""
        firsts = first_places(self._digests)
        known = np.concatenate([self._digests[:0], *(part["digest"] for part in self._parts)])
        return firsts[~np.isin(self._digests[firsts], known)]

    def embed(self, start_embedder: StartEmbedder, progress: Progress, *, least_kept: int = 1) -> None:
        """Get the missing vectors. A part of fewer than `least_kept` is not stored."""
        if not len(missing := self.missing()):
            return
        embedder = start_embedder([self._texts[at] for at in missing], False)
        for start in range(0, len(missing), TEXTS_PER_PART):
            progress("Embedding texts", start, len(missing))
            vectors = embedder(own := slice(start, start + TEXTS_PER_PART))
            part = np.empty(len(vectors), dtype=[("digest", "i8"), ("vector", "f2", vectors.shape[1:])])
            part["digest"], part["vector"] = self._digests[missing[own]], vectors
            if len(part) >= least_kept:
                with suppress(GrayzoneError):  # The project may be read-only.
                    self._cache.store(_NAME, self._recipe, part, sum(map(len, self._parts)))
            self._parts.append(part)

    def vectors(self) -> Floats:
        """Return each text's vector. None may be missing."""
        known = np.concatenate(self._parts)
        order = np.argsort(known["digest"])
        at = order[np.searchsorted(known["digest"][order], self._digests)]
        return np.asarray(known["vector"][at], dtype=np.float32)
