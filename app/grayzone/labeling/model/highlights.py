"""Which of a text's phrases are worth showing as reasons for a class."""

import unicodedata
from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.bayes import Bayes
from grayzone.maps.phrase_table import PhraseTable

_FEWEST_HOLDERS = 2
# The G statistic that chance exceeds once in a hundred times.
_LEAST_G = 6.6
_LEAST_RATIO = 3
# Negations are on the list, but they are what sets a refusal apart.
_EMPTY_WORDS = ENGLISH_STOP_WORDS - {"cannot", "no", "not", "never", "however", "instead", "please"}


def highlights(table: PhraseTable, held: Ints, bayes: Bayes) -> Iterator[tuple[list[str], int, int]]:
    """Yield the tokens, column and class of the `held` phrases that the labels bear out, surest first.

    None shares a word with an earlier one.
    """
    holders, totals = bayes.holders(held)
    classes = bayes.phrase_weights[:, held].argmax(axis=0)
    own, own_total = holders[classes, np.arange(len(held))], totals[classes]
    other, other_total = holders.sum(axis=0) - own, totals.sum() - own_total
    pooled = _fit(own + other, own_total + other_total)
    surety = 2 * (_fit(own, own_total) + _fit(other, other_total) - pooled)
    is_lopsided = own * other_total >= _LEAST_RATIO * other * own_total
    telling = np.flatnonzero((own >= _FEWEST_HOLDERS) & (surety >= _LEAST_G) & is_lopsided)
    phrases = {at: table.phrases.texts[held[at]].split() for at in telling}
    shown: set[str] = set()
    for at in sorted(phrases, key=lambda at: (-surety[at], -len(phrases[at]))):
        if _says_something(phrase := phrases[at]) and shown.isdisjoint(set(phrase) - _EMPTY_WORDS):
            shown.update(phrase)
            yield phrase, int(held[at]), int(classes[at])


def _fit(holders: Floats, totals: Floats) -> Floats:
    """Return the log likelihood of the holders at their own share."""
    share = holders / np.maximum(totals, 1)
    return np.asarray(xlogy(holders, share) + xlogy(totals - holders, 1 - share))


def _says_something(phrase: list[str]) -> bool:
    """Say whether a phrase means something alone, unlike “it,” or “of the”.

    Emoji count as words, but punctuation does not.
    """
    return not any(map(_is_punctuation, phrase)) and phrase[-1] not in _EMPTY_WORDS


def _is_punctuation(token: str) -> bool:
    return len(token) == 1 and (token in "`$+<=>^|~" or unicodedata.category(token).startswith("P"))
