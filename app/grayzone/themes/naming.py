"""Names for themes, in the words of their notes."""

import math
from collections import Counter
from collections.abc import Sequence

from grayzone.arrays import Ints, fixed_sample
from grayzone.maps.phrases import is_unspaced, join_tokens, tokens
from grayzone.themes.board import MIXED
from grayzone.themes.words import is_filler, is_word, stem

_MOST_READ, _MOST_OTHERS_READ, _CHARACTERS_READ = 300, 1500, 600
_LONGEST_PHRASE, _LONGEST_NAME = 4, 48
# Among more notes than this, one note's own words are too particular to stand for all.
_MOST_NAMED_BY_A_NOTE = 12
_DANGLING = ("no", "not", "too", "never", "without", "cannot")
# Any note may speak of these, so they do not say what went wrong.
_PARTIES = ("user", "customer", "assistant", "agent", "model", "llm", "response", "reply", "answer")

_Stems = tuple[str, ...]


class Namer:
    """Names groups of these texts by what sets each apart from the rest."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._sample = set(fixed_sample(len(texts), _MOST_OTHERS_READ).tolist())
        self._read: dict[int, dict[_Stems, str]] = {}
        self._everywhere = Counter(key for at in sorted(self._sample) for key in self._phrases(at))

    def name(self, notes: Ints) -> str:
        """Return a name for the notes, which come most typical first: a short one of them, or key phrases."""
        typical = [" ".join(self._texts[at].split()).rstrip(".。") for at in notes[: (len(notes) + 1) // 2]]
        phrases = self._telling_phrases(notes)
        if len(notes) <= _MOST_NAMED_BY_A_NOTE or len(set(typical)) <= len(typical) / 2:
            short = [text for text in typical[:3] if 0 < len(text) <= _LONGEST_NAME]
            if short:
                return _as_tag(short[0])
        if not phrases:
            start = typical[0][:_LONGEST_NAME]
            return _as_tag(start if start == typical[0] else start.rpartition(" ")[0] or start)
        if set(map(stem, phrases)) <= set(map(stem, _PARTIES)):
            return MIXED + phrases[0]
        while len(phrases) > 1 and len(" / ".join(phrases)) > _LONGEST_NAME:
            phrases.pop()
        return _as_tag(" / ".join(phrases)[:_LONGEST_NAME])

    def _telling_phrases(self, notes: Ints) -> list[str]:
        """Return up to three phrases that many of the notes have and few others, with no word twice."""
        read = notes[fixed_sample(len(notes), _MOST_READ)].tolist()
        inside = Counter(key for at in read for key in self._phrases(at))
        sampled = self._sample.intersection(notes.tolist())
        own = Counter(key for at in sampled for key in self._phrases(at))
        others = max(1, len(self._sample) - len(sampled))

        def lift(key: _Stems) -> float:
            elsewhere = (self._everywhere[key] - own[key]) / others
            return max(0, math.log((inside[key] / len(read) + 0.02) / (elsewhere + 0.02)))

        def score(key: _Stems) -> float:
            # A word adds to a phrase only if it tells too, or a stock opening would win by its length.
            telling = sum(not is_filler(x) and (x in _DANGLING or lift((x,)) > 0.3) for x in key)
            return inside[key] * lift(key) ** 2 * (max(telling, 1) - 0.05 * len(key))

        scores = {key: score(key) for key, count in inside.items() if count > 1}
        chosen: list[_Stems] = []
        for key in sorted(scores, key=lambda each: -scores[each]):
            if len(chosen) == 3 or scores[key] <= (0.4 * scores[chosen[0]] if chosen else 0):
                break
            if not any(word in other and not is_filler(word) for other in chosen for word in key):
                chosen.append(key)
        spellings = [Counter(filter(None, (self._phrases(at).get(key) for at in read))) for key in chosen]
        return [each.most_common(1)[0][0] for each in spellings]

    def _phrases(self, note: int) -> dict[_Stems, str]:
        """Return a note's phrases by their stems. None crosses a sign, or has filler at an end."""
        if note not in self._read:
            words, found = tokens(self._texts[note][:_CHARACTERS_READ]), {}
            stems = [stem(word) for word in words]
            for start, first in enumerate(words):
                if is_filler(first):
                    continue
                for stop, last in enumerate(words[start : start + _LONGEST_PHRASE], start + 1):
                    if not is_word(last):
                        break
                    is_letter = len(last) == 1 and (stop == start + 1 or not is_unspaced(last))
                    if not (is_filler(last) or last in _DANGLING or is_letter):
                        found[tuple(stems[start:stop])] = join_tokens(words[start:stop])
            self._read[note] = found
        return self._read[note]


def _as_tag(name: str) -> str:
    """Return a name that a tag can have. In an export, ";", "?", brackets and "none" have meanings."""
    name = name.replace(";", ",").strip().lstrip("?[({ ") or "unclear"
    if name[1:2].islower():
        name = name[0].lower() + name[1:]
    return "says none" if name.casefold() == "none" else name
