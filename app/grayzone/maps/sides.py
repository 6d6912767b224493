"""The two responses of each pair, read in a way that does not depend on which is A."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize

from grayzone.arrays import Floats, Ints
from grayzone.maps.behavior import BehaviorSpace
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.vocabulary import Vocabulary, learn_vocabulary
from grayzone.store.points import Transcript
from grayzone.store.responses import Responses
from grayzone.store.turns import RIVAL

_MODEL_DIMENSIONS = 32
# Beside texts, the models only nudge a pair's place.
_MODEL_WEIGHT = 0.3


class Pairs(NamedTuple):
    """The cells of each pair: A's and then B's. A model that is not known is ""."""

    prompts: Sequence[str]
    texts: tuple[Sequence[str], Sequence[str]]
    models: tuple[Sequence[str], Sequence[str]] | None = None

    @classmethod
    def of(cls, rows: Responses) -> Self:
        distinct = list(rows.distinct_texts)
        return cls(rows.prompts, ([distinct[at] for at in rows.text_of_row], rows.rivals), rows.models)

    @classmethod
    def of_transcripts(
        cls, transcripts: Sequence[Transcript], models: tuple[Sequence[str], Sequence[str]] | None
    ) -> Self:
        rivals = [next((x.content for x in each.turns if x.after == RIVAL), "") for each in transcripts]
        return cls([x.prompt for x in transcripts], ([x.response for x in transcripts], rivals), models)


@dataclass(frozen=True, eq=False)
class Sides:
    """Both sides' distinct texts. `texts` and `models` are (2, n_rows) places in `table` and `names`."""

    table: PhraseTable
    space: BehaviorSpace
    vectors: Floats
    texts: Ints
    names: list[str]
    models: Ints

    @classmethod
    def read(
        cls,
        pairs: Pairs,
        vocabulary: Vocabulary | None = None,
        space: BehaviorSpace | None = None,
        names: Sequence[str] | None = None,
    ) -> Self:
        """Read pairs, and learn from them whatever is not given. The first of `names` is ""."""
        # Each row's texts are sorted, so that swapping its sides leaves every table as it is.
        distinct = list(dict.fromkeys(chain.from_iterable(map(sorted, zip(*pairs.texts, strict=True)))))
        table = (vocabulary or learn_vocabulary(distinct)).read(distinct)
        space = space or BehaviorSpace.learn(table)
        models = [[name.strip() for name in side] for side in pairs.models or [[""] * len(pairs.prompts)] * 2]
        names = list(names or sorted({"", *chain(*models)}))
        texts = _places(pairs.texts, distinct)
        return cls(table, space, space.place(table), texts, names, _places(models, names))

    def behavior(self, rows: Ints) -> Floats:
        """Return unit vectors of what both responses do, and of the models that gave them."""
        seeds = (np.random.default_rng(zlib.crc32(name.encode(errors="replace"))) for name in self.names)
        by_name = normalize([seed.normal(size=_MODEL_DIMENSIONS) for seed in seeds]).astype(np.float32)
        (a, b), (of_a, of_b) = self.texts[:, rows], self.models[:, rows]
        parts = self.vectors[a] + self.vectors[b], _MODEL_WEIGHT * (by_name[of_a] + by_name[of_b])
        return np.asarray(normalize(np.hstack(parts), copy=False))


def _places(sides: Sequence[Sequence[str]], known: Sequence[str]) -> Ints:
    place = {each: at for at, each in enumerate(known)}
    return np.array([[place.get(each, 0) for each in side] for side in sides], dtype=np.int64)
