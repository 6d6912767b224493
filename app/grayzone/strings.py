"""Text helpers that every layer uses."""


def storable(text: str) -> str:
    """Spell out lone surrogates, as left by a cut-off emoji or a file name that is not UTF-8."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
