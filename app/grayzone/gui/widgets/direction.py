"""Laying plain text out in the direction of most of its letters."""

from grayzone.strings import is_right_to_left


def directed(text: str) -> str:
    """Mark each line whose first letter would give it the wrong direction in a label or a tooltip."""
    return text if text.isascii() else "\n".join(_mark_for(line) + line for line in text.split("\n"))


def _mark_for(line: str) -> str:
    wanted = is_right_to_left(line)
    if wanted == is_right_to_left(next(filter(str.isalpha, line), "")):
        return ""
    return "\N{RIGHT-TO-LEFT MARK}" if wanted else "\N{LEFT-TO-RIGHT MARK}"
