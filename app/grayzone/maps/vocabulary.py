"""Learning the phrases of one or two tokens that recur, and finding them in texts.

Tokens become integers at once and all else is array work, in chunks: scikit-learn's vectorizers make a
Python string of every phrase, which at a million texts is too slow and too large.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grayzone.arrays import Bools, Ints, fixed_sample, joined
from grayzone.maps.phrase_table import FAR, MOST_SHORT_COLUMNS, NO_PHRASES, Phrases, PhraseTable
from grayzone.maps.phrases import clip, tokens

# A phrase too rare to recur in a sample of this size could not be learned from a few hundred labels.
_MOST_TEXTS_TO_LEARN = 20_000
# With so many times as many texts as that, only the commonest phrases are kept, so that each takes two bytes.
_SAMPLES_IN_LARGE_PROJECT = 10
_ENDING_TOKENS = 24
_TEXTS_PER_CHUNK = 1000
_MOST_PIECES_KEPT = 500_000
_PAIR = 1 << 24


class _Coded(NamedTuple):
    """The tokens of several texts end to end, each as its word's number, or -1 for an unknown word."""

    words: Ints
    lengths: Ints


class _Coder(dict[str, tuple[int, ...]]):
    """Numbers the tokens of texts.

    Cutting at spaces is far quicker than finding tokens, so each distinct piece is searched only once.
    """

    def __init__(self, number_of: Callable[[str], int]) -> None:
        self._number_of = number_of

    def __missing__(self, piece: str) -> tuple[int, ...]:
        numbers = self[piece] = tuple(map(self._number_of, tokens(piece)))
        return numbers

    def chunks(self, texts: Sequence[str]) -> Iterator[_Coded]:
        for start in range(0, len(texts) or 1, _TEXTS_PER_CHUNK):
            if len(self) > _MOST_PIECES_KEPT:
                self.clear()
            words: list[int] = []
            ends = [0]
            for text in texts[start : start + _TEXTS_PER_CHUNK]:
                words += chain.from_iterable(map(self.__getitem__, clip(text).split()))
                ends.append(len(words))
            yield _Coded(np.array(words, dtype=np.int32), np.diff(ends))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Turns texts into a table of known phrases, which always has at least one column."""

    phrases: Phrases

    def read(self, texts: Sequence[str]) -> PhraseTable:
        return PhraseTable.of(self.phrases, *self.fields_of(texts))

    def fields_of(self, texts: Sequence[str]) -> list[Ints]:
        """Return the arrays that `PhraseTable.of` takes."""
        numbers = self._numbers
        chunks = _Coder(lambda word: numbers.get(word, -1)).chunks(texts)
        fields = list(map(list, zip(*map(self._find, chunks), strict=True)))
        return list(map(joined, fields))

    def masked(self, text: str) -> str:
        """Return the text's tokens, with a placeholder for each unknown one."""
        return " ".join(token if token in self._numbers else "??" for token in tokens(clip(text)))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """Return each word's number.

        Both words of a recurring pair recur, so a word's number can be its own column.
        """
        return {phrase: column for column, phrase in enumerate(self.phrases.texts) if " " not in phrase}

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        """Return the pairs' sorted keys and their columns, ending in a key above all others."""
        numbers, found = self._numbers, {np.iinfo(np.int64).max: -1}
        for column, (first, _, last) in enumerate(phrase.partition(" ") for phrase in self.phrases.texts):
            if last and first in numbers and last in numbers:
                found[(numbers[first] + 1) * _PAIR + numbers[last]] = column
        keys, columns = np.array(list(found)), np.array(list(found.values()))
        return np.sort(keys), columns[keys.argsort()]

    def _find(self, coded: _Coded) -> tuple[Ints, ...]:
        text, from_start, keys = _occurrences(coded)
        pair_keys, pair_columns = self._pairs
        place = np.searchsorted(pair_keys, keys[:, 1])
        columns = np.column_stack(
            [coded.words, np.where(pair_keys[place] == keys[:, 1], pair_columns[place], -1)]
        )
        is_in_ending = (coded.lengths[text] - from_start)[:, None] + [1, 2] <= _ENDING_TOKENS
        reaches = (from_start.clip(max=FAR)[:, None] << 1 | is_in_ending).astype(np.uint16)
        known, shape = columns >= 0, (len(coded.lengths), len(self.phrases.texts))
        starts = np.concatenate([[0], np.cumsum(known)[1::2]])[
            np.concatenate([[0], np.cumsum(coded.lengths)])
        ]
        # Transposing twice is a stable sort in linear time, so a phrase's occurrences stay in order.
        found = sparse.csr_matrix((reaches[known], columns[known], starts), shape).tocsc().tocsr()
        holder = np.repeat(np.arange(shape[0]), np.diff(starts))
        cell = holder * shape[1] + found.indices
        is_first, is_last = np.diff(cell, prepend=-1) != 0, np.diff(cell, append=-1) != 0
        held, ends = found.indices.astype(self.phrases.column_type), is_last & (found.data & 1 == 1)
        counts, known_tokens, in_ending = (
            np.bincount(each, minlength=shape[0])
            for each in (holder[is_first], text[known[:, 0]], holder[ends])
        )
        sizes = np.column_stack([counts, coded.lengths, known_tokens, in_ending])
        return held[is_first], (found.data[is_first] >> 1).astype(np.uint8), held[ends], sizes


def learn_vocabulary(texts: Sequence[str], most: int = _MOST_TEXTS_TO_LEARN) -> Vocabulary:
    sample = [texts[at] for at in fixed_sample(len(texts), most)]
    numbers: dict[str, int] = defaultdict(count().__next__)
    held = np.concatenate([_held_keys(coded) for coded in _Coder(numbers.__getitem__).chunks(sample)])
    keys, holders = np.unique(held, return_counts=True)
    if not len(keys):
        return Vocabulary(NO_PHRASES)
    shared = is_shared(holders)
    if len(texts) >= _SAMPLES_IN_LARGE_PROJECT * most and len(holders) > MOST_SHORT_COLUMNS:
        shared &= holders > np.sort(holders)[-MOST_SHORT_COLUMNS - 1]
    words = list(numbers)
    pairs = (divmod(each, _PAIR) for each in keys[shared].tolist())
    phrases = [f"{words[first - 1]} {words[last]}" if first else words[last] for first, last in pairs]
    order = sorted(range(len(phrases)), key=phrases.__getitem__)
    rarity = np.log((1 + len(sample)) / (1 + holders[shared][order])) + 1
    return Vocabulary(Phrases([phrases[at] for at in order], rarity.astype(np.float32)))


def phrase_table(texts: Sequence[str]) -> PhraseTable:
    """Tabulate texts by their own phrases."""
    return learn_vocabulary(texts).read(texts)


def is_shared(holders: Ints) -> Bools:
    """Return which phrases to keep: those in two or more texts, or all if no two texts share one."""
    return np.asarray(holders >= min(2, holders.max()))


def _occurrences(coded: _Coded) -> tuple[Ints, Ints, Ints]:
    """Return each token's text, its place from 1, and the keys of it and of the pair that it ends, or -1."""
    words, lengths = coded.words.astype(np.int64), coded.lengths
    text = np.repeat(np.arange(len(lengths)), lengths)
    from_start = np.arange(len(words)) - (np.cumsum(lengths) - lengths)[text] + 1
    before = np.roll(words, 1)
    ends_pair = (from_start > 1) & (before >= 0) & (words >= 0)
    return text, from_start, np.column_stack([words, np.where(ends_pair, (before + 1) * _PAIR + words, -1)])


def _held_keys(coded: _Coded) -> Ints:
    """Return each key, once for each text that holds it."""
    text, _, keys = _occurrences(coded)
    held = np.sort((keys * _TEXTS_PER_CHUNK + text[:, None])[keys >= 0])
    return np.asarray(held[np.diff(held, prepend=-1) > 0] // _TEXTS_PER_CHUNK)
