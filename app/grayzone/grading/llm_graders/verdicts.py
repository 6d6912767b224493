"""Asking for reasons and then a class, and reading them from the answer."""

import math
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from grayzone.grading.llm_graders.probabilities import json_format, json_object
from grayzone.llm.reply import Reply
from grayzone.store.opinions import places_among
from grayzone.store.scores import Score
from grayzone.strings import storable

MOST_LOCAL_CLASSES = len(ascii_uppercase)
# Below this, the letters are only the tail of some other answer.
_LEAST_MASS = 0.005


def verdict_options(classes: Sequence[str]) -> dict[str, Any]:
    """Return the options of a request. The reasons come first, so that the class can follow from them."""
    fields = {
        "reasoning": {"type": "string"},
        "label": {"type": "string", "enum": list(classes)},
        "confidence": {"type": "integer"},
    }
    return {"max_tokens": 1024, "response_format": json_format("verdict", fields)}


def read_verdict(row: int, reply: Reply, classes: Sequence[str], request: dict[str, Any]) -> Score:
    """Return the verdict in a reply. What cannot be read is missing, with the reason."""
    fields = {} if reply.problem else json_object(reply.text)
    said = fields.get("label")
    (place,) = [-1] if said is None else places_among([str(said)], classes)
    if place < 0:
        unreadable = (
            f"The answer's label {str(said)[:40]!r} is no class."
            if said
            else "The answer has no label in JSON."
        )
        problem = reply.problem or ("The answer was cut off." if reply.cut_off else unreadable)
        return Score(row, None, storable(problem), request, reply.text)
    reasoning = storable(str(fields.get("reasoning") or "")).strip()
    verdict = classes[place]
    return Score(row, _confidence(fields.get("confidence")), "", request, reply.text, verdict, reasoning)


def surer_verdict(first: Score, second: Score) -> Score | None:
    """Return the surer of two verdicts, with its mean confidence, or None if they differ and are as sure."""
    if first.verdict == second.verdict:
        stated = [each.value for each in (first, second) if each.value is not None]
        return Score(first.row, sum(stated) / len(stated) if stated else None, verdict=first.verdict)
    if first.value is None or second.value is None or first.value == second.value:
        return None
    surer = first if first.value > second.value else second
    return Score(first.row, (1 + abs(first.value - second.value)) / 2, verdict=surer.verdict)


def lettered(classes: Sequence[str]) -> str:
    return "\n".join(f"{letter}: {name}" for letter, name in zip(ascii_uppercase, classes, strict=False))


def read_letter(
    row: int,
    reasoning: str,
    first_tokens: list[tuple[str, float]],
    classes: Sequence[str],
    request: dict[str, Any],
) -> Score:
    """Return a local model's verdict: the class whose letter it most likely writes first."""
    masses = [
        sum(math.exp(logprob) for token, logprob in first_tokens if token.strip() == letter)
        for letter in ascii_uppercase[: len(classes)]
    ]
    if sum(masses) < _LEAST_MASS:
        return Score(row, None, "No class's letter is among the likeliest first words.", request, reasoning)
    verdict = classes[masses.index(max(masses))]
    return Score(row, max(masses) / sum(masses), "", request, reasoning, verdict, reasoning)


def _confidence(stated: object) -> float | None:
    """Read a percentage, or a fraction between 0 and 1. A 1 could be either, and is left out."""
    if (
        isinstance(stated, bool)
        or not isinstance(stated, int | float)
        or not 0 < stated <= 100
        or stated == 1
    ):
        return None
    return stated / 100 if stated > 1 else stated
