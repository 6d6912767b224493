"""Small things done to text in every layer."""


def storable(text: str) -> str:
    """Spell out lone surrogates, as left by a cut-off emoji or a file name that is not UTF-8."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
