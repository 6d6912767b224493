"""What passes to and from a model."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, TypeAlias

Message: TypeAlias = dict[Literal["role", "content"], str]

# About right for English; the figure only tells the user the scale of a run.
_CHARACTERS_PER_TOKEN = 4
# What takes a token at least: a word, also between the signs of JSON or code, or three characters of
# Chinese or Japanese.
_DENSE = r"\u3040-\u30ff\u4e00-\u9fff"
_PIECE = re.compile(rf'[{_DENSE}]{{1,3}}|[^\s{_DENSE}",:;=_/\\()\[\]{{}}<>]+')


def message(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def fold_system(messages: Sequence[Message]) -> list[Message]:
    """Give system turns to the user, for a model with no such role."""
    return alternating(message("user", x["content"]) if x["role"] == "system" else x for x in messages)


def alternating(messages: Iterable[Message]) -> list[Message]:
    """Join neighbors that have one role, since many chat templates refuse those."""
    runs = groupby(messages, lambda each: each["role"])
    return [message(role, "\n\n".join(each["content"] for each in run)) for role, run in runs]


def rough_tokens(messages: Sequence[Message]) -> int:
    return sum(4 + len(each["content"]) // _CHARACTERS_PER_TOKEN for each in messages)


def fewest_tokens(messages: Sequence[Message]) -> int:
    """Return a lower bound on the tokens that any usual tokenizer makes of the messages."""
    return sum(len(_PIECE.findall(each["content"])) for each in messages)
