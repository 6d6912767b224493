"""A note's words, with the forms of one English word taken together."""

import re
from functools import cache, lru_cache

from grayzone.maps.phrases import tokens

# More than a note needs to say what it is about. A column may hold whole documents.
MOST_CHARACTERS = 2000
_ENDING = re.compile(r"(?<=...)(?:ation|ing|ed|es|e|s|ly)$")
_STEM_LENGTH = 7
# The usual list of filler has these, which in a note are often the point.
_MEANINGFUL = frozenset(
    {"amount", "bill", "call", "cannot", "detail", "empty", "full", "name", "never", "no", "not", "nothing"}
    | {"system", "too", "without"}
)


def stems(text: str) -> list[str]:
    """Return the stems of a text's words, without numbers and signs."""
    return [stem(each) for each in tokens(text[:MOST_CHARACTERS]) if is_word(each)]


def is_word(token: str) -> bool:
    return token[0].isalpha()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Return what "refund", "refunds" and "refunded" share. Filler stays whole, so that it can be told."""
    if is_filler(word) or not word.isascii():
        return word
    short = _ENDING.sub("", word.removesuffix("'s"))
    short = short if "_" in word else short[:_STEM_LENGTH]
    return word if is_filler(short) else short


def is_filler(word: str) -> bool:
    return word in _filler()


@cache
def _filler() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset((ENGLISH_STOP_WORDS | {"did", "does", "it's", "just"}) - _MEANINGFUL)
