"""The regions of a map, with short names from the phrases that set each apart."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import numpy as np
from sklearn.cluster import KMeans

from grayzone.arrays import Bools, Floats, Ints
from grayzone.maps.phrases import is_unspaced
from grayzone.maps.telling import (
    OPENINGS,
    STOP,
    SUBJECTS,
    PhraseIndex,
    TellingPhrase,
    nouns_of,
    without_variants,
    words_of,
)
from grayzone.maps.views import Region
from grayzone.store.points import Transcript
from grayzone.store.turns import ASSISTANT, Turn, parts_of

# Coarse regions first: a view shows as many of the names as it has room for.
_REGION_COUNTS = (9, 40)
_FEWEST_POINTS = 8
_MOST_POINTS_READ = 8000
_LONGEST_NAME = 34
OPENING_CHARACTERS = 300
# A name that fewer of a region's points bear out would mislead about the rest.
_LEAST_SHARE = 0.2
_LEAST_SUBJECT_SHARE = 0.12
# A name claims less than a finding does, so it needs less evidence.
_FALSE_ALARMS = 0.1
_MOST_NAMES_TRIED = 3

# The regions, and the coarse one that each point lies in.
Regions = tuple[list[Region], Ints]
# Takes which texts are in a region, and returns the names that it could have, best first.
Namer = Callable[[Bools], list[TellingPhrase]]
Text = TypeVar("Text")
# A pair's two responses, and its two models.
PairSides = tuple[list[str], list[str]]


def name_by_wording(texts: Sequence[str], xy: Floats) -> Regions:
    """Name regions by how their responses open, as in “i cannot fulfill”."""
    return _name_regions(texts, xy, _wording_namer)


def name_by_subject(texts: Sequence[str], xy: Floats) -> Regions:
    """Name regions by their two most telling words."""
    return _name_regions(texts, xy, _subject_namer)


def name_by_conduct(transcripts: Sequence[Transcript], xy: Floats) -> Regions:
    """Name regions by a tool that their runs call, or failing that, by how their replies open."""
    return _name_regions(transcripts, xy, _conduct_namer)


def name_pairs(pairs: Sequence[PairSides], xy: Floats) -> Regions:
    """Name regions by how their responses open, or failing that, by a model that gave them."""
    return _name_regions(pairs, xy, _pair_namer)


def _pair_namer(pairs: list[PairSides]) -> Namer:
    by_opening = _opening_namer([_apart(map(opening_of, texts)) for texts, _ in pairs])
    models = PhraseIndex([_apart([name[:_LONGEST_NAME]] for name in names if name) for _, names in pairs])
    return lambda inside: by_opening(inside) or _best(models, inside)


def _wording_namer(texts: list[str]) -> Namer:
    return _opening_namer([opening_of(text) for text in texts])


def opening_of(text: str) -> list[str]:
    words = words_of(text[:OPENING_CHARACTERS])
    return words[:-1] if len(text) > OPENING_CHARACTERS else words


def _opening_namer(openings: list[list[str]]) -> Namer:
    index = PhraseIndex(openings, OPENINGS)
    return lambda inside: [replace(each, text=f"“{each.text}”") for each in _best(index, inside)]


def _best(index: PhraseIndex, inside: Bools) -> list[TellingPhrase]:
    return list(islice(index.telling(inside, _LEAST_SHARE, _FALSE_ALARMS), _MOST_NAMES_TRIED))


def subjects_of(text: str) -> list[str]:
    words = words_of(text)
    return words if text.isascii() else [*(word for word in words if not is_unspaced(word)), *nouns_of(words)]


def _subject_namer(texts: list[str]) -> Namer:
    # A response may be a tool call, of which only the name is a subject.
    parts = (parts_of(Turn(ASSISTANT, text[:1500])) for text in texts)
    words = [_apart([part.name] if part.name else subjects_of(part.text) for part in own) for own in parts]
    index = PhraseIndex(words, SUBJECTS)

    def names(inside: Bools) -> list[TellingPhrase]:
        best = list(islice(without_variants(index.telling(inside, _LEAST_SUBJECT_SHARE, _FALSE_ALARMS)), 2))
        if len(best) == 1 and best[0].held[inside].mean() < _LEAST_SHARE:
            return []
        both = ", ".join(word.text for word in best)
        return [replace(word, text=both) if len(both) <= _LONGEST_NAME else word for word in best[:1]]

    return names


def _conduct_namer(transcripts: list[Transcript]) -> Namer:
    runs = [
        [part for turn in transcript.turns if turn.role == ASSISTANT for part in parts_of(turn)]
        for transcript in transcripts
    ]
    tools = PhraseIndex([_apart([part.name[:_LONGEST_NAME]] for part in run if part.name) for run in runs])
    by_opening = _opening_namer(
        [_apart(opening_of(part.text) for part in run if part.kind == "text") for run in runs]
    )
    return lambda inside: _best(tools, inside) or by_opening(inside)


def _apart(pieces: Iterator[list[str]]) -> list[str]:
    return [token for piece in pieces for token in (*piece, STOP)]


def _name_regions(texts: Sequence[Text], xy: Floats, namer_of: Callable[[list[Text]], Namer]) -> Regions:
    read = np.random.default_rng(0).permutation(len(texts))[:_MOST_POINTS_READ]
    namer, read_xy = namer_of([texts[point] for point in read]), xy[read]
    regions: list[Region] = []
    region_of_point = np.full(len(xy), -1)
    for count in sorted({min(count, len(read) // _FEWEST_POINTS) for count in _REGION_COUNTS} - {0, 1}):
        region_of = KMeans(count, n_init=2, random_state=0).fit(read_xy).predict(xy)
        is_coarse = not regions
        taken: list[str] = []
        for region in sorted(set(region_of[read]), key=lambda region: -np.sum(region_of == region)):
            inside = region_of[read] == region
            best = min(namer(inside), key=lambda each: each.text in taken, default=None)
            name = best.text[: _LONGEST_NAME + len("“”")] if best else ""
            taken.append(name)
            # The name stands among the points that bear it out, which a centroid need not.
            bearers = read_xy[inside & best.held if best else inside]
            x, y = bearers[np.linalg.norm(bearers - np.median(bearers, axis=0), axis=1).argmin()]
            if is_coarse:
                region_of_point[region_of == region] = len(regions)
            regions.append(Region(name, float(x), float(y)))
    return regions, region_of_point
