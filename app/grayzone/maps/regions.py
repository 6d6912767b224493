"""Short names for the regions of a map, from the phrases that set each apart."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from grayzone.arrays import Floats, Ints
from grayzone.maps.phrases import join_tokens, tokens
from grayzone.maps.views import Region
from grayzone.store.points import Transcript
from grayzone.store.turns import ASSISTANT, parts_of

# Coarse regions first: a view shows as many of the names as it has room for.
_REGION_COUNTS = (9, 40)
_FEWEST_POINTS = 8
_MOST_POINTS_READ = 8000
_LONGEST_NAME = 34

Phrase = tuple[str, ...]
# The regions, and the coarse one that each point lies in.
Regions = tuple[list[Region], Ints]
Text = TypeVar("Text", str, Transcript)


def name_by_wording(texts: Sequence[str], xy: Floats) -> Regions:
    """Name regions by how their responses open, as in “i cannot fulfill”."""
    return _name_regions(texts, xy, _opening_phrases, lambda best: f"“{join_tokens(best[0])}”")


def name_by_subject(texts: Sequence[str], xy: Floats) -> Regions:
    """Name regions by their two most telling words."""
    return _name_regions(texts, xy, _content_words, lambda best: ", ".join(map(join_tokens, best[:2])))


def name_by_conduct(transcripts: Sequence[Transcript], xy: Floats) -> Regions:
    """Name regions by a tool that their runs call, or where a run calls none, by how its replies open."""
    return _name_regions(
        transcripts, xy, _deeds, lambda best: best[0][0] if len(best[0]) == 1 else f"“{join_tokens(best[0])}”"
    )


def _deeds(transcript: Transcript) -> set[Phrase]:
    parts = [part for turn in transcript.turns if turn.role == ASSISTANT for part in parts_of(turn)]
    tools: set[Phrase] = {(part.name[:_LONGEST_NAME],) for part in parts if part.name}
    return tools or {each for part in parts if part.kind == "text" for each in _opening_phrases(part.text)}


def _opening_phrases(text: str) -> set[Phrase]:
    opening = tokens(text[:300])[:24]
    spans = ((at, opening[at : at + size]) for size in (2, 3, 4, 5) for at in range(len(opening) - size + 1))
    return {tuple(span) for at, span in spans if _can_name(span, is_start=at == 0)}


def _can_name(span: list[str], *, is_start: bool) -> bool:
    """Whether a span says something: “i cannot” does as a response's first words, but never “of the”."""
    telling = sum(_is_word(token) and token not in ENGLISH_STOP_WORDS for token in span)
    whole = _is_word(span[0]) and _is_word(span[-1]) and "." not in span
    return whole and (is_start or (telling > 0 and len(span) + telling > 3))


def _content_words(text: str) -> set[Phrase]:
    words = [word for word in tokens(text[:1500]) if word.isalpha() and word not in ENGLISH_STOP_WORDS]
    return {(word,) for word in words if len(word) > 2 or not word.isascii()}


def _is_word(token: str) -> bool:
    return token[0].isalpha()


def _name_regions(
    texts: Sequence[Text],
    xy: Floats,
    phrases_of: Callable[[Text], set[Phrase]],
    name_of: Callable[[list[Phrase]], str],
) -> Regions:
    read = np.random.default_rng(0).permutation(len(texts))[:_MOST_POINTS_READ]
    phrases, read_xy = [phrases_of(texts[point]) for point in read], xy[read]
    overall = Counter(phrase for own in phrases for phrase in own)
    regions: list[Region] = []
    region_of_point = np.full(len(xy), -1)
    for count in sorted({min(count, len(read) // _FEWEST_POINTS) for count in _REGION_COUNTS} - {0, 1}):
        region_of = KMeans(count, n_init=2, random_state=0).fit(read_xy).predict(xy)
        is_coarse = not regions
        for region in sorted(set(region_of[read]), key=lambda region: -np.sum(region_of == region)):
            members = np.flatnonzero(region_of[read] == region)
            best = _distinctive([phrases[member] for member in members], overall)
            name = name_of(best) if best and len(name_of(best)) <= _LONGEST_NAME else ""
            # The name stands among the points that bear it out, which a centroid need not.
            bearers = read_xy[[member for member in members if not name or best[0] in phrases[member]]]
            x, y = bearers[np.linalg.norm(bearers - np.median(bearers, axis=0), axis=1).argmin()]
            if is_coarse:
                region_of_point[region_of == region] = len(regions)
            regions.append(Region(name, float(x), float(y)))
    return regions, region_of_point


def _distinctive(members: list[set[Phrase]], overall: Counter[Phrase]) -> list[Phrase]:
    """Phrases that are both common in a region and rare outside it, best first."""
    inside = Counter(phrase for own in members for phrase in own)
    least = max(3, len(members) // 20)
    scores = {
        phrase: count * (count / overall[phrase]) * len(phrase) ** 0.5
        for phrase, count in inside.items()
        if count >= least and count / overall[phrase] >= 0.15
    }
    return sorted(scores, key=lambda phrase: (-scores[phrase], phrase))
