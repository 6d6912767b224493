"""A project's vectors and maps: computed once, then read from its cache."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.maps import embedding
from grayzone.maps.half_vectors import Vectors, held
from grayzone.maps.nearest import Neighbors, nearest_by
from grayzone.maps.views import BEHAVIOR, BEHAVIOR_VERSION, FEW_ADDED, LAYING_OUT, TOPIC, VIEWS, Region
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.store.database import Database
from grayzone.store.responses import Responses

if TYPE_CHECKING:
    from grayzone.maps.features import Features

TEXTS_PER_PART = 256
# Raised whenever regions are drawn or named otherwise, so that stored ones are worked out again.
_REGIONS_VERSION = 4

Number = TypeVar("Number", bound=np.generic)
Embedder: TypeAlias = Callable[[slice], Floats]


@dataclass(frozen=True, eq=False)
class Map:
    """A layout with its regions. A provisional one is a quick projection that stands in for UMAP.

    `xy` is (n_points, 2). `region_of_point` indexes `regions`, and is -1 on a provisional or tiny map.
    Smaller regions within those follow them in `regions`, only to be named on the map.
    """

    xy: Floats
    regions: list[Region]
    region_of_point: Ints
    provisional: bool

    @property
    def named_regions(self) -> list[Region]:
        """The first region of each name."""
        first = {region.name: region for region in reversed(self.regions)}
        return [region for region in self.regions if region.name and first[region.name] is region]


class Maps:
    """A project's two maps, and the vectors behind them.

    Only `compute` imports UMAP or torch, so the window may call all the rest in its own process. Even
    scikit-learn is imported only where it is used, so that a finished map shows without waiting for it.
    """

    def __init__(self, database: Database, responses: Responses) -> None:
        self._database = database
        self._cache = ArrayCache(database)
        self._responses = responses
        self._lock = threading.Lock()
        self._features: Features | None = None
        self._cosines: tuple[Vectors, int, Floats] | None = None
        self._topic: tuple[str, Vectors | None] = "", None

    @property
    def embedding_model(self) -> str:
        """The model behind the finished topic map, or the default where there is none yet."""
        return self._database.setting("embedding_model", embedding.DEFAULT_MODEL)

    @cached_property
    def topic_texts(self) -> Sequence[str]:
        """The texts that the topic map is of: the distinct responses, or each distinct pair's request."""
        rows = self._responses
        if not rows.has_pairs:
            return rows.distinct_texts
        # A pair without a request goes by its responses, and a bare vote by its models.
        sides = zip(rows.prompts, rows.texts_by_row(), rows.rivals, self._models(), strict=True)
        topics = [
            prompt.strip() or "\n\n".join(sorted((a, b))).strip() or " ".join(models)
            for prompt, a, b, models in sides
        ]
        return [topics[row] for row in rows.first_rows]

    def suited_model(self) -> str:
        """Return the default model for the responses' language."""
        return embedding.model_for(self.topic_texts)

    def features(self) -> "Features":
        from grayzone.maps.features import Features

        with self._lock:
            self._features = self._features or Features(self._cache, self._responses)
            return self._features

    def behavior_vectors(self) -> Vectors:
        return self.features().behavior()

    def topic_vectors(self) -> Vectors | None:
        """Return the embeddings, if they have been computed."""
        return self.topic()[1]

    def topic_source(self) -> str:
        """Return the recipe that `topic` would give, without reading the embeddings."""
        recipe = self._recipe(TOPIC)
        return recipe if self._cache.is_whole("embeddings", recipe, self._count(recipe)) else ""

    def topic(self) -> tuple[str, Vectors | None]:
        """Return the embeddings with their recipe, which is "" while there are none."""
        recipe = self._recipe(TOPIC)
        if self._topic[1] is None or self._topic[0] != recipe:
            stored = self._cache.load_whole("embeddings", recipe, self._count(recipe))
            self._topic = recipe, None if stored is None else held(self._by_point(recipe, stored))
        recipe, vectors = self._topic
        return "" if vectors is None else recipe, vectors

    def vectors(self, view: str) -> Vectors | None:
        return self.behavior_vectors() if view == BEHAVIOR else self.topic_vectors()

    def nearest(self, view: str, row: int, labeled: Bools) -> tuple[Neighbors, Neighbors]:
        """Return `nearest_by` the view's vectors, or by behavior while it has none."""
        vectors, point_of_row = self.vectors(view), self._responses.point_of_row
        if vectors is None:
            vectors = self.behavior_vectors()
        # A row is asked about again after each refit.
        if (known := self._cosines) is None or known[0] is not vectors or known[1] != row:
            known = self._cosines = vectors, row, vectors @ vectors[point_of_row[row]]
        return nearest_by(known[2], point_of_row, row, labeled)

    def finished_map(self, view: str) -> Map | None:
        return self._stored_map(view, self._recipe(view))

    def behavior_map(self) -> Map:
        """Return the finished behavior map, or else a provisional one."""
        return self.finished_map(BEHAVIOR) or self._provisional_map

    def compute(self, view: str, progress: Progress, *, model: str | None, download: bool) -> None:
        """Finish a map, unless it is in the cache. An interrupted embedding resumes where it stopped."""
        from grayzone.maps.layout import extend_layout, umap_layout

        if view not in VIEWS:
            raise GrayzoneError(f"There is no map {view!r}. The maps are: {', '.join(VIEWS)}.")
        if view == TOPIC:
            model = model or self._own_model()
            self.embed(model, partial(local_embedder, model, download, progress, self.topic_texts), progress)
        if self.finished_map(view):
            return
        progress(f"{LAYING_OUT} the {view} map", 0, 0)
        vectors, earlier = self.vectors(view), self._cache.load(f"{view} map", self._recipe(view))
        assert vectors is not None
        if len(vectors) > (count := self._count(self._recipe(view))):
            vectors = vectors[np.unique(self._responses.text_of_point, return_index=True)[1]]
        if earlier is not None and (1 - FEW_ADDED) * count <= len(earlier) < count:
            self.store_map(view, extend_layout(vectors, np.arange(len(earlier)), earlier))
        else:
            self.store_map(view, umap_layout(vectors))

    def store_map(self, view: str, xy: Floats) -> None:
        recipe = self._recipe(view)
        named, region_of = self._find_regions(view, recipe, xy)
        with self._database.transaction():
            self._store_regions(view, recipe, named, region_of)
            self._cache.store(f"{view} map", recipe, xy)

    def store_embeddings(self, recipe: str, vectors: Floats, start: int = 0) -> None:
        """Store vectors. A model's bare name is the recipe of those that it made from the texts verbatim."""
        self._cache.store("embeddings", recipe, vectors.astype(np.float16), start)

    def embed(self, name: str, start_embedder: Callable[[bool], Embedder], progress: Progress) -> None:
        """Make `name` the source of the topic map, and get those of its vectors that are not stored yet.

        `start_embedder` is told whether the texts are to be read verbatim.
        """
        recipe = self._topic_recipe(name)
        stored = self._cache.load("embeddings", recipe)
        done, count = 0 if stored is None else len(stored), self._count(recipe)
        if done < count:
            progress("Loading the embedding model", 0, 0)
            embedder = start_embedder(recipe == name)
            for start in range(done, count, TEXTS_PER_PART):
                progress("Embedding responses", start, count)
                self.store_embeddings(recipe, embedder(slice(start, start + TEXTS_PER_PART)), start)
        if name != self.embedding_model:
            self._database.store_setting("embedding_model", name)

    @cached_property
    def _provisional_map(self) -> Map:
        from grayzone.maps.layout import principal_layout

        xy = principal_layout(self.behavior_vectors())
        return Map(xy, [], np.full(len(xy), -1), provisional=True)

    def _own_model(self) -> str:
        """Return the model that the stored vectors came from, or else the one that suits the responses."""
        name = self.embedding_model
        # A project may be anyone's, so no model but a default is fetched because the project names it.
        is_default = name in (embedding.DEFAULT_MODEL, embedding.MULTILINGUAL_MODEL)
        is_begun = self._recipe(TOPIC) in self._cache.recipes("embeddings")
        return name if (is_default and is_begun) or self.topic_source() else self.suited_model()

    def _recipe(self, view: str) -> str:
        if view != BEHAVIOR:
            return self._topic_recipe(self.embedding_model)
        return _behavior_recipe(of_runs=self._responses.has_turns)

    def _topic_recipe(self, name: str) -> str:
        """Return a model's recipe. Verbatim vectors, as the demos have, are only joined by their like."""
        return name if name in self._cache.recipes("embeddings") else embedding.recipe_of(name)

    def _count(self, recipe: str) -> int:
        """Return an array's length. What goes by the responses alone is stored by text, and not by point."""
        return len(self._responses.texts if self._is_by_point(recipe) else self._responses.distinct_texts)

    def _is_by_point(self, recipe: str) -> bool:
        return self._responses.has_pairs or recipe == _behavior_recipe(of_runs=True)

    def _models(self) -> list[list[str]]:
        """Return each pair's models, whichever side they are on."""
        blank = [""] * len(self._responses)
        return list(map(sorted, zip(*self._responses.models or (blank, blank), strict=True)))

    def _stored_map(self, view: str, recipe: str) -> Map | None:
        xy = self._cache.load_whole(f"{view} map", recipe, self._count(recipe))
        if xy is None:
            return None
        named = self._cache.load(f"{view} regions", _regions_recipe(recipe))
        region_of = self._cache.load_whole(f"{view} region of point", _regions_recipe(recipe), len(xy))
        if named is None or region_of is None:
            # The layout outlives a change in how its regions are named.
            named, region_of = self._find_regions(view, recipe, xy)
            with suppress(GrayzoneError):  # A read-only project shows them all the same.
                self._store_regions(view, recipe, named, region_of)
        xy, region_of = self._by_point(recipe, xy), self._by_point(recipe, region_of)
        return Map(xy, regions_in(named), region_of, provisional=False)

    def _find_regions(self, view: str, recipe: str, xy: Floats) -> tuple[NDArray[np.void], Ints]:
        from grayzone.maps import regions

        rows = self._responses
        if view == TOPIC:
            found, region_of = regions.name_by_subject(self.topic_texts, xy)
        elif rows.has_pairs:
            texts, models = rows.texts_by_row(), self._models()
            pairs = [(sorted((texts[at], rows.rivals[at])), models[at]) for at in rows.first_rows]
            found, region_of = regions.name_pairs(pairs, xy)
        elif recipe == _behavior_recipe(of_runs=True):
            transcripts = rows.transcripts()
            found, region_of = regions.name_by_conduct([transcripts[row] for row in rows.first_rows], xy)
        else:
            found, region_of = regions.name_by_wording(rows.distinct_texts, xy)
        return as_array(found), region_of

    def _store_regions(self, view: str, recipe: str, named: NDArray[np.void], region_of: Ints) -> None:
        with self._database.transaction():
            self._cache.store(f"{view} regions", _regions_recipe(recipe), named)
            self._cache.store(f"{view} region of point", _regions_recipe(recipe), region_of)

    def _by_point(self, recipe: str, stored: NDArray[Number]) -> NDArray[Number]:
        is_by_text = self._responses.has_turns and not self._is_by_point(recipe)
        return stored[self._responses.text_of_point] if is_by_text else stored


def as_array(regions: list[Region]) -> NDArray[np.void]:
    named = [(region.name, region.x, region.y) for region in regions]
    return np.array(named, dtype=[("name", "U40"), ("x", "f4"), ("y", "f4")])


def regions_in(named: NDArray[np.void]) -> list[Region]:
    return [Region(str(name), float(x), float(y)) for name, x, y in named]


def local_embedder(
    model: str, download: bool, progress: Progress, texts: Sequence[str], verbatim: bool
) -> Embedder:
    if download and (needed := embedding.download_needed(model)):
        progress(f"Downloading {needed}", 0, 0)
    encode = embedding.load_encoder(model, download=download, verbatim=verbatim)
    return lambda points: encode(texts[points])


def _behavior_recipe(*, of_runs: bool) -> str:
    return f"behavior {BEHAVIOR_VERSION}" + (" of runs" if of_runs else "")


def _regions_recipe(map_recipe: str) -> str:
    return f"{map_recipe}, regions {_REGIONS_VERSION}"
