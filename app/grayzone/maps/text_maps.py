"""The topic map of texts about the rows, such as notes. It is only shown, so no prediction rests on it."""

import json
import warnings
import zlib
from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.maps.maps import Map, as_array, regions_in
from grayzone.maps.nearest import Neighbors, nearest_by
from grayzone.maps.text_vectors import StartEmbedder, TextVectors
from grayzone.maps.views import LAYING_OUT, Region
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.store.database import Database
from grayzone.store.row_texts import RowTexts
from grayzone.strings import digest

NO_TEXT = "(nothing said)"


@dataclass(frozen=True, eq=False)
class TextMap(Map):
    """A map of `texts`, each with one of the `vectors`. `text_of_point` indexes them, with -1 for none."""

    texts: list[str]
    authors: list[str]
    vectors: Floats
    text_of_point: Ints
    point_of_row: Ints

    def said_of(self, point: int) -> tuple[str, str]:
        """Return who wrote a point's text, and that text."""
        at = self.text_of_point[point]
        return ("", NO_TEXT) if at < 0 else (self.authors[at], self.texts[at])

    def point_vectors(self) -> Floats:
        """Return each point's vector, which is zero if it has no text."""
        return np.vstack([self.vectors, np.zeros_like(self.vectors[:1])])[self.text_of_point]

    def nearest(self, row: int, labeled: Bools) -> tuple[Neighbors, Neighbors]:
        if (own := self.text_of_point[self.point_of_row[row]]) < 0:
            return [], []
        cosines = np.append(self.vectors @ self.vectors[own], np.nan)[self.text_of_point]
        return nearest_by(cosines, self.point_of_row, row, labeled)


class TextMapper:
    """Computes and loads the map of one source's texts. Identical rows share a point, and so their texts."""

    def __init__(self, database: Database, point_of_row: Ints, said: RowTexts) -> None:
        self._database, self._cache = database, ArrayCache(database)
        if not len(said):
            raise GrayzoneError(f"There is nothing to map yet in “{said.source.label}”.")
        self._point_of_row, self._name = point_of_row, f"map of {said.source.of}"
        by_point: dict[int, dict[str, str]] = {}
        for point, text, author in zip(
            point_of_row[said.rows].tolist(), said.texts, said.authors, strict=True
        ):
            by_point.setdefault(point, {})[text] = author
        places: dict[str, int] = {}
        authors: dict[int, dict[str, None]] = {}
        self._text_of_point = np.full(int(point_of_row.max()) + 1, -1)
        for point, own in by_point.items():
            self._text_of_point[point] = at = places.setdefault("\n".join(own), len(places))
            authors.setdefault(at, {}).update(dict.fromkeys(own.values()))
        self.texts, self._authors = list(places), [", ".join(own) for own in authors.values()]

    def finished(self, model: str | None = None) -> TextMap | None:
        """Return the stored map, if it is of the texts as they now are, and by `model` if one is named."""
        for recipe in self._cache.recipes(self._name):
            used = recipe.partition(" by ")[2]
            if recipe != self._recipe(model or used):
                continue
            points = self._cache.load_whole(self._name, recipe, len(self._text_of_point))
            named, known = self._cache.load(f"regions on {self._name}", recipe), self._vectors(used)
            if points is not None and named is not None and not len(known.missing()):
                said = self.texts, self._authors, known.vectors(), self._text_of_point, self._point_of_row
                return TextMap(points["xy"], regions_in(named), points["region"], False, *said)
        return None

    def unembedded(self, model: str) -> list[str]:
        return [self.texts[at] for at in self._vectors(model).missing()]

    def compute(self, model: str, start_embedder: StartEmbedder, progress: Progress) -> None:
        """Embed the texts that `model` has not read yet, and lay them all out."""
        if self.finished(model):
            return
        known = self._vectors(model)
        known.embed(start_embedder, progress)
        progress(f"{LAYING_OUT} the topic map", 0, 0)
        xy, regions, region_of = _lay_out(self.texts, known.vectors(), self._text_of_point)
        points = np.empty(len(xy), dtype=[("xy", "f4", 2), ("region", "i4")])
        points["xy"], points["region"] = xy, region_of
        with self._database.transaction():
            self._cache.store(f"regions on {self._name}", self._recipe(model), as_array(regions), alone=True)
            self._cache.store(self._name, self._recipe(model), points, alone=True)

    def _recipe(self, model: str) -> str:
        return f"{digest(json.dumps(self.texts))} {zlib.crc32(self._text_of_point.tobytes())} by {model}"

    def _vectors(self, model: str) -> TextVectors:
        return TextVectors(self._cache, model, self.texts)


def _lay_out(texts: list[str], vectors: Floats, text_of_point: Ints) -> tuple[Floats, list[Region], Ints]:
    """Return the points' places, the regions and each point's. Points with no text get a strip apart."""
    from grayzone.maps.layout import umap_layout
    from grayzone.maps.regions import name_by_subject

    random, has_text = np.random.default_rng(0), text_of_point >= 0
    own, xy, region_of = text_of_point[has_text], np.zeros((len(has_text), 2)), np.full(len(has_text), -1)
    xy[has_text] = umap_layout(vectors)[own]
    with warnings.catch_warnings():
        # Where there are few distinct texts, there are rightly fewer regions.
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        regions, region_of[has_text] = name_by_subject([texts[at] for at in own], xy[has_text])
    # Points that share a text each need a spot of their own to be clicked.
    xy[has_text] += 0.1 * np.log2(np.bincount(own))[own, None].clip(max=3) * random.normal(size=(len(own), 2))
    if not has_text.all():
        low, high = xy[has_text].min(axis=0), xy[has_text].max(axis=0)
        width, height = np.maximum(high - low, 4)
        corner, size = np.array([high[0] + 0.12 * width, low[1]]), np.array([0.12 * width, height])
        xy[~has_text] = corner + size * random.random((int((~has_text).sum()), 2))
        # It is the last of the coarse regions, which come before the fine ones.
        region_of[~has_text] = coarse = int(region_of.max()) + 1
        regions.insert(coarse, Region(NO_TEXT, *map(float, corner + size / 2)))
    return xy, regions, region_of
