"""A project's vectors and maps: computed once, then read from its cache."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.maps import behavior, embedding, regions
from grayzone.maps.embedding import Embeddings
from grayzone.maps.layout import principal_layout, umap_layout
from grayzone.maps.regions import Region
from grayzone.maps.views import BEHAVIOR, TOPIC, VIEWS
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.store.database import Database
from grayzone.store.responses import Responses

_TEXTS_PER_PART = 128

Embedder: TypeAlias = Callable[[slice], Embeddings]


@dataclass(frozen=True, eq=False)
class Map:
    """`xy` is (n_points, 2). A provisional map is a quick projection that stands in for UMAP."""

    xy: Floats
    regions: list[Region]
    provisional: bool


class Atlas:
    """Only `compute` imports UMAP or torch, so the window may call all the rest in its own process."""

    def __init__(self, database: Database, responses: Responses) -> None:
        self._database = database
        self._cache = ArrayCache(database)
        self._responses = responses
        self._count = len(responses.rows_per_point)
        self._lock = threading.RLock()
        self._behavior: Floats | None = None
        self._embeddings: Embeddings | None = None

    @property
    def embedding_model(self) -> str:
        """The model behind the finished topic map, or the default where there is none yet."""
        return self._database.setting("embedding_model", embedding.DEFAULT_MODEL)

    def behavior_vectors(self) -> Floats:
        with self._lock:
            if self._behavior is None:
                stored = self._cache.load_whole("behavior vectors", self._recipe(BEHAVIOR), self._count)
                self._behavior = (
                    behavior.behavior_vectors(self._responses.texts) if stored is None else stored
                )
            return self._behavior

    def embeddings(self) -> Embeddings | None:
        """The embeddings, if they have been computed."""
        with self._lock:
            model = self.embedding_model
            if self._embeddings is None or self._embeddings.model != model:
                self._embeddings = self._stored_embeddings(model)
            return self._embeddings

    def vectors(self, view: str) -> Floats | None:
        if view == BEHAVIOR:
            return self.behavior_vectors()
        embeddings = self.embeddings()
        return embeddings.topic if embeddings else None

    def similarities(self, view: str, point: int) -> Floats:
        """(n_points,) cosine to `point` by the view's vectors, or by behavior while it has none."""
        vectors = self.vectors(view)
        if vectors is None:
            vectors = self.behavior_vectors()
        return np.asarray(vectors @ vectors[point])

    def finished_map(self, view: str) -> Map | None:
        recipe = self._recipe(view)
        xy = self._cache.load_whole(f"{view} map", recipe, self._count)
        named = self._cache.load(f"{view} regions", recipe)
        if xy is None or named is None:
            return None
        return Map(xy, [Region(str(name), float(x), float(y)) for name, x, y in named], provisional=False)

    def behavior_map(self) -> Map:
        """The finished behavior map, or else a provisional one."""
        return self.finished_map(BEHAVIOR) or self._provisional_map

    def compute(self, view: str, progress: Progress, *, model: str | None, download: bool) -> None:
        """Finish a map, unless it is in the cache. An interrupted embedding resumes where it stopped."""
        if view not in VIEWS:
            raise GrayzoneError(f"There is no map {view!r}. The maps are: {', '.join(VIEWS)}.")
        if view == TOPIC:
            # A project may be anyone's, so a model that it names but has no vectors from is not fetched.
            own = self.embedding_model if self.embeddings() else embedding.DEFAULT_MODEL
            self.embed(model or own, partial(self._local_embedder, model or own, download), progress)
        if self.finished_map(view) or (vectors := self.vectors(view)) is None:
            return
        progress(f"Laying out the {view} map", 0, 0)
        recipe = self._recipe(view)
        if view == BEHAVIOR:
            self._cache.store("behavior vectors", recipe, vectors)
        self.store_map(view, umap_layout(vectors))

    def store_map(self, view: str, xy: Floats) -> None:
        name = regions.name_by_wording if view == BEHAVIOR else regions.name_by_subject
        named = [(region.name, region.x, region.y) for region in name(self._responses.texts, xy)]
        table = np.array(named, dtype=[("name", "U40"), ("x", "f4"), ("y", "f4")])
        self._cache.store(f"{view} regions", self._recipe(view), table)
        self._cache.store(f"{view} map", self._recipe(view), xy)

    def store_embeddings(self, embeddings: Embeddings, start: int = 0) -> None:
        both = np.stack([embeddings.topic, embeddings.opening], axis=1)
        self._cache.store("embeddings", embeddings.model, both.astype(np.float16), start)

    @cached_property
    def _provisional_map(self) -> Map:
        return Map(principal_layout(self.behavior_vectors()), [], provisional=True)

    def _recipe(self, view: str) -> str:
        method = f"behavior {behavior.VERSION}" if view == BEHAVIOR else self.embedding_model
        return f"{method}, {self._count} points"

    def _stored_embeddings(self, model: str) -> Embeddings | None:
        both = self._cache.load_whole("embeddings", model, self._count)
        if both is None:
            return None
        return Embeddings(model, both[:, 0].astype(np.float32), both[:, 1].astype(np.float32))

    def embed(self, name: str, start_embedder: Callable[[], Embedder], progress: Progress) -> None:
        """Make `name` the source of the topic map, and get those of its vectors that are not stored yet."""
        stored = self._cache.load("embeddings", name)
        done = 0 if stored is None else len(stored)
        if done < self._count:
            progress("Loading the embedding model", 0, 0)
            embedder = start_embedder()
            for start in range(done, self._count, _TEXTS_PER_PART):
                progress("Embedding responses", start, self._count)
                self.store_embeddings(embedder(slice(start, start + _TEXTS_PER_PART)), start)
        if name != self.embedding_model:
            self._database.store_setting("embedding_model", name)

    def _local_embedder(self, model: str, download: bool) -> Embedder:
        encode = embedding.load_encoder(model, download=download)
        return lambda points: Embeddings.of(self._responses.texts[points], model, encode)
