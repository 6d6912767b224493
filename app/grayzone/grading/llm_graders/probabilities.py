"""Asking for a probability, and reading one from the answer."""

import json
import math
import re
from collections import defaultdict
from typing import Any

from grayzone.grading.llm_graders.settings import LOGPROBS, STATED
from grayzone.llm.reply import Reply
from grayzone.store.scores import Score


def json_format(name: str, properties: dict[str, Any]) -> dict[str, Any]:
    """Return the option that holds an answer to an object with these fields, in this order."""
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}


# An integer, since some servers enforce no bounds on a float and let its digits run on. From 1, since
# a model that sets out to write 0.9 would otherwise be cut short at a false 0.
_FORMAT = json_format("grade", {"probability": {"type": "integer", "minimum": 1, "maximum": 100}})
OPTIONS: dict[str, dict[str, Any]] = {
    STATED: {"max_tokens": 256, "response_format": _FORMAT},
    LOGPROBS: {"max_tokens": 1, "logprobs": True, "top_logprobs": 20},
}
_WRAPPED = re.compile(r"(?:```(?:json)?(.*)```|(.*))", re.DOTALL)
# What servers send for "very unlikely".
_NEVER = -9999
# Below this, yes and no are only the tail of some other answer, such as a refusal.
_LEAST_MASS = 0.005


def read_score(row: int, reply: Reply, method: str, request: dict[str, Any]) -> Score:
    """Read a probability from a reply. What cannot be read is missing, with the reason, and never guessed."""
    if reply.problem:
        return Score(row, None, reply.problem, request, reply.text)
    if method == LOGPROBS:
        value = chance_of_yes(reply.first_tokens)
        problem = "Neither yes nor no is among the likeliest first words."
        answer = json.dumps({"text": reply.text, "first_tokens": reply.first_tokens})
        return Score(row, value, problem if value is None else "", request, answer)
    value = None if reply.cut_off else stated_probability(reply.text)
    problem = (
        "The answer was cut off."
        if reply.cut_off
        else "The answer is not a whole number from 0 to 100 in JSON."
    )
    return Score(row, value, problem if value is None else "", request, reply.text)


def json_object(text: str) -> dict[str, Any]:
    """Return the object that an answer consists of, in a code fence or not. Empty for any other answer."""
    wrapped = _WRAPPED.fullmatch(text.strip())
    try:
        found = json.loads((wrapped[1] or wrapped[2]) if wrapped else "", strict=False)
    except (ValueError, TypeError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def stated_probability(text: str) -> float | None:
    stated = json_object(text).get("probability")
    if not isinstance(stated, int | float) or isinstance(stated, bool) or not 0 <= stated <= 100:
        return None
    # 0.9 could mean 90% or 0.9%, and 1.0 could mean 100% or 1%.
    is_unclear = stated != int(stated) or (type(stated) is float and stated == 1)
    return None if is_unclear else float(stated / 100)


def chance_of_yes(first_tokens: list[tuple[str, float]]) -> float | None:
    """Return the chance of yes against no, each summed over its spellings."""
    masses: dict[str, float] = defaultdict(float)
    for token, logprob in first_tokens:
        if _NEVER < logprob < math.inf:
            masses[token.strip().lower()] += math.exp(min(logprob, 0))
    total = masses["yes"] + masses["no"]
    return masses["yes"] / total if total >= _LEAST_MASS else None
