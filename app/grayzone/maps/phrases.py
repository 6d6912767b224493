"""Text to tokens, and back."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from grayzone.strings import MARKS, UNSPACED

_WORD = rf"(?:[^\W{UNSPACED}]+|[{MARKS}]+)++"
_TOKEN = re.compile(rf"{_WORD}(?:'{_WORD})*|\S")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_RUN = rf"(?:(?!・)[\w{MARKS}{UNSPACED}])++"
_RUN_OR_SIGN = re.compile(rf"{_RUN}(?:'{_RUN})*|\S")
_KANA, _KATAKANA, _KANJI = re.compile("[ぁ-ヺ]"), "ァ-ヺー", "\u3400-\u9fff々"
# Japanese changes script where a noun ends. Kanji before other kana than a particle may be a verb's stem.
_NOUN = re.compile(
    rf"[ァ-ヺ][{_KATAKANA}]++|(?<![{_KANJI}])(?<![{_KANJI}][いきぎしちびみりえけせてべめれっ])"
    rf"[{_KANJI}]{{2,8}}+"
    r"(?=[はをにのでへ]|[がもや](?![らりるれっかす])|と(?![さしすせそ])|から|まで|する|します|$)|[a-z][a-z0-9]++"
)
_NO_SPACE_BEFORE = re.compile(rf"[.,;:!?%)\]}}”\-/、。，！？；：」』）{UNSPACED}]")
_NO_SPACE_AFTER = re.compile(rf"[(\[{{“¿¡\-/、。，！？；：「『（{UNSPACED}]")

_HEAD_CHARACTERS = 6000
_TAIL_CHARACTERS = 2000


def tokens(text: str) -> list[str]:
    """Return lowercased words and punctuation marks, or single characters in scripts without spaces."""
    return _TOKEN.findall(_plain(text))


def whole_words(text: str) -> list[str]:
    """Return tokens that cut no word. In scripts without spaces, all between two signs is one."""
    return (_TOKEN if text.isascii() else _RUN_OR_SIGN).findall(_plain(text))


def is_unspaced(token: str) -> bool:
    return not token.isascii() and bool(_UNSPACED.search(token))


def nouns_in(run: str) -> list[str]:
    """Return the nouns that a change of script sets off in Japanese. Any other word is returned whole."""
    return _NOUN.findall(run) if not run.isascii() and _KANA.search(run) else [run]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().replace("’", "'").replace("ʼ", "'")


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
