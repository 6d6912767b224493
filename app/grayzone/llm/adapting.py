"""Changing a request to suit what a server complains of. Model names say too little to go by."""

import re
from collections.abc import Sequence
from typing import Any

from grayzone.llm.habits import ROOMS

LOGPROB_OPTIONS = ("logprobs", "top_logprobs")
# Options, with the words by which a refusal names each. If it names none, they are dropped in this order.
_OPTIONAL = {
    LOGPROB_OPTIONS: ("logprob",),
    ("response_format",): ("response_format", "schema", "grammar", "minimum", "maximum"),
    ("temperature",): ("temperature",),
}
_BOUNDS = (
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "minItems", "maxItems",
)  # fmt: skip
_TOO_MUCH = re.compile(r"than|at most|max|range|between|exceed|too (large|long|many|high)|<=|top_logprobs")
# A small number that stands alone, unlike the digits in a model's name.
_NUMBER = re.compile(r"(?<![\w.-])\d{1,2}(?![\w-]|\.\d)")
_COMMON_TOP_LOGPROBS = 5


def adapted(options: dict[str, Any], complaint: str, *, may_guess: bool = True) -> dict[str, Any] | None:
    """Return the options to try next, or None if there are none. `complaint` is in lower case."""
    if "max_tokens" in options and any(name in complaint for name in ("max_tokens", "max_completion")):
        room = max(options["max_tokens"], ROOMS[0])
        return {**without(options, ("max_tokens",)), "max_completion_tokens": room}
    if "reasoning_effort" in options and "reasoning_effort" in complaint:
        return without(options, ("reasoning_effort", *LOGPROB_OPTIONS))
    if "logprob" in complaint and (fewer := _fewer_logprobs(options.get("top_logprobs", 0), complaint)):
        return {**options, "top_logprobs": fewer}
    # Some reasoning models give logprobs once they do not reason. With a schema to go by, they may reason.
    needs_logprobs = "logprobs" in options and "response_format" not in options
    if "logprob" in complaint and needs_logprobs and "reasoning_effort" not in options:
        return {**options, "reasoning_effort": "none"}
    present = [names for names in _OPTIONAL if names[0] in options]
    named = [names for names in present if any(word in complaint for word in _OPTIONAL[names])]
    if not (suspects := named or (present if may_guess else [])):
        return None
    if "response_format" in suspects[0]:
        looser = _unbounded(options["response_format"])
        if looser != options["response_format"]:
            return {**options, "response_format": looser}
    return without(options, suspects[0])


def without(options: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


def _fewer_logprobs(asked: int, complaint: str) -> int:
    """Return how many logprobs to ask for next, or 0 if fewer would not help. Yes against No takes two."""
    if not _TOO_MUCH.search(complaint):
        return 0
    named = [number for number in map(int, _NUMBER.findall(complaint)) if 2 <= number < asked]
    return max(named, default=_COMMON_TOP_LOGPROBS if asked > _COMMON_TOP_LOGPROBS else 0)


def _unbounded(schema: Any) -> Any:
    """Move a schema's bounds into its descriptions. A field that is only named like a bound stays."""
    if isinstance(schema, list):
        return [_unbounded(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    bounds = [name for name in _BOUNDS if isinstance(schema.get(name), int | float)]
    kept = {name: _unbounded(value) for name, value in without(schema, bounds).items()}
    if bounds:
        told = ", ".join(f"{name}: {schema[name]}" for name in bounds)
        kept["description"] = f"{kept.get('description', '')} ({told})".lstrip()
    return kept
