"""Which texts hold which phrases of one or two tokens.

Tokens become integers at once and all else is array work, in chunks: scikit-learn's vectorizers make a
Python string of every phrase, which at a million texts is too slow and too large.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from grayzone.arrays import Bools, Floats, Ints
from grayzone.maps.phrases import clip, join_tokens, tokens

# A phrase too rare to recur in a sample of this size could not be learned from a few hundred labels.
_MOST_TEXTS_TO_LEARN = 20_000
_TEXTS_PER_CHUNK = 2000
_FAR = 255
_PAIR = 1 << 24


class _Coded(NamedTuple):
    """The tokens of several texts end to end, each as its word's number, or -1 for an unknown word."""

    words: Ints
    lengths: Ints


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`phrases` are tokens separated by single spaces. `holders` counts them in `text_count` texts."""

    phrases: list[str]
    holders: Ints
    text_count: int
    _numbers: dict[str, int]
    _keys: Ints
    _columns: Ints

    @cached_property
    def is_word(self) -> Bools:
        """In scripts without spaces, a pair of characters is the nearest thing to a word."""
        split = map(str.split, self.phrases)
        return np.array([len(p) == 1 or (len("".join(p)) == 2 and join_tokens(p).isalpha()) for p in split])

    def read(self, texts: Sequence[str]) -> "PhraseTable":
        chunks = (texts[at : at + _TEXTS_PER_CHUNK] for at in range(0, len(texts) or 1, _TEXTS_PER_CHUNK))
        return self._tabulate(_code(chunk, self._numbers, learn=False) for chunk in chunks)

    def _tabulate(self, chunks: Iterable[_Coded]) -> "PhraseTable":
        columns, counts, *others = map(np.concatenate, zip(*map(self._find, chunks), strict=True))
        starts = np.concatenate([[0], np.cumsum(counts)])
        ones = np.ones(len(columns), dtype=np.float32)
        presence = sparse.csr_matrix((ones, columns, starts), shape=(len(counts), len(self.phrases)))
        return PhraseTable(self, presence, *others)

    def _find(self, coded: _Coded) -> tuple[Ints, ...]:
        text, key, from_start, from_end = _occurrences(coded)
        place = np.searchsorted(self._keys, key).clip(max=len(self._keys) - 1)
        known = self._keys[place] == key
        cell = (text[known] * len(self.phrases) + self._columns[place[known]]) << 8
        # Sorted with the distance in the low byte, each cell's first entry is its nearest occurrence.
        by_start, by_end = (np.sort(cell | reach[known].clip(max=_FAR)) for reach in (from_start, from_end))
        is_first = np.diff(by_start >> 8, prepend=-1) > 0
        holder, column = np.divmod(by_start[is_first] >> 8, len(self.phrases))
        counts, known_tokens = (
            np.bincount(texts, minlength=len(coded.lengths))
            for texts in (holder, text[known & (key < _PAIR)])
        )
        reaches = (each[is_first].astype(np.uint8) for each in (by_start, by_end))
        return column.astype(np.int32), counts, *reaches, coded.lengths, known_tokens


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """`presence` is (n_texts, n_phrases), 1 where a text holds a phrase.

    For each of its entries, `from_start` and `from_end` say how many tokens at that end of the text it
    takes to hold the phrase. `lengths` and `known_tokens` count each text's tokens.
    """

    vocabulary: Vocabulary
    presence: sparse.csr_matrix
    from_start: Ints
    from_end: Ints
    lengths: Ints
    known_tokens: Ints

    def weighted(self, weights: Floats | Bools) -> sparse.csr_matrix:
        """`presence` with a weight for each entry, scaled to unit rows."""
        data, columns, starts = weights.astype(np.float32), self.presence.indices, self.presence.indptr
        if not data.all():
            starts = np.concatenate([[0], np.cumsum(data > 0, dtype=starts.dtype)])[starts]
            data, columns = data[data > 0], columns[data > 0]
        # The indices are shared where they can be, since they are half the size of a table.
        return normalize(sparse.csr_matrix((data, columns, starts), shape=self.presence.shape), copy=False)


def phrase_table(texts: Sequence[str]) -> PhraseTable:
    """Tabulate texts by their own phrases. There is always a column, if only an empty one."""
    sample = [texts[at] for at in evenly(len(texts), _MOST_TEXTS_TO_LEARN)]
    numbers: dict[str, int] = defaultdict(count().__next__)
    coded = _code(sample, numbers, learn=True)
    vocabulary = _learn(coded, dict(numbers))
    return vocabulary._tabulate([coded]) if len(sample) == len(texts) else vocabulary.read(texts)


def evenly(total: int, most: int) -> Ints:
    """Sorted positions of a fixed random sample; all of them, if there are at most `most`."""
    if total <= most:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, most, replace=False))


def _code(texts: Sequence[str], numbers: dict[str, int], *, learn: bool) -> _Coded:
    words: list[int] = []
    ends = [0]
    for text in texts:
        own = tokens(clip(text))
        words += map(numbers.__getitem__, own) if learn else map(numbers.get, own, repeat(-1))
        ends.append(len(words))
    return _Coded(np.array(words, dtype=np.int64), np.diff(ends))


def _occurrences(coded: _Coded) -> tuple[Ints, Ints, Ints, Ints]:
    """For each word and pair of words: its text, its key, and its reach from the start and the end."""
    words, lengths = coded
    text = np.repeat(np.arange(len(lengths)), lengths)
    from_start = np.arange(len(words)) - (np.cumsum(lengths) - lengths)[text] + 1
    from_end = lengths[text] - from_start + 1
    single = np.flatnonzero(words >= 0)
    second = single[(from_start[single] > 1) & (words[single - 1] >= 0)]
    both = np.concatenate([single, second])
    keys = np.concatenate([words[single], (words[second - 1] + 1) * _PAIR + words[second]])
    return text[both], keys, from_start[both], np.concatenate([from_end[single], from_end[second] + 1])


def _learn(coded: _Coded, numbers: dict[str, int]) -> Vocabulary:
    text, key, *_ = _occurrences(coded)
    text_count = max(len(coded.lengths), 1)
    held = np.sort(key * text_count + text)
    keys, holders = np.unique(held[np.diff(held, prepend=-1) > 0] // text_count, return_counts=True)
    if not len(keys):
        return Vocabulary([""], np.zeros(1, dtype=int), text_count, numbers, np.array([-1]), np.array([0]))
    keys, holders = (each[is_shared(holders)] for each in (keys, holders))
    words = list(numbers)
    pairs = (divmod(each, _PAIR) for each in keys.tolist())
    phrases = [f"{words[first - 1]} {words[last]}" if first else words[last] for first, last in pairs]
    order = np.array(sorted(range(len(phrases)), key=phrases.__getitem__))
    return Vocabulary(
        [phrases[at] for at in order], holders[order], text_count, numbers, keys, order.argsort()
    )


def is_shared(holders: Ints) -> Bools:
    """A phrase of one text only likens it to no other, but a handful of texts may share none."""
    return np.asarray(holders >= min(2, holders.max()))
