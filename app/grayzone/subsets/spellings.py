"""The spellings of a text that a search takes as one. Texts are searched as stored, by a wider pattern."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import chain

# What a writer may put in or leave out: Hebrew points, Arabic vowel signs and tatweel, and what has no width.
_OPTIONAL = (
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4"
    "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
)
_OPTIONAL_RUN = re.compile(f"[{_OPTIONAL}]+")
_ALEF, _HAMZAS = "\u0627", "\u0653-\u0655"
_SAME = {"’": "'", **dict.fromkeys("\u0622\u0623\u0625\u0671", _ALEF)}
# Unicode also has 10² for 102, and ½ for 1/2, which would make 1½ of 11/2.
_OTHER_MEANING = ("<super>", "<sub>", "<fraction>", "<circle>")
# Accents, kana's voicing marks and Hangul's final consonants, which may be stored apart from their letter.
_JOINING = [*map(chr, chain(range(0x300, 0x346), (0x3099, 0x309A), range(0x11A8, 0x11C3)))]
_LONGEST_LIGATURE = 4


def plain_spelling(text: str) -> str:
    """Return what all of a text's spellings share. Letter case is left as it is."""
    if text.isascii():
        return text
    joined = unicodedata.normalize("NFC", _OPTIONAL_RUN.sub("", text).translate(_plain_forms()))
    return joined.translate(_plain_forms())


def any_spelling(plain: str) -> tuple[str, str]:
    """Return a pattern for every spelling of a plain text, and the marks that must not follow it.

    Those would make another letter of its last, as が of か. Both RE2 and `re` read the pattern.
    """
    joining = [mark for mark in _JOINING if len(unicodedata.normalize("NFC", plain[-1] + mark)) == 1]
    return _pattern(plain, _LONGEST_LIGATURE), "".join(mark + _forms_of(mark) for mark in joining)


def escaped(text: str) -> str:
    """Escape literal text, for RE2 or `re`."""
    return re.sub(r"[^\w\x80-\U0010ffff]", lambda found: f"\\x{ord(found[0]):02x}", text)


def _pattern(plain: str, longest: int) -> str:
    pieces, at = [], 0
    while at < len(plain):
        sizes = range(min(longest, len(plain) - at), 1, -1)
        size = next((size for size in sizes if _forms_of(plain[at : at + size])), 1)
        piece, at = plain[at : at + size], at + size
        if size > 1:
            pieces.append(f"(?:{_one_of(_forms_of(piece))}|{_pattern(piece, size - 1)})")
        elif (apart := unicodedata.normalize("NFD", piece)) != piece:
            pieces.append(f"(?:{_letter(piece)}|{''.join(map(_letter, apart))})")
        else:
            pieces.append(_letter(piece))
    return "".join(pieces)


def _letter(letter: str) -> str:
    return _one_of(letter + _forms_of(letter), _HAMZAS * (letter == _ALEF))


def _one_of(characters: str, also_optional: str = "") -> str:
    return f"[{escaped(characters)}][{_OPTIONAL}{also_optional}]*"


def _forms_of(plain: str) -> str:
    return _other_forms().get(plain.lower(), "")


@cache
def _plain_forms() -> dict[int, str]:
    """Return the plain text of each character that is a form of it: wide, narrow, styled or joined up."""
    forms = {}
    for code in chain(range(0xA0, 0x3400), range(0xF900, 0x10000), range(0x1D400, 0x1D800)):
        parts = unicodedata.decomposition(character := chr(code))
        if (parts or character in _SAME) and not parts.startswith(_OTHER_MEANING):
            plain = _OPTIONAL_RUN.sub("", unicodedata.normalize("NFKC", character))
            # An accent on its own decomposes into a space with that accent.
            if plain and not (plain[0] == " " and unicodedata.category(character) != "Zs"):
                forms[code] = "".join(_SAME.get(each, each) for each in plain)
    return {code: plain for code, plain in forms.items() if plain != chr(code)}


@cache
def _other_forms() -> dict[str, str]:
    forms: dict[str, str] = defaultdict(str)
    for code, plain in _plain_forms().items():
        forms[plain.lower()] += chr(code)
    return dict(forms)
