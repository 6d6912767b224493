"""Reading a chat completion. A status of 200 promises nothing about the body."""

import json
from dataclasses import dataclass, field
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.strings import storable

_MOST_KEPT_OF_A_BAD_BODY = 2000


class WritingFailed(GrayzoneError):
    """This one text could not be had, though others may be."""


@dataclass(frozen=True)
class Reply:
    """`problem` says why there is no usable answer. `first_tokens` are (token, log probability)."""

    text: str = ""
    problem: str = ""
    cut_off: bool = False
    first_tokens: list[tuple[str, float]] = field(default_factory=list)


def read_reply(body: str) -> Reply:
    try:
        choice = json.loads(body)["choices"][0]
        refusal, text = choice["message"].get("refusal"), choice["message"].get("content") or ""
        if refusal:
            return Reply(storable(refusal), "The model refused.")
        if choice.get("finish_reason") == "content_filter":
            return Reply(storable(text), "A content filter stopped the answer.")
        return Reply(storable(text), "", choice.get("finish_reason") == "length", _first_tokens(choice))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return Reply(body[:_MOST_KEPT_OF_A_BAD_BODY], "The server's answer is not a chat completion.")


def _first_tokens(choice: dict[str, Any]) -> list[tuple[str, float]]:
    for place in (choice.get("logprobs") or {}).get("content") or []:
        # JSON has no minus infinity, so a token that cannot come may have null.
        likely = [each for each in place.get("top_logprobs") or [place] if each["logprob"] is not None]
        return [(storable(str(each["token"])), float(each["logprob"])) for each in likely]
    return []
