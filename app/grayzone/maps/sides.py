"""The two responses of each pair, read in a way that does not depend on which is A."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize

from grayzone.arrays import Floats, Ints, joined
from grayzone.maps.behavior import BehaviorSpace
from grayzone.maps.half_vectors import Vectors
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.vocabulary import Vocabulary, learn_vocabulary
from grayzone.store.points import Transcript
from grayzone.store.responses import Responses
from grayzone.store.texts import pages
from grayzone.store.turns import RIVAL

_MODEL_DIMENSIONS = 32
# Beside texts, the models only nudge a pair's place.
_MODEL_WEIGHT = 0.3
_ROWS_PER_PART = 10_000

# The models that gave each pair's A, and its B.
Models = tuple[Sequence[str], Sequence[str]] | None
# Takes a name, a count and a way to compute that many vectors. Returns them, from a cache if it has them.
Keep = Callable[[str, int, Callable[[], Floats]], Vectors]


class Pairs(NamedTuple):
    """The cells of each pair: A's and then B's. A model that is not known is ""."""

    prompts: Sequence[str]
    texts: tuple[Sequence[str], Sequence[str]]
    models: Models = None

    @classmethod
    def of(cls, rows: Responses) -> Self:
        return cls(rows.prompts, (rows.texts_by_row(), rows.rivals), rows.models)

    @classmethod
    def of_transcripts(cls, transcripts: Sequence[Transcript], models: Models) -> Self:
        rivals = [next((x.content for x in each.turns if x.after == RIVAL), "") for each in transcripts]
        return cls([x.prompt for x in transcripts], ([x.response for x in transcripts], rivals), models)

    def numbered(self) -> tuple[list[str], Ints]:
        """Return both sides' distinct texts, and the (2, n_rows) places of A and B among them."""
        # Each row's texts are sorted, so that swapping its sides leaves every table as it is.
        distinct = list(dict.fromkeys(chain.from_iterable(map(sorted, zip(*self.texts, strict=True)))))
        return distinct, _places(self.texts, distinct)


@dataclass(frozen=True, eq=False)
class Sides:
    """Both sides' distinct texts. `texts` and `models` are (2, n_rows) places in `table` and `names`."""

    table: PhraseTable
    vectors: Vectors
    texts: Ints
    names: list[str]
    models: Ints
    behavior: Vectors
    """Each row's unit vector of what both responses do, and of the models that gave them."""
    cosines: Vectors
    """(n_rows, 1): how alike the phrases of each row's two texts are."""

    @classmethod
    def read(
        cls,
        pairs: Pairs,
        vocabulary: Vocabulary | None = None,
        space: BehaviorSpace | None = None,
        names: Sequence[str] | None = None,
    ) -> Self:
        """Read pairs, and learn from them whatever is not given. The first of `names` is ""."""
        distinct, texts = pairs.numbered()
        table = (vocabulary or learn_vocabulary(distinct)).read(distinct)
        return cls.of(table, texts, pairs.models, space, names)

    @classmethod
    def of(
        cls,
        table: PhraseTable,
        texts: Ints,
        models: Models,
        space: BehaviorSpace | None = None,
        names: Sequence[str] | None = None,
        keep: Keep = lambda _name, _length, work_out: work_out(),
    ) -> Self:
        """Make the sides from the `table` of the distinct texts, and the pairs' places in it."""
        rows = texts.shape[1]
        named = [[name.strip() for name in side] for side in models or [[""] * rows] * 2]
        names = list(names or sorted({"", *chain(*named)}))
        places = _places(named, names)
        vectors = keep("side vectors", len(table), lambda: (space or BehaviorSpace.learn(table)).place(table))
        behavior = keep("pair behavior", rows, lambda: joined(list(_behavior(vectors, texts, names, places))))
        cosines = keep("pair cosines", rows, lambda: joined(list(_cosines(table, texts))))
        return cls(table, vectors, texts, names, places, behavior, cosines)


def _behavior(vectors: Vectors, texts: Ints, names: list[str], models: Ints) -> Iterator[Floats]:
    seeds = (np.random.default_rng(zlib.crc32(name.encode(errors="replace"))) for name in names)
    by_name = normalize([seed.normal(size=_MODEL_DIMENSIONS) for seed in seeds]).astype(np.float32)
    for start, stop in pages(texts.shape[1], _ROWS_PER_PART):
        (a, b), (of_a, of_b) = texts[:, start:stop], models[:, start:stop]
        parts = vectors[a] + vectors[b], _MODEL_WEIGHT * (by_name[of_a] + by_name[of_b])
        yield normalize(np.hstack(parts), copy=False)


def _cosines(table: PhraseTable, texts: Ints) -> Iterator[Floats]:
    for start, stop in pages(texts.shape[1], _ROWS_PER_PART):
        a, b = (table.take(side).evenly_weighted for side in np.sort(texts[:, start:stop], axis=0))
        yield np.asarray(a.multiply(b).sum(axis=1))


def _places(sides: Sequence[Sequence[str]], known: Sequence[str]) -> Ints:
    place = {each: at for at, each in enumerate(known)}
    return np.array([[place.get(each, 0) for each in side] for side in sides], dtype=np.int64)
