"""Telling a model's thought from its answer, where both come as one text."""

import json
import re

OPEN, CLOSE = "<think>", "</think>"
# gpt-oss writes in channels, of which only the final one is its answer.
CHANNEL, CHANNEL_TEXT = "<|channel|>", "<|message|>"
_FINAL_CHANNEL = re.compile(r"<\|channel\|>\s*final.{0,40}?<\|message\|>")
_CHANNEL_END = re.compile(r"<\|(return|end)\|>\s*$")
_NAMES_THOUGHT = re.compile(r"think|thought|reasoning|^<\|channel>$|^<channel\|>$", re.IGNORECASE)
_CLOSES = re.compile(r"/|end|^<\w+\|>$", re.IGNORECASE)


def split_thought(text: str) -> tuple[str, str]:
    """Split a text into the thought, with its tags, and the answer. Tags that an answer mentions stay."""
    if text.lstrip().removeprefix("<|start|>assistant").startswith(CHANNEL):
        final = _FINAL_CHANNEL.search(text)
        return (text[: final.end()], _CHANNEL_END.sub("", text[final.end() :])) if final else (text, "")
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
    return bool(text.strip()) and any(tag.startswith(text.strip()) for tag in (OPEN, CHANNEL))


def as_written(special_token: str) -> str:
    """Return the tag that a model's special token stands for, or nothing if it does not mark thought."""
    if special_token in (CHANNEL, CHANNEL_TEXT):
        return special_token
    if not _NAMES_THOUGHT.search(special_token):
        return ""
    return CLOSE if _CLOSES.search(special_token) else OPEN


def _is_json(text: str) -> bool:
    try:
        json.loads(text.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return False
    return True
