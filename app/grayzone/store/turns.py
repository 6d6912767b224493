"""The turns of a transcript: their order, and the parts within one."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

SYSTEM, USER, ASSISTANT, TOOL = "system", "user", "assistant", "tool"
# Marks the turn that is a pair's response B. It comes last, and the row's own response is A.
RIVAL = "rival"
# The columns of a row that is one turn of a longer conversation.
CONVERSATION_COLUMN, TURN_COLUMN = "conversation", "turn"

# How an import writes these into a turn's text. A call's arguments run up to the next mark.
_MARKED = re.compile(
    r"^\[reasoning\] (?P<reasoning>.*?) \[/reasoning\]$"
    r"|^\[tool (?P<kind>call|result)\] (?P<tool>.*?)(?=\n\[(?:tool call|tool result|reasoning|error)\] |\Z)",
    re.DOTALL | re.MULTILINE,
)
_CALL = re.compile(r"([^\s(]+)\((.*)\)(?:\n(.*))?", re.DOTALL)


class Turn(NamedTuple):
    """One message. `after` is "prompt" or "response" for a turn that came later than that, or `RIVAL`."""

    role: str
    content: str
    after: str = ""


class TurnPart(NamedTuple):
    """A stretch of a turn. A call has the tool's `name`, and its arguments for `text`."""

    kind: Literal["text", "reasoning", "call", "result"]
    text: str
    name: str = ""


def parse_history(cell: str) -> tuple[Turn, ...]:
    """Return the turns in a JSON list of messages. Any other text is taken as one turn of the user's."""
    try:
        turns = json.loads(cell or "[]")
        return tuple(
            Turn(str(each["role"]), str(each["content"]), str(each.get("after", ""))) for each in turns
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return (Turn(USER, cell),)


def in_order(system: str, history: Sequence[Turn], prompt: str, response: str) -> tuple[list[Turn], int]:
    """Return a row's turns as they happened, and the response's place. Citations rest on this order."""
    first = [turn for turn in history if turn.after not in ("prompt", "response", RIVAL)]
    between, last = ([turn for turn in history if turn.after == part] for part in ("prompt", "response"))
    before = list(filter(_counts, (Turn(SYSTEM, system), *first, Turn(USER, prompt), *between)))
    rival = [turn for turn in history if turn.after == RIVAL]
    return [*before, Turn(ASSISTANT, response), *filter(_counts, last), *rival], len(before)


def with_rival(history: str, rival: str) -> str:
    """Return a history's cell with a pair's response B as one more turn."""
    turns = (*parse_history(history), Turn(ASSISTANT, rival, RIVAL))
    return json.dumps([turn._asdict() for turn in turns], ensure_ascii=False)


def _counts(turn: Turn) -> bool:
    """Tell whether a turn is shown. An empty one is only if a tool gave it, which is worth knowing."""
    return bool(turn.content) or turn.role == TOOL


def is_split_by_turn(columns: Collection[str]) -> bool:
    return CONVERSATION_COLUMN in columns and TURN_COLUMN in columns


def parts_of(turn: Turn) -> list[TurnPart]:
    """Split a turn at its marks. Only the assistant reasons and calls, so others' marks are plain text."""
    if turn.role != ASSISTANT:
        return [TurnPart("result" if turn.role == TOOL else "text", turn.content)]
    parts, done = [], 0
    for found in _MARKED.finditer(turn.content):
        parts.append(TurnPart("text", turn.content[done : found.start()].strip("\n")))
        done = found.end()
        if found["kind"] is None:
            parts.append(TurnPart("reasoning", found["reasoning"]))
        elif found["kind"] == "call" and (call := _CALL.fullmatch(found["tool"])):
            parts += [TurnPart("call", call[2], call[1]), TurnPart("text", call[3] or "")]
        else:
            parts.append(TurnPart("call" if found["kind"] == "call" else "result", found["tool"]))
    parts.append(TurnPart("text", turn.content[done:].strip("\n") if done else turn.content))
    return [part for part in parts if part.text or part.kind != "text"] or [TurnPart("text", "")]
