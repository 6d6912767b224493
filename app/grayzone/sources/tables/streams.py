"""Putting together a reply that was logged as a stream of server-sent events."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from grayzone.sources.tables.documents import parse_cell

STREAM = re.compile(r"((event|id|retry)?:.*\s+){0,5}data: ?\{")
_DATA = re.compile(r"^data: ?(\{.*)", re.MULTILINE)
_HOLDERS = ("choices", "candidates", "delta", "content", "parts", "content_block", "tool_calls", "function")
_PIECES = {
    "text": "content", "content": "content", "refusal": "content", "thinking": "reasoning",
    "reasoning": "reasoning", "reasoning_content": "reasoning", "name": "name", "arguments": "arguments",
    "partial_json": "arguments",
}  # fmt: skip


def streamed_reply(text: str) -> dict[str, Any] | None:
    """Return the message that a stream spells out, or None unless it is plainly one reply."""
    said: dict[str, list[str]] = defaultdict(list)
    calls: list[dict[str, str]] = []
    for event in map(parse_cell, _DATA.findall(text)):
        for part, piece in _pieces(event):
            if part == "name":
                calls.append({"name": piece, "arguments": ""})
            elif part == "arguments" and calls:
                calls[-1]["arguments"] += piece
            else:
                said[part].append(piece)
    if "unreadable" in said or not (said or calls):
        return None
    return {"role": "assistant", "tool_calls": calls} | {part: "".join(own) for part, own in said.items()}


def _pieces(value: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict):
        yield "unreadable", ""
        return
    # OpenAI's Responses API names each piece by its event, and says it all again at the end.
    if (kind := str(value.get("type"))).startswith("response."):
        if isinstance(value.get("delta"), str):
            key = next((x for x in ("reasoning", "arguments", "text", "refusal") if x in kind), "")
            value = {key: value["delta"]}
        else:
            value = {"function": value.get("item") if kind.endswith(".added") else None}
    for key, held in value.items():
        if isinstance(held, str):
            if held and key in _PIECES:
                yield "reasoning" if value.get("thought") else _PIECES[key], held
        elif held and key in _HOLDERS:
            for each in held if isinstance(held, list) else [held]:
                # The pieces of several choices come mixed.
                is_other = key == "choices" and isinstance(each, dict) and str(each.get("index", 0)) != "0"
                yield from _pieces(None if is_other else each)
