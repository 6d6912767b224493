"""Text to tokens, and back."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from grayzone.strings import MARKS, UNSPACED

_WORD = rf"(?:[^\W{UNSPACED}]+|[{MARKS}]+)++"
_TOKEN = re.compile(rf"{_WORD}(?:'{_WORD})*|\S")
_NO_SPACE_BEFORE = re.compile(rf"[.,;:!?%)\]}}”\-/、。，！？；：」』）{UNSPACED}]")
_NO_SPACE_AFTER = re.compile(rf"[(\[{{“¿¡\-/、。，！？；：「『（{UNSPACED}]")

_HEAD_CHARACTERS = 6000
_TAIL_CHARACTERS = 2000


def tokens(text: str) -> list[str]:
    """Return lowercased words and punctuation marks, or single characters in scripts without spaces."""
    plain = unicodedata.normalize("NFC", text).lower().replace("’", "'").replace("ʼ", "'")
    return _TOKEN.findall(plain)


def join_tokens(tokens: Sequence[str]) -> str:
    """Join tokens into a readable phrase, spaced as their script would be."""
    pieces = list(tokens[:1])
    for left, right in pairwise(tokens):
        touching = _NO_SPACE_AFTER.match(left) or _NO_SPACE_BEFORE.match(right)
        pieces.append(right if touching else f" {right}")
    return "".join(pieces)


def is_clipped(characters: int) -> bool:
    return characters > _HEAD_CHARACTERS + _TAIL_CHARACTERS


def clip(text: str) -> str:
    """Return the start and end of a very long text, which show its manner. `Passages` have the rest."""
    if not is_clipped(len(text)):
        return text
    return f"{text[:_HEAD_CHARACTERS]}\n{text[-_TAIL_CHARACTERS:]}"
