"""Telling conversations and replies by their shape, in a value that has been parsed."""

from itertools import pairwise
from typing import Any

from grayzone.sources.logs.parts import content_text, first_of, is_blocks
from grayzone.sources.logs.turns import ROLES, is_conversation, is_message, speaker_of, turns_of
from grayzone.sources.tables.values import structure_in
from grayzone.store.turns import ASSISTANT, SYSTEM, USER, Turn

# Where the APIs put the reply in the object that they return.
_REPLY_KEYS = ("choices", "candidates", "generations", "completions", "output", "messages", "message")
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction")
_MARKS_OF_A_CHOICE = {"finish_reason", "index", "logprob", "logprobs", "generation_info", "stop_reason"}


def conversation_in(value: Any, *, is_inner: bool = False) -> list[Turn]:
    """Return the turns of a list of messages, or of a request. Empty for all else."""
    value = _decoded(value)
    if is_conversation(value):
        return turns_of(value)
    if isinstance(value, dict):
        turns = max((conversation_in(each, is_inner=True) for each in value.values()), key=len, default=[])
        if not turns and not is_inner and (asked := _asked_in(value)):
            turns = turns_of([{"role": USER, "content": asked}])
        settings = value | value["config"] if isinstance(value.get("config"), dict) else value
        system = content_text(first_of(settings, *_SYSTEM_KEYS)) if turns else ""
        return [Turn(SYSTEM, system), *turns] if system and turns[0].role != SYSTEM else turns
    # A batch of one.
    is_batch = isinstance(value, list) and len(value) == 1 and is_conversation(value[0])
    return turns_of(value[0]) if is_batch else []


def own_prompt(turns: list[Turn], at: int, replies: int) -> list[Turn]:
    """Return the turns before one of several replies. A list with a prompt for each is matched by place."""
    asked = structure_in(turns[-1].content) if turns and replies > 1 else None
    own = asked[at] if isinstance(asked, list) and len(asked) == replies else None
    return [*turns[:-1], Turn(USER, own)] if isinstance(own, str) else turns


def _asked_in(request: dict[str, Any]) -> Any:
    """Return what a request asks, where that is no list of messages."""
    is_sent = request.keys() & {"model", "config", "generationConfig", "max_tokens"}
    return first_of(request, "contents", "prompt", "input") if is_sent or [*request] == ["contents"] else None


def _decoded(value: Any) -> Any:
    """Return the structure in JSON text, or in a list of such texts. Any other value comes back as it is."""
    value = structure_in(value) or value if isinstance(value, str) else value
    if isinstance(value, list) and value and isinstance(value[0], str):
        return inner if all(map(is_message, inner := list(map(_decoded, value)))) else value
    return value


def replies_in(value: Any, *, several: bool = False) -> list[list[Turn]]:
    """Return the turns of each reply that a value holds. Empty where it has no shape that an API gives.

    A list of texts may be one answer in JSON, so it counts as replies only where `several` are expected.
    """
    # An LLM's answer in JSON may well have a `role` or a `speaker`, but hardly one of a chat's.
    if is_message(value) and speaker_of(value) in (*ROLES, "unknown"):
        return [turns_of([value])]
    if isinstance(value, dict):
        return next(filter(None, (replies_in(_decoded(value.get(key))) for key in _REPLY_KEYS)), [])
    if not value or not isinstance(value, list):
        return []
    if is_conversation(value) and any(speaker_of(each) in ROLES for each in value):
        turns = turns_of(value)
        are_choices = several or all(each.get("finish_reason") for each in value)
        alike = are_choices and all(turn.role == ASSISTANT for turn in turns)
        return [[turn] for turn in turns] if alike else [turns]
    if is_blocks(value):
        return [[Turn(ASSISTANT, content_text(value))]]
    choices = [_choice(each, several) for each in value]
    found = [turns for choice in choices for turns in choice] if all(choices) else []
    # A run may be logged anew after each step, and only its last state is whole.
    steps = pairwise([*found, []])
    return [x for x, later in steps if all(y.role != USER for y in x) or x == later or later[: len(x)] != x]


def _choice(choice: Any, several: bool) -> list[list[Turn]]:
    if isinstance(choice, list):
        return replies_in(choice, several=several)
    if not isinstance(choice, dict):
        return [[Turn(ASSISTANT, choice or "")]] if several and isinstance(choice, str | None) else []
    if is_message(message := first_of(choice, "message", "content")):
        return [turns_of([message])]
    if several or choice.keys() & _MARKS_OF_A_CHOICE:
        if isinstance(turns := choice.get("turns"), list):
            return [[Turn(ASSISTANT, content_text([turn])) for turn in turns]]
        if isinstance(text := first_of(choice, "text", "response", "generated_text", "output"), str):
            return [turns_of([{"role": ASSISTANT, "content": text, "thinking": choice.get("thinking")}])]
    return []
