"""A project's phrases, behavior vectors and neighbors.

Those of a large project are kept in its cache, so that reopening reads no text and added rows cost only
themselves and a reading of the prompts. A small project works them out anew, which takes a moment and keeps
its file small. Passages are never kept, and pairs are read anew once rows are added.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayzone.arrays import Floats, Ints, numbered
from grayzone.errors import GrayzoneError
from grayzone.maps.behavior import BehaviorSpace, ConductSpace
from grayzone.maps.graph import NEIGHBORS, nearest_neighbors
from grayzone.maps.half_vectors import Vectors, held, taken
from grayzone.maps.passages import Passages, system_prompts_need_passages
from grayzone.maps.phrase_table import Phrases, PhraseTable
from grayzone.maps.phrases import is_clipped
from grayzone.maps.sides import Pairs, Sides
from grayzone.maps.views import BEHAVIOR_VERSION, FEW_ADDED
from grayzone.maps.vocabulary import Vocabulary, learn_vocabulary
from grayzone.store.cache import ArrayCache
from grayzone.store.responses import Responses

_FEWEST_KEPT = 10_000
_RECIPE = f"features {BEHAVIOR_VERSION} of "
_ENTRIES = ("phrase columns", "phrase starts", "phrase endings")

Array = NDArray[Any]


class Features:
    """Computes or loads the features, for any thread. Stored ones are checked: a project may be anyone's."""

    def __init__(self, cache: ArrayCache, responses: Responses) -> None:
        self._cache, self._responses = cache, responses
        self._count = len(responses.rows_per_point)
        self._is_kept = self._count >= _FEWEST_KEPT
        self._lock = threading.RLock()
        self._phrases: PhraseTable | None = None
        self._behavior: Vectors | None = None
        # Transcripts are numbered otherwise than their responses.
        self._kind = f"transcript {_RECIPE}" if responses.has_turns else _RECIPE
        self._basis = self._find_basis()
        self._recipe = f"{self._kind}{self._basis}"
        # Passages are learned from all rows, so vectors that rest on them cannot grow.
        self._vectors_recipe = self._recipe + (f" and {len(responses)} runs" if responses.has_turns else "")

    def phrases(self) -> PhraseTable:
        with self._lock:
            if self._phrases is None:
                self._phrases = self._read_phrases(
                    "", lambda: self._responses.texts, self._count, self._basis
                )
            return self._phrases

    def prompts(self) -> tuple[PhraseTable, Ints]:
        """Return the table of the distinct prompts, and each row's place in it."""
        with self._lock:
            table, (places,) = self._distinct("prompt ", 1, lambda: numbered(self._responses.prompts))
            return table, places

    def passages(self) -> Passages | None:
        """Return each row's passages, or None where `phrases` and the prompts cover all that sets the rows
        apart.
        """
        with self._lock:
            return self._passages

    def sides(self) -> Sides:
        """Return both responses of each pair."""
        with self._lock:
            return self._sides

    def conduct(self) -> ConductSpace | None:
        """Return the further directions behind `behavior`, where some row is more than a single exchange."""
        passages = self.passages() if self._responses.has_turns else None
        return ConductSpace.learn(passages, self._responses.first_rows) if passages else None

    def space(self) -> BehaviorSpace:
        """Return the directions behind `behavior`.

        They are not stored, since learning them again gives the same.
        """
        return BehaviorSpace.learn(self.phrases(), self._basis)

    def behavior(self) -> Vectors:
        with self._lock:
            if self._behavior is None and self._responses.has_pairs:
                self._behavior = taken(self._sides.behavior, self._responses.first_rows)
            elif self._behavior is None:
                self._behavior = self._vectors("behavior", self._count, self._place)
            return self._behavior

    def neighbors(self) -> tuple[Ints, Floats]:
        def find(start: int) -> list[Array]:
            indices, distances = nearest_neighbors(self.behavior(), NEIGHBORS, start)
            return [indices.astype(np.int32), distances]

        def is_sound(indices: Array, _distances: Array) -> bool:
            return _are_below(indices, self._count)

        with self._lock:
            indices, distances = self._grown(["neighbors", "neighbor distances"], self._count, find, is_sound)
        return indices, distances

    def _place(self, start: int) -> Floats:
        """Return the behavior vectors of the points from `start` on."""
        table = self.phrases()
        placed = self.space().place(table.take(np.arange(start, self._count)) if start else table)
        if (conduct := self.conduct()) and (passages := self.passages()):
            placed = conduct.place(placed, passages, self._responses.first_rows[start:])
        return placed

    @cached_property
    def _sides(self) -> Sides:
        def keep(name: str, count: int, work_out: Callable[[], Floats]) -> Vectors:
            return self._vectors(name, count, lambda start: work_out()[start:])

        rows = self._responses
        table, places = self._distinct("side ", 2, lambda: Pairs.of(rows).numbered())
        return Sides.of(table, places, rows.models, keep=keep)

    @cached_property
    def _passages(self) -> Passages | None:
        rows = self._responses
        is_needed = (
            rows.has_turns
            or is_clipped(self._longest_text())
            or system_prompts_need_passages(len(rows), lambda: rows.systems)
        )
        return Passages.read(rows.transcripts()) if is_needed else None

    def _longest_text(self) -> int:
        length = self._load("longest text")
        if length.shape != (1,) or not _are_below(length, 1 << 31):
            self._store("longest text", length := np.array([self._responses.longest_exchange_text()]))
        return int(length[0])

    def _find_basis(self) -> int:
        """Return from how many points the vocabulary and the directions are learned: anew, once many are
        added.
        """
        for recipe in self._cache.recipes("phrases"):
            basis = recipe.removeprefix(self._kind)
            if basis.isdecimal() and (1 - FEW_ADDED) * self._count <= int(basis) <= self._count:
                return int(basis)
        return self._count

    def _distinct(
        self, prefix: str, per_row: int, number: Callable[[], tuple[list[str], Ints]]
    ) -> tuple[PhraseTable, Ints]:
        """Return the table of the texts that `number` finds, and their (per_row, n_rows) places in it."""
        read, size = cache(number), per_row * len(self._responses)
        places = self._load(f"{prefix}of row")
        if places.shape != (size,) or not _are_below(places, size):
            self._store(f"{prefix}of row", places := read()[1].ravel())
        count = int(places.max()) + 1
        return self._read_phrases(prefix, lambda: read()[0], count, count), places.reshape(per_row, -1)

    def _read_phrases(
        self, prefix: str, texts: Callable[[], Sequence[str]], count: int, basis: int
    ) -> PhraseTable:
        """Return the table of `count` texts, reading only those that are not stored under this prefix."""
        vocabulary = self._vocabulary(prefix, lambda: texts()[:basis])
        of_sizes, *names = (prefix + name for name in ("phrase counts", *_ENTRIES))
        sizes, *entries = map(self._load, (of_sizes, *names))
        sizes = sizes[:count] if sizes.shape[1:] == (4,) else np.zeros((0, 4), dtype=np.int64)
        lengths = [int(sizes[:, at].sum()) for at in (0, 0, 3)]
        entries = [each[:length] for each, length in zip(entries, lengths, strict=True)]
        if not _are_whole(vocabulary.phrases, entries, lengths) or not _are_below(sizes, 1 << 31):
            sizes, lengths = sizes[:0], [0, 0, 0]
        if len(sizes) < count:
            *added, own_sizes = vocabulary.fields_of(texts()[len(sizes) :])
            entries = [self._extend(*each) for each in zip(names, entries, added, lengths, strict=True)]
            sizes = self._extend(of_sizes, sizes, own_sizes, len(sizes))
        columns, from_start, ending_columns = entries
        return PhraseTable.of(vocabulary.phrases, columns, from_start, ending_columns, sizes)

    def _vocabulary(self, prefix: str, texts: Callable[[], Sequence[str]]) -> Vocabulary:
        rarity = self._load(f"{prefix}phrase rarity")
        phrases = self._load(f"{prefix}phrases").tobytes().decode(errors="replace").split("\n")
        if rarity.shape == (len(phrases),):
            return Vocabulary(Phrases(phrases, rarity))
        learned = learn_vocabulary(texts())
        self._store(f"{prefix}phrases", np.frombuffer("\n".join(learned.phrases.texts).encode(), np.uint8))
        self._store(f"{prefix}phrase rarity", learned.phrases.rarity)
        return learned

    def _vectors(self, name: str, count: int, compute_from: Callable[[int], Floats]) -> Vectors:
        """Return `count` vectors. Those that are kept are in half precision."""
        precision = np.float16 if self._is_kept else np.float32
        return held(*self._grown([name], count, lambda at: [compute_from(at).astype(precision, copy=False)]))

    def _grown(
        self,
        names: Sequence[str],
        count: int,
        compute_from: Callable[[int], list[Array]],
        is_sound: Callable[..., bool] = lambda *_: True,
    ) -> list[Array]:
        """Return arrays of `count` rows, computing only the rows that are not stored."""
        stored = [self._load(name)[:count] for name in names]
        done = min(map(len, stored)) if is_sound(*stored) else 0
        if done == count:
            return stored
        return [self._extend(*each, done) for each in zip(names, stored, compute_from(done), strict=True)]

    def _extend(self, name: str, stored: Array, added: Array, start: int) -> Array:
        self._store(name, added, start)
        return np.concatenate([stored[:start], added]) if start else added

    def _recipe_of(self, name: str) -> str:
        if name.startswith(("prompt", "side", "pair", "longest")):
            # These go by row, and added rows may change them without bringing any new point.
            return f"{_RECIPE}{len(self._responses)} rows"
        return self._recipe if name.startswith("phrase") else self._vectors_recipe

    def _load(self, name: str) -> Array:
        stored = self._cache.load(name, self._recipe_of(name)) if self._is_kept else None
        return np.zeros(0, dtype=np.uint8) if stored is None else stored

    def _store(self, name: str, array: Array, start: int = 0) -> None:
        # A read-only project or a full disk only makes the next opening slower.
        with suppress(GrayzoneError):
            if self._is_kept:
                self._cache.store(name, self._recipe_of(name), array, start, alone=True)


def _are_whole(phrases: Phrases, entries: list[Array], lengths: list[int]) -> bool:
    """Say whether a table's stored entries are as the model's compiled pass takes them for granted."""
    types = phrases.column_type, np.uint8, phrases.column_type
    is_shaped = all(
        each.shape == (length,) and each.dtype == wanted
        for each, length, wanted in zip(entries, lengths, types, strict=True)
    )
    return is_shaped and all(_are_below(columns, len(phrases.texts)) for columns in entries[::2])


def _are_below(numbers: Array, limit: int) -> bool:
    is_natural = numbers.dtype.kind == "u" or (numbers.dtype.kind == "i" and numbers.min(initial=0) >= 0)
    return is_natural and numbers.max(initial=0) < limit
