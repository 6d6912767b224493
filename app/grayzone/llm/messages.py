"""What passes to and from a model."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

Message: TypeAlias = dict[Literal["role", "content"], str]

# About right for English; the figure only tells the user the scale of a run.
_CHARACTERS_PER_TOKEN = 4


def message(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def rough_tokens(messages: Sequence[Message]) -> int:
    return sum(4 + len(each["content"]) // _CHARACTERS_PER_TOKEN for each in messages)
