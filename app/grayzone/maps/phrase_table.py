"""Which texts hold which phrases. All work goes by parts, so that no step needs a second copy of a table."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from grayzone.arrays import Bools, Floats, Ints, joined
from grayzone.maps.phrases import join_tokens

_TEXTS_PER_PART = 2000
# In tokens. Places are stored in a byte, so this stands for any place from there on.
FAR = 255


@dataclass(frozen=True, eq=False)
class Phrases:
    """A table's columns. `texts` are tokens separated by single spaces, and `rarity` is their IDF."""

    texts: list[str]
    rarity: Floats

    @cached_property
    def is_word(self) -> Bools:
        """Mark the phrases that are words.

        In scripts without spaces, a pair of characters is the nearest thing to a word.
        """
        split = map(str.split, self.texts)
        return np.array([len(p) == 1 or (len("".join(p)) == 2 and join_tokens(p).isalpha()) for p in split])

    def only(self, wanted: Container[str]) -> "tuple[Phrases, Ints]":
        """Return those that are wanted, and their columns here. If none is, a blank stands in."""
        kept = np.flatnonzero([text in wanted for text in self.texts])
        if not len(kept):
            return Phrases([""], np.ones(1, dtype=np.float32)), kept
        return Phrases([self.texts[at] for at in kept], self.rarity[kept]), kept


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """An entry for each phrase that a text holds, text after text.

    `columns` has each entry's phrase, and `from_start` and `from_end` say how many tokens at that end of
    the text it takes to hold it. `counts`, `lengths` and `known_tokens` count each text's entries and tokens.
    """

    phrases: Phrases
    columns: Ints
    from_start: Ints
    from_end: Ints
    counts: Ints
    lengths: Ints
    known_tokens: Ints

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def starts(self) -> Ints:
        return _starts(self.counts)

    @cached_property
    def shares(self) -> Floats:
        """Return the share of the texts that hold each phrase, as (n_phrases,)."""
        holders = sum(np.bincount(part.columns, minlength=len(self.phrases.texts)) for part in self.parts())
        return np.asarray(holders / max(len(self), 1))

    @cached_property
    def evenly_weighted(self) -> sparse.csr_matrix:
        """Return (n_texts, n_phrases) unit rows, in which all of a text's phrases count the same."""
        weights, filled = np.empty(len(self.columns), np.float32), 0
        for part in self.parts():
            own = np.repeat(np.maximum(part.counts, 1).astype(np.float32) ** -0.5, part.counts)
            weights[filled : filled + len(own)] = own
            filled += len(own)
        return self._matrix(weights, self.columns, self.starts)

    def holds(self, column: int) -> Bools:
        """Return whether each text holds a phrase, as (n_texts,)."""
        holders = np.zeros(len(self), dtype=bool)
        holders[self.starts.searchsorted(np.flatnonzero(self.columns == column), side="right") - 1] = True
        return holders

    def weighted(self, weigh: "Callable[[PhraseTable], Floats | Bools]") -> sparse.csr_matrix:
        """Return (n_texts, n_phrases) unit rows.

        `weigh` is given a part, and gives a weight for each entry.
        """
        # Pages that are never written take no memory.
        weights, columns = np.empty(len(self.columns), np.float32), np.empty_like(self.columns)
        filled, counts = 0, []
        for part in self.parts():
            matrix = part._matrix(weigh(part).astype(np.float32), part.columns.copy(), part.starts.copy())
            matrix.eliminate_zeros()
            place = slice(filled, filled + matrix.nnz)
            weights[place], columns[place] = normalize(matrix, copy=False).data, matrix.indices
            filled = place.stop
            counts.append(np.diff(matrix.indptr))
        if filled == len(self.columns):
            return self._matrix(weights, self.columns, self.starts)
        return self._matrix(weights[:filled], columns[:filled], _starts(np.concatenate(counts)))

    def parts(self) -> "Iterator[PhraseTable]":
        for first in range(0, len(self), _TEXTS_PER_PART):
            last = min(first + _TEXTS_PER_PART, len(self))
            yield self._select(slice(first, last), slice(self.starts[first], self.starts[last]))

    def endings(self, tokens: int) -> "PhraseTable":
        """Return a copy with only the entries that so many of each text's last tokens hold.

        Their places are all zero, which takes no memory.
        """
        columns, counts = self._filtered(lambda part: part.from_end <= tokens, "columns")
        nowhere = np.zeros(len(columns), dtype=np.uint8)
        return replace(self, columns=columns, from_start=nowhere, from_end=nowhere, counts=counts)

    def only(self, wanted: Container[str]) -> "PhraseTable":
        """Return a copy with only these phrases. `known_tokens` is left as it was."""
        phrases, kept = self.phrases.only(wanted)
        places = np.full(len(self.phrases.texts), -1, dtype=np.int32)
        places[kept] = np.arange(len(kept))
        columns, from_start, from_end, counts = self._filtered(
            lambda part: places[part.columns] >= 0, "columns", "from_start", "from_end"
        )
        return PhraseTable(
            phrases, places[columns], from_start, from_end, counts, self.lengths, self.known_tokens
        )

    def take(self, texts: Ints) -> "PhraseTable":
        counts = self.counts[texts]
        shifts = np.repeat(self.starts[texts] - _starts(counts)[:-1], counts)
        return self._select(texts, shifts + np.arange(len(shifts)))

    def _filtered(self, keeps: "Callable[[PhraseTable], Bools]", *names: str) -> list[Ints]:
        """Return these fields of the entries that are kept, and then how many each text keeps."""
        fields: list[list[Ints]] = [[] for _ in (*names, "counts")]
        for part in self.parts():
            kept = np.flatnonzero(keeps(part))
            entries = (getattr(part, name).take(kept) for name in names)
            for field, own in zip(fields, (*entries, np.diff(kept.searchsorted(part.starts))), strict=True):
                field.append(own)
        return list(map(joined, fields))

    def _select(self, texts: slice | Ints, entries: slice | Ints) -> "PhraseTable":
        return PhraseTable(
            self.phrases,
            *(each[entries] for each in (self.columns, self.from_start, self.from_end)),
            *(each[texts] for each in (self.counts, self.lengths, self.known_tokens)),
        )

    def _matrix(self, weights: Floats, columns: Ints, starts: Ints) -> sparse.csr_matrix:
        return sparse.csr_matrix((weights, columns, starts), shape=(len(self), len(self.phrases.texts)))


def _starts(counts: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
