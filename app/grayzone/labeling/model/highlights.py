"""Which of a text's phrases are worth showing as reasons for a class."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import dropwhile

import numpy as np
from scipy.special import chdtri, xlogy

from grayzone.arrays import Floats
from grayzone.labeling.model.bayes import Bayes
from grayzone.maps.phrase_table import FAR, PhraseTable
from grayzone.maps.phrases import is_unspaced
from grayzone.maps.telling import is_empty_word

_FEWEST_HOLDERS, _LEAST_SHARE, _LEAST_RATIO = 3, 0.05, 3
# How often a text may have any highlight under labels that mean nothing.
_FALSE_ALARMS = 0.05
# A word that has the same neighbor in this share of its texts is part of a longer phrase.
_BOUND_SHARE = 0.7
_MOST_WORDS = 6
# These count as empty, but they are what sets a refusal apart.
_TURNING_WORDS = {"no", "not", "never", "however", "instead", "please"}
_LEADING_UP = {"a", "an", "the", "and", "or", "but", "so"}
_LIST_MARKER = re.compile(r"[b-hj-z]|[ivx]{2,4}")


def highlights(text: PhraseTable, bayes: Bayes) -> Iterator[tuple[list[str], int, int]]:
    """Yield the tokens, column and class of one text's phrases that the labels bear out, surest first.

    None shares a word with an earlier one.
    """
    held, (holders, totals) = text.columns, bayes.holders
    classes = bayes.phrase_weights[:, held].argmax(axis=0)
    own, own_total = holders[classes, held], totals[classes]
    other, other_total = holders[:, held].sum(axis=0) - own, totals.sum() - own_total
    pooled = _fit(own + other, own_total + other_total)
    surety = 2 * (_fit(own, own_total) + _fit(other, other_total) - pooled)
    is_telling = surety >= chdtri(1, _FALSE_ALARMS / max(len(held), 1))
    is_telling &= own >= np.maximum(_FEWEST_HOLDERS, _LEAST_SHARE * own_total)
    is_telling &= own * other_total >= _LEAST_RATIO * other * own_total
    if not is_telling.any():
        return
    wording, shown = _Wording(text), set[str]()
    for at in sorted(np.flatnonzero(is_telling), key=lambda at: (-surety[at], -len(wording.phrases[at]))):
        if shown.isdisjoint(_content(wording.phrases[at])):
            phrase = wording.whole(int(at), holders[classes[at]])
            if phrase and shown.isdisjoint(_content(phrase)):
                shown.update(phrase)
                yield phrase, int(held[at]), int(classes[at])


def says_something(phrase: list[str]) -> bool:
    """Say whether a phrase means something alone, unlike “it,”, “of the”, “17” or a piece of a word."""
    return all(map(_is_word, phrase)) and not any(map(is_unspaced, phrase)) and bool(_content(phrase[-1:]))


class _Wording:
    """One text's tokens in their order, as far as the first place of each of its phrases tells it."""

    def __init__(self, text: PhraseTable) -> None:
        self._text, self._ends = text, text.from_start.tolist()
        self.phrases: list[list[str]] = [text.phrases.texts[column].split() for column in text.columns]
        self._column_of = dict(zip(map(tuple, self.phrases), text.columns.tolist(), strict=True))
        self._token_at = {
            end - back: token
            for phrase, end in zip(self.phrases, self._ends, strict=True)
            if end < FAR
            for back, token in enumerate(reversed(phrase))
        }

    def whole(self, at: int, holders: Floats) -> list[str]:
        """Return a phrase with the tokens that belong to it, or nothing if it is only a fragment.

        `holders` is (n_phrases,), and counts the texts of the class that the phrase speaks for.
        """
        phrase, count = self.phrases[at], holders[self._text.columns[at]]
        if not all(map(_is_word, phrase)):
            return []
        in_run = any(map(is_unspaced, phrase))

        def is_bound(*pair: str) -> bool:
            return pair in self._column_of and holders[self._column_of[pair]] >= _BOUND_SHARE * count

        def can_join(place: int) -> bool:
            token = self._token_at.get(place, "")
            return bool(token) and _is_word(token) and (in_run or not is_unspaced(token))

        before, after = self._ends[at] - len(phrase), self._ends[at] + 1
        while self._ends[at] < FAR and (in_run or len(phrase) < _MOST_WORDS):
            if can_join(before) and is_bound(self._token_at[before], phrase[0]):
                phrase, before = [self._token_at[before], *phrase], before - 1
            elif can_join(after) and is_bound(phrase[-1], self._token_at[after]):
                phrase, after = [*phrase, self._token_at[after]], after + 1
            else:
                break
        if in_run:
            return phrase if len(phrase) > 1 and self._is_edge(before) and self._is_edge(after) else []
        while phrase and not _content(phrase[-1:]):
            phrase = phrase[:-1]
        # “Of course” and “I cannot” start a clause, while “is a” and “or” only lead up to a phrase.
        if phrase and (phrase[0] in _LEADING_UP or not self._is_edge(before)):
            phrase = list(dropwhile(lambda word: word not in ("i", "i'm") and not _content([word]), phrase))
        if len(phrase) == 1 and (phrase[0] in ("no", "not") or self._is_fragment(phrase[0], holders)):
            return []
        return phrase

    def _is_edge(self, place: int) -> bool:
        """Say whether a clause is known to end at this place."""
        is_outside = not 0 < place <= self._text.lengths[0]
        return is_outside or (
            place in self._token_at and unicodedata.category(self._token_at[place][0])[0] in "PS"
        )

    def _is_fragment(self, word: str, holders: Floats) -> bool:
        """Say whether the labeled texts mostly have this word with one and the same neighbor."""
        count = holders[self._column_of[word,]]
        rivals = np.flatnonzero((holders >= _BOUND_SHARE * count) & (holders <= count))
        pairs = (self._text.phrases.texts[column].split() for column in rivals)
        return any(word in pair and len(pair) > 1 and says_something(pair) for pair in pairs)


def _fit(holders: Floats, totals: Floats) -> Floats:
    """Return the log likelihood of the holders at their own share."""
    share = holders / np.maximum(totals, 1)
    return np.asarray(xlogy(holders, share) + xlogy(totals - holders, 1 - share))


def _content(phrase: list[str]) -> list[str]:
    return [word for word in phrase if word in _TURNING_WORDS or not is_empty_word(word)]


def _is_word(token: str) -> bool:
    """Say whether a token is a word or an emoji, and not a number, a list marker or punctuation."""
    if len(token) == 1 and token >= "\u2600" and unicodedata.category(token) == "So":
        return True
    is_spelled = unicodedata.category(token[0])[0] in "LM"
    return is_spelled and not _LIST_MARKER.fullmatch(token)
