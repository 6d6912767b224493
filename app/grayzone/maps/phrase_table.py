"""Which texts hold which phrases. All work goes by parts, so that no step needs a second copy of a table."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from grayzone.arrays import Bools, Floats, Ints, joined
from grayzone.maps.phrases import join_tokens

_TEXTS_PER_PART = 2000
# In tokens. Places are stored in a byte, so this stands for any place from there on.
FAR = 255
MOST_SHORT_COLUMNS = 1 << 16


@dataclass(frozen=True, eq=False)
class Phrases:
    """A table's columns. `texts` are tokens separated by single spaces, and `rarity` is their IDF."""

    texts: list[str]
    rarity: Floats

    @property
    def column_type(self) -> type[np.integer[Any]]:
        return np.uint16 if len(self.texts) <= MOST_SHORT_COLUMNS else np.int32

    @cached_property
    def is_word(self) -> Bools:
        """Mark the phrases that are words.

        In scripts without spaces, a pair of characters is the nearest thing to a word.
        """
        return np.array(
            [
                (x != "" and " " not in x) or (len(x) == 3 and join_tokens(x.split()).isalpha())
                for x in self.texts
            ]
        )

    def only(self, wanted: Container[str]) -> "tuple[Phrases, Ints]":
        """Return those that are wanted, and their columns here."""
        kept = np.flatnonzero([text in wanted for text in self.texts])
        if not len(kept):
            return NO_PHRASES, kept
        return Phrases([self.texts[at] for at in kept], self.rarity[kept]), kept


# A table needs a column, so a blank stands in where there is no phrase.
NO_PHRASES = Phrases([""], np.ones(1, dtype=np.float32))


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """An entry for each phrase that a text holds, text after text.

    `columns` has each entry's phrase, and `from_start` says how many of the text's first tokens it takes to
    hold it. `counts`, `lengths` and `known_tokens` count each text's entries and tokens.
    """

    phrases: Phrases
    columns: Ints
    from_start: Ints
    counts: Ints
    lengths: Ints
    known_tokens: Ints
    endings: "PhraseTable | None" = None
    """The entries that each text's last tokens hold. A selection of texts goes without."""

    @classmethod
    def of(cls, phrases: Phrases, columns: Ints, from_start: Ints, ending_columns: Ints, sizes: Ints) -> Self:
        """Make a table with endings, from the arrays that a project keeps."""
        counts, lengths, known_tokens, ending_counts = sizes.T
        # Zeros that are never written take no memory.
        nowhere = np.zeros(len(ending_columns), dtype=np.uint8)
        endings = cls(phrases, ending_columns, nowhere, ending_counts, lengths, known_tokens)
        return cls(phrases, columns, from_start, counts, lengths, known_tokens, endings)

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
        weights, columns = np.empty(len(self.columns), np.float32), np.empty(len(self.columns), np.int32)
        filled, counts = 0, []
        for part in self.parts():
            matrix = part._matrix(
                weigh(part).astype(np.float32), part.columns.astype(np.int32), part.starts.copy()
            )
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

    def only(self, wanted: Container[str]) -> "PhraseTable":
        """Return a copy with only these phrases. `known_tokens` is left as it was."""
        phrases, kept = self.phrases.only(wanted)
        places = np.full(len(self.phrases.texts), -1, dtype=np.int32)
        places[kept] = np.arange(len(kept))
        return self._renumbered(phrases, places)

    def take(self, texts: Ints) -> "PhraseTable":
        counts = self.counts[texts]
        shifts = np.repeat(self.starts[texts] - _starts(counts)[:-1], counts)
        return self._select(texts, shifts + np.arange(len(shifts)))

    def _renumbered(self, phrases: Phrases, places: Ints) -> "PhraseTable":
        """Return a copy whose columns are these `places` among `phrases`, without the entries at -1."""
        columns, from_start, counts = [], [], []
        for part in self.parts():
            kept = np.flatnonzero((own := places[part.columns]) >= 0)
            columns.append(own.take(kept).astype(phrases.column_type))
            from_start.append(part.from_start.take(kept))
            counts.append(np.diff(kept.searchsorted(part.starts)))
        endings = None if self.endings is None else self.endings._renumbered(phrases, places)
        entries = joined(columns), joined(from_start), joined(counts)
        return PhraseTable(phrases, *entries, self.lengths, self.known_tokens, endings)

    def _select(self, texts: slice | Ints, entries: slice | Ints) -> "PhraseTable":
        sizes = self.counts[texts], self.lengths[texts], self.known_tokens[texts]
        return PhraseTable(self.phrases, self.columns[entries], self.from_start[entries], *sizes)

    def _matrix(self, weights: Floats, columns: Ints, starts: Ints) -> sparse.csr_matrix:
        return sparse.csr_matrix((weights, columns, starts), shape=(len(self), len(self.phrases.texts)))


def _starts(counts: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
