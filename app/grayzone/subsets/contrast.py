"""What is more common in some rows than in others: values of columns, tools and phrases."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Ints, fixed_sample
from grayzone.maps.phrases import clip
from grayzone.maps.telling import (
    STOP,
    PhraseIndex,
    chance_of,
    nouns_of,
    overlap,
    without_variants,
    words_of,
)
from grayzone.store.columns import columns_at, read_column
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import ColumnKind
from grayzone.store.response import Response
from grayzone.store.responses import Responses
from grayzone.store.turns import ASSISTANT, CONVERSATION_COLUMN, parts_of
from grayzone.strings import NO_VALUE
from grayzone.subsets.facets import COLUMN_PREFIX, range_facet
from grayzone.subsets.query import Query

FEWEST_ROWS = 5
_MOST_FINDINGS = 8
# How often rows chosen at random may be said to have a value that stands out, and likewise a phrase.
_FALSE_ALARMS = 0.005
_LEAST_SHARE = 0.1
_LEAST_ODDS_RATIO = 2
_MOST_VALUES_OF_COLUMN = 3
_MOST_NUMBERS = 12
_LONGEST_VALUE = 60
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|idx|index|uuid)$|[a-z]I[dD]$")
# Phrases are counted in a random sample of each side, once it has more than this.
_MOST_ROWS_READ = 2500
_MOST_TOKENS_READ = 400_000
_MOST_TOOLS = 3
# Regions are listed at each opening, so their columns are read in a sample too.
_MOST_ROWS_FOR_REGIONS = 20_000


@dataclass(frozen=True)
class Finding:
    """A value of `column`, or with no column a phrase or a tool, and the share of each side that has it."""

    column: str | None
    text: str
    inside: float
    outside: float


@dataclass(frozen=True)
class Contrast:
    """What sets some rows apart from others.

    `sampled` is how many rows of each side the phrases were counted in, unless that was all of them.
    `against` says in words which the others are.
    """

    inside: int
    outside: int
    values: list[Finding]
    phrases: list[Finding]
    sampled: tuple[int, int] | None = None
    against: str = ""

    @property
    def findings(self) -> list[Finding]:
        """Return values and phrases by turns, so that the best of both come first."""
        return [each for each in chain.from_iterable(zip_longest(self.values, self.phrases)) if each]

    @property
    def is_too_small(self) -> bool:
        return min(self.inside, self.outside) < FEWEST_ROWS


@dataclass(frozen=True, eq=False)
class _Categories:
    column: str
    codes: Ints
    names: list[str]


class _Said(NamedTuple):
    """The words of all the assistant's turns, and the tools that it called."""

    words: list[str]
    tools: list[str]


class Contrasts:
    """Compares sets of a project's rows. The columns are read once."""

    def __init__(self, responses: Responses) -> None:
        self._responses = responses

    def between(self, inside: Bools, outside: Bools, query: Query) -> Contrast:
        """Return what sets the sides apart, other than what `query` asked for."""
        if min(sizes := (int(inside.sum()), int(outside.sum()))) < FEWEST_ROWS:
            return Contrast(*sizes, [], [])
        sample = _Sample(self._responses, inside, outside)
        return _contrast(inside, outside, _values(self._columns, inside, outside), sample, query)

    def of_each(self, sides: Sequence[Bools]) -> list[Contrast]:
        """Return what sets each side apart from its peers. Sides with the same peers share one sample."""
        samples, found = dict[bytes, _Sample](), []
        rows = fixed_sample(len(self._responses), _MOST_ROWS_FOR_REGIONS)
        columns = self._columns if len(rows) == len(self._responses) else self._columns_at(rows)
        for side in sides:
            peers = self.peers(side)
            if (key := peers.tobytes()) not in samples:
                samples[key] = _Sample(self._responses, peers)
            values = _values(columns, side[rows], (peers & ~side)[rows])
            found.append(_contrast(side, peers & ~side, values, samples[key], Query(len(side))))
        return found

    def peers(self, side: Bools) -> Bools:
        """Return a side's rows and those of files with much the same columns, or all if those are too few.

        Beside rows of another sort, the findings would only be the columns that those lack.
        """
        files, file_of_row = self._responses.files, self._responses.file_of_row
        columns = {key: frozenset(file.columns) for key, file in files.items()}
        counts, held = np.bincount(file_of_row[side], minlength=max(files) + 1), Counter[frozenset[str]]()
        for key, own in columns.items():
            held[own] += counts[key]
        common = [own for own, count in held.items() if count >= _LEAST_SHARE / 2 * held.total()]
        alike = [key for key, own in columns.items() if any(2 * len(own & x) >= len(own | x) for x in common)]
        peers = np.isin(file_of_row, alike) | side
        return peers if np.count_nonzero(peers & ~side) >= FEWEST_ROWS else np.ones_like(side)

    @cached_property
    def _names(self) -> list[str]:
        ids = {CONVERSATION_COLUMN, *(file.id_column for file in self._responses.files.values())}
        return [x for x in self._responses.other_columns if x not in ids and not _ID_NAME.search(x)]

    @cached_property
    def _columns(self) -> list[_Categories]:
        columns, rows = (
            (read_column(self._responses, x) for x in self._names),
            np.arange(len(self._responses)),
        )
        return [found for column in columns if (found := _categories(column, rows))]

    def _columns_at(self, rows: Ints) -> list[_Categories]:
        columns = columns_at(self._responses, self._names, rows)
        return [found for column in columns if (found := _categories(column, rows))]


def _contrast(
    inside: Bools, outside: Bools, values: Iterator[Finding], sample: "_Sample", query: Query
) -> Contrast:
    sizes = int(inside.sum()), int(outside.sum())
    if min(sizes) < FEWEST_ROWS:
        return Contrast(*sizes, [], [])
    is_inside = inside[sample.rows]
    read = int(is_inside.sum()), int((~is_inside).sum())

    def best(findings: Iterator[Finding]) -> list[Finding]:
        news = (each for each in findings if not _was_asked(each, query))
        return list(islice(news, _MOST_FINDINGS))

    return Contrast(*sizes, best(values), best(sample.phrases(is_inside)), None if read == sizes else read)


def _values(columns: list[_Categories], inside: Bools, outside: Bools) -> Iterator[Finding]:
    size, rest = int(inside.sum()), int(outside.sum())
    if min(size, rest) < FEWEST_ROWS:
        return
    tried = sum(len(each.names) for each in columns)
    found: list[tuple[Finding, Bools]] = []
    for each in columns:
        within = np.bincount(each.codes[inside], minlength=len(each.names))
        without = np.bincount(each.codes[outside], minlength=len(each.names))
        here, elsewhere = within / size, without / rest
        common = np.flatnonzero(
            (here >= _LEAST_SHARE)
            & (here - elsewhere >= _LEAST_SHARE / 2)
            & (here * (1 - elsewhere) >= _LEAST_ODDS_RATIO * elsewhere * (1 - here))
        )
        chances = chance_of(within[common], (within + without)[common], size, size + rest)
        sure = common[chances * tried < _FALSE_ALARMS]
        for code in sure[np.argsort((elsewhere - here)[sure])][:_MOST_VALUES_OF_COLUMN]:
            finding = Finding(each.column, each.names[code], float(here[code]), float(elsewhere[code]))
            found.append((finding, each.codes == code))
    told: list[Bools] = []
    for finding, held in sorted(found, key=lambda pair: pair[0].outside - pair[0].inside):
        # A file and its model, or two annotators' labels, say the same thing twice.
        if all(overlap(held, earlier) < 0.9 for earlier in told):
            told.append(held)
            yield finding


class _Sample:
    """The tools and phrases of some `rows`, drawn at random from each side."""

    def __init__(self, responses: Responses, *sides: Bools) -> None:
        self.rows: list[int] = []
        said = []
        for side in sides:
            total = 0
            for row in np.random.default_rng(0).permutation(np.flatnonzero(side))[:_MOST_ROWS_READ].tolist():
                self.rows.append(row)
                said.append(_said(responses[row]))
                if (total := total + len(said[-1].words)) > _MOST_TOKENS_READ:
                    break
        self._tools = PhraseIndex([each.tools for each in said])
        self._words = PhraseIndex([each.words for each in said])

    def phrases(self, inside: Bools) -> Iterator[Finding]:
        """Yield the tools and then the phrases that are more common in those of `rows` that are `inside`."""

        def finding(text: str, held: Bools) -> Finding:
            return Finding(None, text, float(held[inside].mean()), float(held[~inside].mean()))

        for tool in islice(self._tools.telling(inside, _LEAST_SHARE, _FALSE_ALARMS), _MOST_TOOLS):
            yield finding(f"{tool.text}()", tool.held)
        told: list[Bools] = []
        for phrase in without_variants(self._words.telling(inside, _LEAST_SHARE, _FALSE_ALARMS)):
            # The pieces of a stock reply are found in the same rows.
            if all(overlap(phrase.held, earlier) < 0.7 for earlier in told):
                told.append(phrase.held)
                yield finding(f"“{phrase.text}”", phrase.held)


def _categories(column: Column, at: Ints) -> _Categories | None:
    """Return the values or ranges of a column's cells `at` some rows, unless they are names or free text."""
    rows, count = len(column.text_of_row), len(column.texts)
    if count > _MOST_NUMBERS and (ranges := range_facet(column)):
        # Times are no counter, and reading a million of them one by one takes seconds.
        could_count = count == rows and column.reading.kind != ColumnKind.TIME
        is_counter = could_count and np.all(np.diff(np.sort(column.numbers)) == np.diff(at))
        return None if is_counter else _Categories(column.name, ranges.codes, ranges.names)
    names_rows = count > min(rows / 2, max(50, rows / 20))
    if count < 2 or names_rows or np.median([len(text) for text in column.texts]) > _LONGEST_VALUE:
        return None
    codes, names = column.groups
    return _Categories(column.name, codes, [name or NO_VALUE for name in names])


def _said(response: Response) -> _Said:
    parts = [part for turn in response.turns if turn.role == ASSISTANT for part in parts_of(turn)]
    words = words_of(clip("\n".join(part.text for part in parts if part.kind == "text")))
    tools = [token for part in parts if part.name for token in (part.name, STOP)]
    return _Said(words + nouns_of(words), tools)


def _was_asked(finding: Finding, query: Query) -> bool:
    if finding.column is None:
        return f" {' '.join(words_of(finding.text.strip('“”()')))} " in f" {' '.join(words_of(query.text))} "
    return (finding.outside == 0 or finding.inside == 1) and COLUMN_PREFIX + finding.column in query.keys
