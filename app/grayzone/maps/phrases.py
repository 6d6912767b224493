"""Text to tokens, and back."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so each character is a token.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
)
# `\w` leaves out combining marks, which would cut Hindi or Arabic words at every vowel sign.
MARKS = "".join(chr(code) for code in range(0x300, 0xE00) if unicodedata.category(chr(code))[0] == "M")
_WORD = rf"(?:[^\W{UNSPACED}]+|[{MARKS}]+)++"
_TOKEN = re.compile(rf"{_WORD}(?:'{_WORD})*|\S")
_NO_SPACE_BEFORE = re.compile(rf"[.,;:!?%)\]}}”\-/、。，！？；：」』）{UNSPACED}]")
_NO_SPACE_AFTER = re.compile(rf"[(\[{{“¿¡\-/、。，！？；：「『（{UNSPACED}]")

_HEAD_CHARACTERS = 6000
_TAIL_CHARACTERS = 2000


def tokens(text: str) -> list[str]:
    """Lowercased words and punctuation marks; single characters in scripts without spaces."""
    plain = unicodedata.normalize("NFC", text).lower().replace("’", "'").replace("ʼ", "'")
    return _TOKEN.findall(plain)


def join_tokens(tokens: Sequence[str]) -> str:
    """Tokens as a readable phrase, spaced as their script would be."""
    pieces = list(tokens[:1])
    for left, right in pairwise(tokens):
        touching = _NO_SPACE_AFTER.match(left) or _NO_SPACE_BEFORE.match(right)
        pieces.append(right if touching else f" {right}")
    return "".join(pieces)


def clip(text: str) -> str:
    """The start and end of a very long text, so that one response cannot cost more than all the others."""
    if len(text) <= _HEAD_CHARACTERS + _TAIL_CHARACTERS:
        return text
    return f"{text[:_HEAD_CHARACTERS]}\n{text[-_TAIL_CHARACTERS:]}"
