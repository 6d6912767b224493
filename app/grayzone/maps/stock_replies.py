"""When two replies count as the same stock reply."""

from grayzone.maps.vocabulary import Vocabulary

# Masking long replies would take too long.
_LONGEST_MASKED, _MOST_SHARE_MASKED = 300, 0.2


def stock_form(text: str, vocabulary: Vocabulary) -> bytes:
    """Return what a reply's variants share: it stays the same with another rare name or number in it."""
    if len(text) > _LONGEST_MASKED:
        return text.strip().encode().translate(None, b"0123456789")
    masked = vocabulary.masked(text)
    is_legible = masked and masked.count("??") <= _MOST_SHARE_MASKED * (masked.count(" ") + 1)
    return (masked if is_legible else text.strip()).encode()
