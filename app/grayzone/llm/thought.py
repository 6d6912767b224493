"""Telling a model's thought from its answer, where both come as one text."""

import json

OPEN, CLOSE = "<think>", "</think>"


def split_thought(text: str) -> tuple[str, str]:
    """Split a text into the thought, with its tags, and the answer. Tags that an answer mentions stay."""
    answer = text
    while True:
        opens = answer.lstrip().startswith(OPEN)
        before, closed, after = answer.partition(CLOSE)
        if opens and not closed:
            return text, ""
        if not opens and (not closed or OPEN in before or _is_json(answer)):
            return text[: len(text) - len(answer)], answer
        answer = after.lstrip()


def begins_opening_tag(text: str) -> bool:
    """Say whether the text is the start of the tag that opens a thought, which may take several tokens."""
    return bool(text.strip()) and OPEN.startswith(text.strip())


def _is_json(text: str) -> bool:
    try:
        json.loads(text.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return False
    return True
