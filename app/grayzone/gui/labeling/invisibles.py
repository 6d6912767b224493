"""Characters that hide or reorder text, and the marks that are shown in their place."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

# Controls, format characters, fillers, variation selectors, and what Qt takes for a frame or an object.
_INVISIBLE = (
    "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2028-\u202e\u2060-\u206f\u2800\u3164\ud800-\udfff\ufdd0-\ufdef\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc"
    "\ufffe\uffff\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_EMOJI = "[©®‼⁉™ℹ\u2190-\u27ff\u2900-\u2bff〰〽㊗㊙\U0001f000-\U0001faff]"
# Arabic and the scripts of South Asia are spelled with joiners.
_JOINING = "[\u0620-\u06ff\u0700-\u0dff\u1000-\u109f\u1780-\u17b3]"
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(each)) for each in f"gb{name}\x7f") for name in ("eng", "sct", "wls")
)
_SPELLING = re.compile(
    f"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])"
    f"|(?<=[0-9#*])\ufe0f(?=\u20e3)"
    f"|(?<=\U0001f3f4)(?:{_FLAGS})"
    f"|(?<={_JOINING})[\u200c\u200d]"
    f"|(?<=[\u3400-\u9fff])[\ufe00-\ufe02\U000e0100-\U000e011f]"
    f"|(?<=[\u1820-\u18aa])[\u180b-\u180f]"
)
_STRETCH = re.compile(f"[{_INVISIBLE}]+")
_TAGS = range(0xE0020, 0xE007F)
_MOST_NAMED = 6
_NAMES = {
    "\x1b": "ESC", "\xad": "SHY", "\u061c": "ALM", "\u200b": "ZWSP", "\u200c": "ZWNJ", "\u200d": "ZWJ",
    "\u200e": "LRM", "\u200f": "RLM", "\u202a": "LRE", "\u202b": "RLE", "\u202c": "PDF", "\u202d": "LRO",
    "\u202e": "RLO", "\u2060": "WJ", "\u2066": "LRI", "\u2067": "RLI", "\u2068": "FSI", "\u2069": "PDI",
    "\ufeff": "BOM",
}  # fmt: skip


def invisible_spans(text: str) -> Iterator[tuple[int, int]]:
    """Return each stretch of invisible characters, except those that spell an emoji or a word."""
    for found in _STRETCH.finditer(text):
        spelling = _SPELLING.match(text, found.start())
        if (start := spelling.end() if spelling else found.start()) < found.end():
            yield start, found.end()


def masked(text: str) -> str:
    """Put a letter in place of each invisible character, so that a parser does not trim it as a space."""
    return _STRETCH.sub(lambda found: "x" * len(found[0]), text)


@lru_cache(maxsize=256)
def mark_for(invisible: str) -> str:
    """Return the names of some invisible characters. Tag characters are spelled out, as an LLM reads them."""
    if spelled := "".join(chr(ord(each) - 0xE0000) for each in invisible if ord(each) in _TAGS):
        spelled = f"hidden: {spelled}"
    others = groupby(each for each in invisible if ord(each) not in _TAGS)
    counts = [(_NAMES.get(each, f"U+{ord(each):04X}"), len(list(same))) for each, same in others]
    names = [name + f"×{count}" * (count > 1) for name, count in counts[:_MOST_NAMED]]
    if rest := sum(count for _, count in counts[_MOST_NAMED:]):
        names.append(f"and {rest:,} more")
    return f"‹{' '.join(filter(None, [*names, spelled]))}›"
