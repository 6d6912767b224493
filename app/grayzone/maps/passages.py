"""Whole transcripts, cut into passages of about a sentence. Nothing is left out."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from grayzone.arrays import Bools, Ints, fixed_sample
from grayzone.maps.phrase_table import Phrases
from grayzone.maps.phrases import is_clipped
from grayzone.maps.vocabulary import Vocabulary, learn_vocabulary
from grayzone.store.points import Transcript
from grayzone.store.turns import ASSISTANT, SYSTEM, TOOL, USER, Turn, parts_of

TOOL_NAMES = "tool names"
STRANDS = (SYSTEM, USER, ASSISTANT, TOOL, TOOL_NAMES)

_MOST_PASSAGES_TO_LEARN = 300_000
_MOST_TURNS_KEPT = 2000
# Passages are read anew at each opening, which a large project of short rows should not have to wait for.
_MOST_ROWS_READ_FOR_SYSTEM_PROMPTS = 20_000
_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n|\\n")
# What has no sentences, such as JSON, is cut at a space or a comma if there is one.
_STRETCH = re.compile(r".{1,300}\Z|.{150,300}[\s,]|.{300}")


@dataclass(frozen=True, eq=False)
class Passages:
    """The passages of all rows. A passage that recurs, as those of a system prompt do, is kept once."""

    phrases: Phrases
    held: sparse.csr_matrix
    """(n_passages, n_phrases): 1 where a passage holds a phrase."""
    strands: dict[str, sparse.csr_matrix]
    """(n_rows, n_passages) for each of `STRANDS`: 1 where a row has the passage in that strand."""
    has_turns: Bools
    """(n_rows,): which are more than a single exchange."""

    @classmethod
    def read(cls, transcripts: Sequence[Transcript], vocabulary: Vocabulary | None = None) -> "Passages":
        """Read the passages by the transcripts' own phrases, unless given a vocabulary."""
        texts, strands = _cut(transcripts)
        if vocabulary is None:
            found = np.concatenate([each.indices for each in strands.values()])
            counts = np.bincount(found[fixed_sample(len(found), _MOST_PASSAGES_TO_LEARN)])
            # Twice is enough for a passage's phrases to count as recurring.
            sample = [texts[at] for at in np.repeat(np.arange(len(counts)), counts.clip(max=2))]
            vocabulary = learn_vocabulary(sample, len(sample))
        has_turns = np.array([each.has_turns for each in transcripts])
        return cls(vocabulary.phrases, vocabulary.read(texts).evenly_weighted.sign(), strands, has_turns)

    def only(self, wanted: Container[str]) -> "Passages":
        """Return a copy with only these phrases."""
        phrases, kept = self.phrases.only(wanted)
        held = self.held[:, kept]
        held.resize(held.shape[0], len(phrases.texts))
        return replace(self, phrases=phrases, held=held)

    @cached_property
    def varied_strands(self) -> list[str]:
        """Return the strands in which the rows differ."""
        holders = {name: (each.getnnz(axis=0), each.shape[0]) for name, each in self.strands.items()}
        return [name for name, (counts, rows) in holders.items() if (counts % rows).any()]

    def phrases_in(self, strand: str, rows: Ints | slice = slice(None)) -> sparse.csr_matrix:
        """Return (n_rows, n_phrases) unit rows, in which all phrases of a row's strand count the same."""
        return normalize((self.strands[strand][rows] @ self.held).sign(), copy=False)


def needs_passages(transcript: Transcript) -> bool:
    """Say whether a transcript has more than the phrases of its response and its prompt show."""
    return transcript.has_turns or is_clipped(len(transcript.response)) or is_clipped(len(transcript.prompt))


def system_prompts_need_passages(row_count: int, systems: Callable[[], Iterable[str]]) -> bool:
    """Say whether system prompts call for passages.

    Only passages hold a single exchange's system prompt, which tells something where it varies.
    """
    return row_count <= _MOST_ROWS_READ_FOR_SYSTEM_PROMPTS and len(set(systems())) > 1


def _cut(transcripts: Sequence[Transcript]) -> tuple[list[str], dict[str, sparse.csr_matrix]]:
    numbers = {"": 0}

    @lru_cache(_MOST_TURNS_KEPT)
    def numbered(turn: Turn) -> list[tuple[str, int]]:
        return [(strand, numbers.setdefault(text, len(numbers))) for strand, text in _passages_of(turn)]

    found: dict[str, list[Ints]] = {strand: [] for strand in STRANDS}
    for transcript in transcripts:
        own: dict[str, dict[int, None]] = {strand: {} for strand in STRANDS}
        for strand, number in chain.from_iterable(map(numbered, transcript.turns)):
            own[strand][number] = None
        for strand, held in own.items():
            found[strand].append(np.fromiter(held, np.int32))
    return list(numbers), {strand: _incidence(rows, len(numbers)) for strand, rows in found.items()}


def _passages_of(turn: Turn) -> Iterator[tuple[str, str]]:
    """Yield a turn's passages, each with its strand. A role of any other name counts as the user's."""
    for part in parts_of(turn):
        if part.name:
            yield TOOL_NAMES, part.name
        strand = TOOL if part.kind == "result" else turn.role if turn.role in STRANDS else USER
        for sentence in _BREAK.split(f"{part.name} {part.text}".strip()):
            yield from ((strand, stretch) for stretch in _STRETCH.findall(sentence))


def _incidence(rows: list[Ints], width: int) -> sparse.csr_matrix:
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), width))
