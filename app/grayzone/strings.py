"""Text helpers that every layer uses."""

import re
import unicodedata
from collections import Counter
from hashlib import blake2b

# What is shown for an empty value of a column.
NO_VALUE = "(empty)"
# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so each character is a token.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
)
# `\w` leaves out combining marks, which would cut Hindi or Arabic words at every vowel sign.
MARKS = "".join(chr(code) for code in range(0x300, 0xE00) if unicodedata.category(chr(code))[0] == "M")


def storable(text: str) -> str:
    """Spell out lone surrogates, as left by a cut-off emoji or a file name that is not UTF-8."""
    if text.isascii():
        return str(text)
    spelled = text.encode("utf-8", "backslashreplace").decode("utf-8")
    # An import would otherwise hold a copy of every cell.
    return str(text) if spelled == text else spelled


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def older_than_the_rubric(labels: int) -> str:
    """Return what a reader must know of a grader's figures, if some labels are outdated."""
    return f"The rubric changed after {labels:,} of the labels were given." if labels else ""


def taken_on_trust(imported: int, agreed: int = 0) -> str:
    """Return what every output says of imported labels. On `agreed` of them, two labelers gave the same."""
    if imported == agreed:
        return f"Two or more labelers agreed on {counted(agreed, 'imported label')}." if agreed else ""
    alone = f"Taken on trust: {counted(imported - agreed, 'imported label')}, which nobody here has checked."
    return f"{alone} Two or more labelers agreed on the other {agreed:,}." if agreed else alone


def spelling_key(name: str) -> str:
    """Return what all spellings of a name share that differ only in case or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()


def is_right_to_left(text: str) -> bool:
    """Say whether most of a text's letters run right to left.

    Qt and browsers go by the first letter, which misplaces an Arabic reply that starts with "ChatGPT".
    A short text also counts if its first word and most of its words do, as one Latin name can outweigh them.
    """
    if text.isascii():
        return False
    if sum(_leaning(each) * count for each, count in Counter(text).items()) > 0:
        return True
    words = [leaning for word in text.split(maxsplit=50) if (leaning := _leaning(word[0]))]
    return len(words) < 50 and words[:1] == [1] and sum(words) > 0


def _leaning(character: str) -> int:
    """Return 1 for a right-to-left letter, -1 for any other letter, and 0 for what is no letter."""
    return character.isalpha() * (1 if unicodedata.bidirectional(character) in ("R", "AL") else -1)


def digest(text: str) -> int:
    """Return a number that stands for a text, and that SQLite can hold."""
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=7).digest())


def spelled_out(text: str, characters: re.Pattern[str]) -> str:
    """Write these characters as Python's escapes."""
    return characters.sub(lambda found: repr(found[0])[1:-1], text)
